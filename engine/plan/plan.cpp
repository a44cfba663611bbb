#include "engine/plan/plan.h"

#include "engine/analysis/cluster_limits.h"
#include "engine/analysis/limits.h"
#include "engine/base/clusters.h"
#include "engine/base/error.h"
#include "engine/plan/compiler.h"
#include "engine/plan/recorded_arguments.h"

namespace warpdial {

namespace {

/// A buffer that stands for a variable must be all of that variable.
void checkVariables(const Experiment& experiment, size_t module, const CompiledKernel& kernel) {
  for (const Buffer& buffer : experiment.buffers) {
    if (buffer.place != Place::Variable || buffer.module != module) continue;
    const auto symbol = std::ranges::find(kernel.symbols, buffer.name, &Symbol::ptxName);
    if (symbol == kernel.symbols.end() || symbol->layout.bytes != buffer.bytes())
      fail("{} has no variable '{}' of {}", experiment.modules[module].fileName, buffer.name,
           counted(buffer.bytes(), "byte"));
  }
}

StepKernels compileSteps(const Experiment& experiment, const Profile& profile, Compiler& compiler,
                         const std::stop_token& stop, Urgency urgency) {
  StepKernels kernels(experiment.steps.size());
  std::map<std::pair<size_t, std::string>, std::shared_ptr<const CompiledKernel>> compiled;
  for (size_t i = 0; i < experiment.steps.size(); ++i) {
    const auto* step = std::get_if<LaunchStep>(&experiment.steps[i]);
    if (step == nullptr) continue;
    auto& kernel = compiled[{step->module, step->kernel}];
    if (!kernel) kernel = compiler.get(experiment.programFor(*step), profile.compiledFor(), stop, urgency);
    kernels[i] = kernel;
    if (!kernel->hasPtx()) continue;
    checkKernel(*kernel, step->launch, profile);
    checkVariables(experiment, step->module, *kernel);
  }
  return kernels;
}

/// A program's launch, whose kernel is compiled as any file's is: cut down to itself, whatever variables it has.
StepKernels compileRecorded(Experiment& experiment, const Experiment& recorded, const Profile& profile,
                            Compiler& compiler, const std::stop_token& stop, Urgency urgency) {
  auto kernel = compiler.get(experiment.shownModule(), profile.compiledFor(), stop, urgency);
  checkKernel(*kernel, experiment.shown().launch, profile);
  bindRecordedArguments(experiment, recorded, *kernel);
  matchVariables(experiment.buffers, *kernel);
  checkVariables(experiment, 0, *kernel);
  return {std::move(kernel)};
}

/// A kernel's `__cluster_dims__` are known only once it is compiled. A grid that the user did not give grows to whole
/// clusters, so that the sliders of the block and the size can go anywhere.
void fitClusters(Plan& plan) {
  const FileRequest* request = plan.manifest->isFile() ? &plan.manifest->file().request : nullptr;
  const bool givesCluster = request != nullptr && request->cluster;
  const bool givesGrid = plan.settings.grid || (request != nullptr && request->grid);
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    if (!plan.kernels[i] || !plan.kernels[i]->hasPtx()) continue;
    const CompiledKernel& kernel = *plan.kernels[i];
    Launch& launch = std::get<LaunchStep>(plan.experiment.steps[i]).launch;
    if (!givesCluster) launch.cluster = kernel.entry().requiredCluster.value_or(launch.cluster);
    if (!givesGrid && launch.cluster.count() > 1) launch.grid = inWholeClusters(launch.grid, launch.cluster);
    checkCluster(kernel, launch, plan.profile);
    checkLaunch(launch, plan.profile);
  }
}

/// Traces with all the shared memory that there is, and keeps as much as the kernel touched.
void fitSharedBytes(Plan& plan, const std::stop_token& stop) {
  uint64_t& sharedBytes = plan.experiment.shown().launch.sharedBytes;
  sharedBytes = plan.profile.sharedBytesPerBlock - roundUp(plan.kernel->resources.staticSharedBytes, 1024);
  const TraceReport probe = traceAndAnalyse(plan.job(), {.stopsWhenCutShort = true, .allowsUntraceable = true}, stop);
  if (probe.unfollowed.empty()) sharedBytes = roundUp(probe.dynamicSharedBytes, 16);
}

}  // namespace

Plan makePlan(std::shared_ptr<const Manifest> manifest, const Settings& settings, const Profile& profile,
              Compiler& compiler, const std::stop_token& stop, Urgency urgency) {
  Plan plan;
  plan.chosen = plan.settings = resolve(*manifest, settings, profile);
  for (const auto& [id, value] : settings.knobs) plan.chosen.knobs[id] = value;
  plan.experiment = instantiate(*manifest, plan.settings, profile);
  plan.manifest = std::move(manifest);
  plan.profile = profile;
  checkExperiment(plan.experiment, profile);
  if (plan.manifest->isFile() && plan.manifest->file().request.recorded) {
    plan.kernels =
        compileRecorded(plan.experiment, *plan.manifest->file().request.recorded, profile, compiler, stop, urgency);
  } else {
    plan.kernels = compileSteps(plan.experiment, profile, compiler, stop, urgency);
  }
  plan.kernel = plan.kernels[plan.experiment.shownStep];
  if (!plan.kernel->hasPtx()) fail("{} came as machine code with no PTX, so it cannot be examined", plan.kernel->name);
  fitClusters(plan);
  if (plan.manifest->isFile() && plan.manifest->file().guessesSharedBytes && !settings.sharedBytes)
    fitSharedBytes(plan, stop);
  plan.occupancy = computeOccupancy(profile, plan.kernel->resources, plan.launch());
  plan.experiment.residentBlocks = static_cast<uint64_t>(plan.occupancy.blocksPerSm) * profile.multiprocessors;
  return plan;
}

uint64_t typicalBlock(const Plan& plan) {
  if (!plan.manifest->showsMiddle) return 0;
  const Dim3 grid = plan.launch().grid;
  return grid.index({grid.x / 2, grid.y / 2, grid.z / 2});
}

std::string describeLaunch(const Launch& launch) {
  std::string text =
      fmt::format("{} of {}", counted(launch.grid.count(), "block"), counted(launch.warpsPerBlock(), "warp"));
  if (launch.cluster != Dim3()) text += fmt::format(" (in clusters of {})", formatExtent(launch.cluster));
  return text;
}

const std::string& sourceName(const Plan& plan) {
  if (plan.kernel->header.empty()) return plan.program().fileName;
  return plan.kernel->header;
}

std::string describeTrace(const Result& result) {
  if (!result.trace.unfollowed.empty()) return "not traced";
  std::string text = fmt::format("traced {} of {}", grouped(result.trace.tracedBlocks),
                                 counted(result.plan.launch().grid.count(), "block"));
  if (result.trace.truncated) text += ", cut short";
  return text;
}

}  // namespace warpdial
