#include "engine/experiment/queued_steps.h"

#include "engine/base/error.h"
#include "engine/experiment/settings_scope.h"

namespace warpdial {
namespace {

/// The kernel learns which chunk is its own from its parameter `chunk`.
LaunchStep launchOfChunk(LaunchStep step, uint64_t chunk, unsigned stream) {
  step.stream = stream;
  for (Argument& argument : std::get<NamedArguments>(step.arguments)) {
    if (argument.name == "chunk") argument.value = static_cast<int64_t>(chunk);
  }
  return step;
}

LaunchStep launchOf(const LaunchSpec& spec, const LaunchStep& common, const Profile& profile, Scope& scope) {
  LaunchStep step = common;
  step.kernel = spec.kernel;
  if (spec.block) step.launch.block = extentIn(scope, *spec.block, "block");
  if (spec.grid) step.launch.grid = fitGrid(*spec.grid, scope, profile);
  if (spec.sharedBytes) step.launch.sharedBytes = scope.count(*spec.sharedBytes, "shared memory");
  auto& arguments = std::get<NamedArguments>(step.arguments);
  for (const auto& [parameter, name] : spec.passes) {
    const Argument* passed = common.findArgument(name);
    if (passed == nullptr) fail("{} is passed '{}', but there is no such argument", spec.kernel, name);
    std::erase_if(arguments, [&own = parameter](const Argument& argument) { return argument.name == own; });
    arguments.push_back({.name = parameter, .value = passed->value});
  }
  return step;
}

}  // namespace

void addChunkedSteps(const Manifest& manifest, Scope& scope, LaunchStep launch, Experiment& experiment) {
  constexpr uint64_t kMostChunks = 4096;
  const uint64_t chunks = scope.count(manifest.chunks, "the chunks");
  const uint64_t streams = scope.count(manifest.streams, "the streams");
  if (streams == 0 || chunks == 0 || chunks > kMostChunks)
    fail("there must be a stream, and from 1 to {} chunks", grouped(kMostChunks));
  std::vector<StepSpec> specs = manifest.steps;
  std::erase_if(specs, [&](const StepSpec& spec) { return scope.evaluate(spec.when) == 0; });
  std::vector<Step>& steps = experiment.steps;
  for (uint64_t chunk = 0; chunk < chunks; ++chunk) {
    const auto stream = static_cast<unsigned>(chunk % streams);
    for (const StepSpec& spec : specs) {
      if (spec.copy.empty()) {
        steps.emplace_back(launchOfChunk(launch, chunk, stream));
        continue;
      }
      const size_t from = experiment.bufferIndex(spec.copy.at(0));
      const size_t to = experiment.bufferIndex(spec.copy.at(1));
      const uint64_t bytes = experiment.buffers[from].bytes() / chunks;
      const auto offset = static_cast<int64_t>(chunk * bytes);
      steps.emplace_back(CopyStep{.from = {.buffer = from, .offset = offset},
                                  .to = {.buffer = to, .offset = offset},
                                  .bytes = bytes,
                                  .stream = stream});
    }
  }
  experiment.timesAllSteps = true;
  const auto isLaunch = [](const Step& step) { return std::holds_alternative<LaunchStep>(step); };
  experiment.shownStep = std::ranges::find_if(steps, isLaunch) - steps.begin();
  if (experiment.shownStep < steps.size()) return;
  launch.skipped = true;
  steps.emplace_back(std::move(launch));
}

void addLaunches(const Rung& rung, const LaunchStep& common, const Profile& profile, Scope& scope,
                 Experiment& experiment) {
  const LaunchSpec& shown = shownLaunchOf(rung, scope);
  for (const LaunchSpec& spec : rung.launches) {
    if (&spec == &shown) experiment.shownStep = experiment.steps.size();
    if (scope.evaluate(spec.when) != 0) experiment.steps.emplace_back(launchOf(spec, common, profile, scope));
  }
  experiment.timesAllSteps = experiment.steps.size() > 1;
}

}  // namespace warpdial
