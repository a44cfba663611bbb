// Puts overruns and misaligned accesses into words.
#pragma once

#include "engine/analysis/fault_findings.h"

namespace warpdial {

/// Overruns by one thread, on one line or at one index, have one cause and make one finding.
std::vector<Finding> describeOverruns(std::vector<FaultSummary> overruns, FindingContext& context);
Finding describeMisaligned(const FaultSummary& summary, FindingContext& context);

}  // namespace warpdial
