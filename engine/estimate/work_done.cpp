#include "engine/estimate/work_done.h"

#include "engine/analysis/distinct_bytes.h"
#include "engine/analysis/traffic.h"
#include "engine/base/error.h"
#include "engine/compile/machine_instructions.h"
#include "engine/estimate/flops.h"

namespace warpdial {
namespace {

void useDistinctBytes(Timing& timing, const Plan& plan, const std::stop_token& stop) {
  if (plan.experiment.usefulBytes != 0) return;
  const auto distinct = countDistinctBytes(plan.job(), stop);
  if (!distinct) return;
  timing.usefulBytes = bytesBothWays(*distinct);
  timing.basis = BytesBasis::Traced;
}

/// Its blocks' neighbours say little of what they share, so the model's own count is the closer: see tile_sampler.h.
bool hasManyWgmmaBlocks(const Plan& plan) {
  constexpr uint64_t kFewBlocks = 16;
  return plan.launch().grid.count() > kFewBlocks &&
         std::ranges::count(readMachineInstructions(*plan.kernel), MachineKind::WarpgroupProduct,
                            &MachineInstruction::kind) > 0;
}

}  // namespace

void countWork(const Plan& plan, Estimate& estimate, const std::stop_token& stop) {
  Timing& timing = estimate.timing;
  // A second trace of a long block would take as long again.
  constexpr double kPassesOfLongBlock = 30'000;
  const double passes = estimate.traffic.l1Bytes / kL1PassBytes / static_cast<double>(plan.launch().grid.count());
  const bool isTiled = estimate.traffic.tensorWork > 0 && hasManyWgmmaBlocks(plan);
  if (!estimate.extrapolated && passes < kPassesOfLongBlock && !isTiled) useDistinctBytes(timing, plan, stop);
  timing.flops = judgeFlops(*plan.manifest, plan.experiment, plan.profile, timing.usefulBytes, &estimate.traffic);
}

Timing withWorkDone(Timing timing, const Plan& plan, const std::stop_token& stop) {
  const Experiment& experiment = plan.experiment;
  const bool statesAll = experiment.usefulBytes != 0 && experiment.flops > 0;
  if (!statesAll && !plan.manifest->isBuiltIn()) {
    try {
      const Timing estimated = workOf(plan, stop);
      timing.usefulBytes = estimated.usefulBytes;
      timing.basis = estimated.basis;
      timing.flops = estimated.flops;
      return timing;
    } catch (const Error&) {
      useDistinctBytes(timing, plan, stop);
    }
  }
  timing.flops = judgeFlops(*plan.manifest, experiment, plan.profile, timing.usefulBytes, nullptr);
  return timing;
}

std::string_view describeBytesBasis(const Timing& timing) {
  // A saved time may come from a release that did not count distinct bytes. These words hold for either count.
  if (timing.origin == Origin::Recorded && timing.basis == BytesBasis::Traced)
    return "the traced global loads and stores, scaled to the grid, with each buffer counted at most once each way";
  return kBytesBasisTexts[timing.basis];
}

void addStatedFlops(Timing& timing, const Manifest& manifest, const Experiment& experiment, const Profile& profile) {
  // A launch that was shrunk to be recorded did less than the experiment states.
  const bool wasShrunk = experiment.usefulBytes != 0 && timing.usefulBytes != experiment.usefulBytes;
  if (timing.flops.count == 0 && !wasShrunk)
    timing.flops = judgeFlops(manifest, experiment, profile, timing.usefulBytes, nullptr);
}

}  // namespace warpdial
