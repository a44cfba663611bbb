#include "engine/estimate/launch_plan.h"

namespace warpdial {

Plan planOfLaunch(Plan plan, size_t step) {
  Experiment& experiment = plan.experiment;
  experiment.shownStep = step;
  experiment.usefulBytes = 0;
  experiment.flops = 0;
  plan.kernel = plan.kernels[step];
  plan.occupancy = computeOccupancy(plan.profile, plan.kernel->resources, plan.launch());
  experiment.residentBlocks = static_cast<uint64_t>(plan.occupancy.blocksPerSm) * plan.profile.multiprocessors;
  return plan;
}

bool hasRungOfLaunches(const Manifest& manifest) {
  return std::ranges::any_of(manifest.ladder, [](const Rung& rung) { return rung.launches.size() > 1; });
}

}  // namespace warpdial
