// Puts the tracer's faults into words, one finding for each cause.
#pragma once

#include "engine/analysis/finding_context.h"

namespace warpdial {

/// The first of the faults of one kind at one site.
struct FaultSummary {
  Fault first;
  uint64_t block = 0;
  uint64_t count = 0;
};

std::optional<FatalFault> fatalFaultAmong(const std::vector<FaultSummary>& faults);

/// Those that may make a kernel hang within a block or a cluster.
Guesses guessesBehindHang(FindingContext& context);

std::vector<Finding> describeFaults(const std::vector<FaultSummary>& faults, FindingContext& context);

}  // namespace warpdial
