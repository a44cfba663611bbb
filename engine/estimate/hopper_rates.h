// The rates of wgmma, bulk copies and clusters on a profile's GPU. A profile from an earlier release lacks them.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial::estimate {

/// Multiply-adds of f16 for an SM and a cycle. 0 on a GPU with no wgmma.
double wgmmaPerCycleOf(const Profile& profile);

/// Likewise for `mma` in its largest shape. 0 on a GPU with no tensor cores.
double mmaPerCycleOf(const Profile& profile);

/// A rate is counted in cycles of the GPU's top clock, but an H100 runs its tensor cores at a lower one. This is what
/// they do in a true cycle.
double wgmmaLanesBehind(double perCycle);

double bulkLatencyNsOf(const Rates& rates);

/// How many times longer a launch takes since the GPU lowers its clock to keep within its power. `busyShare` is the
/// share of the time for which wgmma would keep all the tensor cores busy at the full clock.
double slowingForPower(const Profile& profile, double busyShare, double microseconds);

/// A cluster lies within one group of SMs, so large clusters leave some SMs out.
uint64_t smsInUse(const Plan& plan);

}  // namespace warpdial::estimate
