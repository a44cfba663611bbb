// Puts faults and costly accesses into words.
#pragma once

#include <optional>

#include "engine/analysis/hazards.h"
#include "engine/analysis/report.h"

namespace warpdial {

/// The first of the faults of one kind at one site.
struct FaultSummary {
  Fault first;
  uint64_t block = 0;
  uint64_t count = 0;
};

Finding describeHazard(const Hazard& hazard, const Launch& launch, const TraceReport& report);
Finding describeFault(const FaultSummary& summary, const Launch& launch, const TraceReport& report);

std::optional<Finding> adviseOn(const AccessSummary& access);

/// "128 requests, 4,096 wavefronts (ideal 128)"
std::string describeCost(const AccessSummary& access);

/// "32-way" for a conflict whose phases take 32 wavefronts each.
std::string conflictDegree(Cost cost);

}  // namespace warpdial
