// Puts costly accesses into words.
#pragma once

#include <optional>

#include "engine/analysis/report.h"

namespace warpdial {

std::optional<Finding> adviseOn(const AccessSummary& access);

/// "128 requests, 4,096 wavefronts (ideal 128)"
std::string describeCost(const AccessSummary& access);

/// "32-way" for a conflict whose phases take 32 wavefronts each.
std::string conflictDegree(Cost cost);

}  // namespace warpdial
