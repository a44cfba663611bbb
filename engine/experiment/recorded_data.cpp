#include "engine/experiment/recorded_data.h"

#include "engine/base/error.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/platform/system.h"
#include "engine/ptx/module.h"

namespace warpdial {
namespace {

/// The names of the manifest's buffers that have contents from the user, or else of those that have none.
std::vector<std::string> buffersOf(const Manifest& manifest, bool areGiven) {
  std::vector<std::string> names;
  for (const ArgumentSpec& argument : manifest.arguments) {
    const auto* buffer = std::get_if<BufferSpec>(&argument.value);
    if (buffer != nullptr && (buffer->contents != nullptr) == areGiven) names.push_back(argument.name);
  }
  return names;
}

/// Returns the index that it gets.
size_t replaceOrAdd(std::vector<Buffer>& buffers, Buffer buffer) {
  const auto old = std::ranges::find_if(buffers, [&](const Buffer& one) {
    return one.name == buffer.name || (one.place == Place::Variable && ptx::plainName(one.name) == buffer.name);
  });
  if (old == buffers.end()) {
    buffers.push_back(std::move(buffer));
    return buffers.size() - 1;
  }
  std::tie(buffer.name, buffer.place, buffer.readOnly) = std::tie(old->name, old->place, old->readOnly);
  *old = std::move(buffer);
  return old - buffers.begin();
}

/// A knob that `knobs` lacks is as the launch was made.
KnobValues allKnobs(const RecordedRun& run, const KnobValues& knobs) {
  KnobValues all = run.knobs;
  for (const auto& [id, value] : knobs) all[id] = value;
  return all;
}

Dim3 gridCovering(const Launch& recorded, Dim3 block) {
  Dim3 grid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t threads = uint64_t{recorded.grid[axis]} * recorded.block[axis];
    grid[axis] = static_cast<uint32_t>(std::min<uint64_t>(divideUp(threads, std::max(block[axis], 1U)), UINT32_MAX));
  }
  return grid;
}

}  // namespace

const Experiment* recordedLaunchOf(const Manifest& manifest) {
  if (const auto* run = std::get_if<RecordedRun>(&manifest.origin)) return run->experiment.get();
  if (manifest.isFile()) return manifest.file().request.recorded.get();
  return nullptr;
}

DataOrigin dataOriginOf(const Manifest& manifest) {
  if (manifest.isRecordedRun()) return DataOrigin::Program;
  if (!manifest.isFile()) return DataOrigin::MadeUp;
  const bool hasGiven = !buffersOf(manifest, true).empty();
  const bool hasMadeUp = !buffersOf(manifest, false).empty();
  if (recordedLaunchOf(manifest) != nullptr) return hasGiven || hasMadeUp ? DataOrigin::Mixed : DataOrigin::Program;
  if (!hasGiven) return DataOrigin::MadeUp;
  return hasMadeUp ? DataOrigin::Mixed : DataOrigin::Given;
}

std::string describeData(const Manifest& manifest) {
  const DataOrigin origin = dataOriginOf(manifest);
  if (origin == DataOrigin::Program) return "the program's own";
  if (origin == DataOrigin::Given) return "as you gave it";
  if (origin == DataOrigin::MadeUp) return "made up";
  std::vector<std::string> others = buffersOf(manifest, true);
  if (recordedLaunchOf(manifest) == nullptr) return "made up, but for " + join(others, ", ");
  std::ranges::move(buffersOf(manifest, false), std::back_inserter(others));
  return "the program's own, but for " + join(others, ", ");
}

Experiment onRecordedData(Experiment changes, const Experiment& recorded) {
  Experiment experiment = recorded;
  experiment.modules = std::move(changes.modules);
  experiment.steps = std::move(changes.steps);
  for (Argument& argument : std::get<NamedArguments>(experiment.shown().arguments)) {
    if (std::holds_alternative<TextureValue>(argument.value))
      fail("'{}' cannot be given a new texture in a program's launch", argument.name);
    auto* value = std::get_if<BufferValue>(&argument.value);
    if (value == nullptr) continue;
    if (tensorMapIn(changes.buffers[value->buffer]))
      fail("'{}' cannot be given a new tensor map in a program's launch", argument.name);
    value->buffer = replaceOrAdd(experiment.buffers, std::move(changes.buffers[value->buffer]));
  }
  experiment.usefulBytes = changes.usefulBytes;
  experiment.work = static_cast<double>(experiment.bufferBytes());
  return experiment;
}

std::vector<Knob> knobsOfVariants(const RecordedRun& run) {
  std::vector<Knob> knobs;
  knobs.reserve(run.knobs.size());
  for (const auto& [id, value] : run.knobs) {
    std::set<int64_t> stops{value};
    for (const RecordedVariant& variant : run.variants) stops.insert(allKnobs(run, variant.knobs).at(id));
    knobs.push_back({.id = id,
                     .label = id,
                     .help = "A value that the script's kernel is compiled with",
                     .minimum = std::min<int64_t>(*stops.begin(), 0),
                     .maximum = std::max<int64_t>(*stops.rbegin(), INT32_MAX),
                     .initial = value,
                     .stops = {stops.begin(), stops.end()},
                     .tunable = true});
  }
  return knobs;
}

std::optional<Experiment> variantAt(const RecordedRun& run, const KnobValues& knobs) {
  const KnobValues wanted = allKnobs(run, knobs);
  if (wanted == run.knobs) return *run.experiment;
  const auto variant = std::ranges::find_if(
      run.variants, [&](const RecordedVariant& one) { return allKnobs(run, one.knobs) == wanted; });
  if (variant == run.variants.end()) return std::nullopt;
  Experiment experiment = *run.experiment;
  LaunchStep& step = experiment.shown();
  experiment.modules[step.module] = variant->module;
  step.launch = variant->launch;
  if (!variant->kernel.empty()) step.kernel = variant->kernel;
  return experiment;
}

Experiment instantiateRun(const Manifest& manifest, const Settings& settings) {
  const auto& run = std::get<RecordedRun>(manifest.origin);
  std::optional<Experiment> experiment = variantAt(run, settings.knobs);
  if (!experiment) {
    std::string options;
    for (const auto& [id, value] : settings.knobs) {
      const auto own = run.knobs.find(id);
      if (own != run.knobs.end() && own->second != value)
        options += " --set " + shellWord(fmt::format("{}={}", id, value));
    }
    fail("only the script can compile its kernel at these knobs. Run it again: warpdial exec{} {}", options,
         shellWord(manifest.id));
  }
  Launch& launch = experiment->shown().launch;
  launch.grid = settings.grid.value_or(gridCovering(launch, settings.block));
  launch.block = settings.block;
  launch.sharedBytes = settings.sharedBytes.value_or(launch.sharedBytes);
  return std::move(*experiment);
}

}  // namespace warpdial
