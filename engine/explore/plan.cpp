#include "engine/explore/plan.h"

#include "engine/analysis/limits.h"
#include "engine/base/error.h"
#include "engine/compile/compiler.h"

namespace warpdial {

Plan makePlan(std::shared_ptr<const Manifest> manifest, const Settings& settings, const Profile& profile,
              Compiler& compiler, const std::stop_token& stop, Urgency urgency) {
  Plan plan;
  plan.settings = resolve(*manifest, settings, profile);
  plan.experiment = instantiate(*manifest, plan.settings, profile);
  plan.manifest = std::move(manifest);
  plan.profile = profile;
  checkExperiment(plan.experiment, profile);
  plan.kernel = compiler.get(plan.experiment.program, profile.compiledFor(), stop, urgency);
  checkKernel(*plan.kernel, plan.experiment.launch, profile);
  if (const auto& file = plan.manifest->file; file && file->guessesSharedBytes && !settings.sharedBytes) {
    plan.experiment.launch.sharedBytes =
        profile.sharedBytesPerBlock - roundUp(plan.kernel->resources.staticSharedBytes, 1024);
    const TraceReport probe = traceAndAnalyse(plan.experiment, *plan.kernel, {.hurry = true, .tolerant = true}, stop);
    if (probe.unfollowed.empty()) plan.experiment.launch.sharedBytes = roundUp(probe.dynamicSharedBytes, 16);
  }
  plan.occupancy = computeOccupancy(profile, plan.kernel->resources, plan.experiment.launch);
  return plan;
}

uint64_t typicalBlock(const Plan& plan) {
  const Dim3 grid = plan.experiment.launch.grid;
  return plan.manifest->showsMiddle ? grid.index({grid.x / 2, grid.y / 2, grid.z / 2}) : 0;
}

std::string describeLaunch(const Launch& launch) {
  return fmt::format("{} of {}", counted(launch.grid.count(), "block"), counted(launch.warpsPerBlock(), "warp"));
}

const std::string& sourceName(const Plan& plan) {
  return plan.kernel->header.empty() ? plan.experiment.program.fileName : plan.kernel->header;
}

std::string describeTrace(const Result& result) {
  if (!result.trace.unfollowed.empty()) return "not traced";
  return fmt::format("traced {} of {}{}", grouped(result.trace.tracedBlocks),
                     counted(result.plan.experiment.launch.grid.count(), "block"),
                     result.trace.truncated ? ", cut short" : "");
}

}  // namespace warpdial
