// Checks a kernel from a teacher's folder against the reference kernel or the array that its manifest names.
#pragma once

#include "engine/gpu/gpu.h"
#include "engine/plan/plan.h"

namespace warpdial {

/// Absent where the check does not hold at these settings, or the grids cannot be traced in that many warp
/// instructions. With Coverage::All, a reference kernel is compared on other data sets too.
std::optional<ResultCheck> traceAgainstExpected(const Plan& plan, Coverage coverage, uint64_t budget,
                                                Compiler& compiler, const std::stop_token& stop);

/// `sized` is the plan's experiment as it is to be timed.
std::pair<OwnRun, std::optional<ResultCheck>> measureAgainstExpected(const Plan& plan, const Experiment& sized,
                                                                     Gpu& gpu, const MeasureOptions& options,
                                                                     Compiler& compiler, const LaunchLimit& limit);

}  // namespace warpdial
