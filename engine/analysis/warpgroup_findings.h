// Puts the faults of wgmma and setmaxnreg into words.
#pragma once

#include "engine/analysis/fault_findings.h"
#include "engine/analysis/finding_context.h"

namespace warpdial {

/// Absent for a fault of any other kind.
std::optional<Finding> describeWarpgroupFault(const FaultSummary& summary, FindingKind kind, FindingContext& context);

}  // namespace warpdial
