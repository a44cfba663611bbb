#include "engine/experiment/settings.h"

#include "engine/base/error.h"
#include "engine/experiment/recorded_data.h"

namespace warpdial {
namespace {

void defineExtent(Scope& scope, const std::string& name, Dim3 extent) {
  for (unsigned axis = 0; axis < 3; ++axis) scope.define(name + '.' + kAxisNames[axis], extent[axis]);
}

void defineSettings(Scope& scope, const Manifest& manifest, const Settings& settings) {
  for (const Knob& knob : manifest.knobs) {
    int64_t value = knob.initial;
    if (const auto set = settings.knobs.find(knob.id); set != settings.knobs.end()) value = set->second;
    scope.define(knob.id, static_cast<double>(value));
    for (int64_t choice = 0; choice < std::ssize(knob.choices); ++choice) {
      scope.define(knob.id + '.' + knob.choices[choice], static_cast<double>(choice == value));
    }
  }
  defineExtent(scope, "block", settings.block);
  scope.define("block.threads", static_cast<double>(settings.block.count()));
  if (manifest.isFile()) defineScalars(manifest.arguments, scope);
}

/// A file's kernel cannot be trusted to loop over its data, so its launch is never cut down to fit.
Dim3 extentIn(Scope& scope, const Extents& expressions, const std::string& what) {
  Dim3 extent;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::string name = fmt::format("{} {}", what, kAxisNames[axis]);
    const uint64_t value = scope.count(expressions[axis], name);
    if (value == 0) fail("{} must be 1 or more, but '{}' is 0", name, expressions[axis]);
    if (value > UINT32_MAX) fail("{} is {}, over the limit of {}", name, grouped(value), grouped(UINT32_MAX));
    extent[axis] = static_cast<uint32_t>(value);
  }
  return extent;
}

void setFileKnobs(const Manifest& manifest, const OpenedFile& file, Scope& scope, Program& program) {
  const auto valueOf = [&](const std::string& id) { return static_cast<int64_t>(scope.evaluate(id)); };
  for (const std::string& id : file.constants) {
    if (valueOf(id) != manifest.findKnob(id)->initial) program.constants[id] = std::to_string(valueOf(id));
  }
  for (const auto& [name, id] : file.constantKnobs) {
    if (valueOf(id) != manifest.findKnob(id)->initial) program.constants[name] = std::to_string(valueOf(id));
  }
  std::vector<std::string> arguments = file.templateArguments;
  // A program's kernel keeps the spelling that its PTX has, such as 256u, until a knob moves.
  bool isRenamed = !arguments.empty() && !file.request.recorded;
  for (std::string& argument : arguments) {
    const Knob* knob = manifest.findKnob(argument);
    if (knob == nullptr) continue;
    isRenamed = isRenamed || valueOf(argument) != knob->initial;
    argument = std::to_string(valueOf(argument));
  }
  if (isRenamed)
    program.kernel = fmt::format("{}<{}>", program.kernel.substr(0, program.kernel.find('<')), join(arguments, ", "));
}

/// What a slider has moved is no longer a guess.
GuessedParts stillGuessed(const Manifest& manifest, const Settings& settings) {
  const GuessedParts& proposed = manifest.file().guessed;
  GuessedParts guessed{.grid = proposed.grid && !settings.grid,
                       .block = proposed.block && settings.blockFollows,
                       .contents = proposed.contents};
  for (const std::string& name : proposed.values) {
    const Knob* knob = manifest.findKnob(name);
    if (knob != nullptr && settings.knobs.at(name) != knob->initial) continue;
    guessed.values.insert(name);
    guessed.values.insert(name.substr(0, name.find_first_of(".[")));  // The struct that it is a member of.
  }
  return guessed;
}

/// The file's refused launches, but for the parts that a slider has taken over or made legal.
std::vector<BadLaunch> stillRefused(const OpenedFile& file, const Settings& settings, const Launch& launch,
                                    Scope& scope) {
  std::vector<BadLaunch> all;
  for (const RefusedPart& refused : file.refused) {
    bool isSet = settings.sharedBytes.has_value();
    std::string examined = counted(launch.sharedBytes, "byte") + " of dynamic shared memory";
    if (refused.part == Proposal::Part::Block) {
      isSet = !settings.blockFollows;
      examined = "a block of " + formatExtent(launch.block);
    } else if (refused.part == Proposal::Part::Grid) {
      isSet = settings.grid.has_value();
      examined = "a grid of " + formatExtent(launch.grid);
    }
    if (isSet || scope.evaluate(refused.when) == 0) continue;
    all.push_back(refused.finding);
    if (refused.isReplaced)
      all.back().message += ". The kernel was examined at the nearest legal launch, with " + examined;
  }
  return all;
}

/// What the settings make of a manifest before its buffers: the launch, and the source that serves it.
struct Choice {
  Launch launch{};
  const Rung* rung = nullptr;
  std::optional<Form> form{};
};

/// Catalogue kernels loop over a grid too small for the data, so a fitted grid may stop at the GPU's limit.
Dim3 fitGrid(const Extents& expressions, Scope& scope, const Profile& profile) {
  Dim3 grid;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const uint64_t wanted = scope.count(expressions[axis], "the grid");
    grid[axis] = static_cast<uint32_t>(std::clamp<uint64_t>(wanted, 1, profile.maxGrid[axis]));
  }
  return grid;
}

/// The grid joins the scope.
Choice chooseLaunch(const Manifest& manifest, const Settings& settings, const Profile& profile, Scope& scope) {
  Choice choice{.launch = {.block = settings.block}};
  const Extents* fitted = &manifest.fittedGrid;
  if (!manifest.ladder.empty()) {
    choice.form = {.rung = chooseRung(manifest.ladder, scope)};
    choice.rung = &manifest.ladder[choice.form->rung];
    fitted = &choice.rung->fittedGrid;
  }
  if (settings.grid) {
    choice.launch.grid = *settings.grid;
  } else if (manifest.isFile()) {
    choice.launch.grid = extentIn(scope, *fitted, "grid");
  } else {
    choice.launch.grid = fitGrid(*fitted, scope, profile);
  }
  defineExtent(scope, "grid", choice.launch.grid);
  // An edited copy runs in whatever launch its user sets.
  if (choice.form && choice.rung != nullptr && !manifest.isFile())
    choice.form->whyGeneral = whyGeneral(*choice.rung, choice.launch, scope);
  return choice;
}

void writeConstants(const Manifest& manifest, Scope& scope, std::string& source) {
  for (const auto& [name, expression] : manifest.constants) {
    const std::string_view literal = literalOfConstant(source, name);
    if (literal.empty()) continue;
    const uint64_t value = scope.count(expression, name);
    std::string text = std::to_string(value);
    if (literal == "true" || literal == "false") text = fmt::format("{}", value != 0);
    source.replace(literal.data() - source.data(), literal.size(), text);
  }
}

Program programIn(const Manifest& manifest, const Choice& choice, Scope& scope) {
  Program program = manifest.program;
  if (choice.form && choice.rung != nullptr) {
    const Rung& rung = *choice.rung;
    const SourceFile& source = !choice.form->whyGeneral.empty() && rung.general ? *rung.general : rung.source;
    if (!manifest.isFile()) {  // An edited copy has the rung's launches, but a text of its own.
      program.fileName = source.name;
      program.source = source.text;
      program.headers = source.headers;
    }
    program.kernel = rung.kernel;
    if (!rung.launches.empty()) program.kernel = shownLaunchOf(rung, scope).kernel;
    program.keepsAllKernels = !rung.launches.empty();
  }
  writeConstants(manifest, scope, program.source);
  for (const auto& [name, expression] : manifest.defines) {
    const bool isUnused = choice.form && program.source.find(name) == std::string::npos;
    if (!isUnused) program.defines[name] = std::to_string(scope.count(expression, name));
  }
  if (manifest.isFile()) {
    setFileKnobs(manifest, manifest.file(), scope, program);
  } else {
    program.maxRegisters = static_cast<int>(scope.count(manifest.maxRegisters, "the register cap"));
  }
  return program;
}

void placeBuffers(const Manifest& manifest, Scope& scope, Experiment& experiment) {
  for (Buffer& buffer : experiment.buffers) {
    const auto place = manifest.places.find(buffer.name);
    if (place == manifest.places.end() || scope.evaluate(place->second.host) == 0) continue;
    buffer.place = Place::Pageable;
    if (scope.evaluate(place->second.pinned) != 0) buffer.place = Place::Pinned;
  }
}

/// The kernel learns which chunk is its own from its parameter `chunk`.
LaunchStep launchOfChunk(LaunchStep step, uint64_t chunk, unsigned stream) {
  step.stream = stream;
  for (Argument& argument : std::get<NamedArguments>(step.arguments)) {
    if (argument.name == "chunk") argument.value = static_cast<int64_t>(chunk);
  }
  return step;
}

/// The manifest's steps are queued once for each chunk, and the chunks take the streams in turn.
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

/// `common` has the sliders' launch, and all the arguments.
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

void addLaunches(const Rung& rung, const LaunchStep& common, const Profile& profile, Scope& scope,
                 Experiment& experiment) {
  const LaunchSpec& shown = shownLaunchOf(rung, scope);
  for (const LaunchSpec& spec : rung.launches) {
    if (&spec == &shown) experiment.shownStep = experiment.steps.size();
    if (scope.evaluate(spec.when) != 0) experiment.steps.emplace_back(launchOf(spec, common, profile, scope));
  }
  experiment.timesAllSteps = experiment.steps.size() > 1;
}

/// Whether the block can follow the knobs.
bool hasBlockRule(const Manifest& manifest) {
  const auto* run = std::get_if<RecordedRun>(&manifest.origin);
  return manifest.isFile() || (run != nullptr && !run->variants.empty());
}

struct Needs {
  uint64_t totalBytes = 0;
  uint64_t largestBytes = 0;
  uint64_t textureElements = 0;  ///< As if every texture were in use, so that the default suits each memory space.
};

Needs needsOf(const Manifest& manifest, Scope& scope) {
  std::vector<ArgumentSpec> arguments = manifest.arguments;
  if (!manifest.ladder.empty()) arguments = manifest.ladder[chooseRung(manifest.ladder, scope)].arguments;
  for (ArgumentSpec& argument : arguments) argument.when.clear();
  Experiment experiment;
  const NamedArguments values = evaluateArguments(arguments, scope, experiment);
  Needs result{.totalBytes = experiment.bufferBytes()};
  for (const Buffer& buffer : experiment.buffers) result.largestBytes = std::max(result.largestBytes, buffer.bytes());
  for (const Argument& argument : values) {
    const auto* texture = std::get_if<TextureValue>(&argument.value);
    if (texture != nullptr && texture->width == 0) {
      result.textureElements =
          std::max<uint64_t>(result.textureElements, experiment.buffers[texture->buffer].rule.count);
    }
  }
  return result;
}

}  // namespace

Settings initialSettings(const Manifest& manifest) {
  Settings settings;
  settings.block = manifest.block;
  settings.blockFollows = hasBlockRule(manifest);
  return settings;
}

Settings checkedSettings(const Manifest& manifest, Settings settings) {
  std::erase_if(settings.knobs, [&](const auto& entry) {
    const auto knob = std::ranges::find(manifest.knobs, entry.first, &Knob::id);
    if (knob == manifest.knobs.end() && !manifest.isFile()) fail("{} has no knob '{:.40}'", manifest.id, entry.first);
    if (knob != manifest.knobs.end() && entry.second != knob->initial) knob->parse(std::to_string(entry.second));
    return knob == manifest.knobs.end();
  });
  settings.blockFollows = settings.blockFollows && hasBlockRule(manifest);
  return settings;
}

std::vector<std::string> idleKnobs(const Manifest& manifest, const Settings& settings) {
  std::vector<std::string> idle;
  std::optional<Scope> scope;
  for (const Knob& knob : manifest.knobs) {
    if (knob.when.empty()) continue;
    if (!scope) defineSettings(scope.emplace(), manifest, settings);
    if (scope->evaluate(knob.when) == 0) idle.push_back(knob.id);
  }
  return idle;
}

bool holds(const Manifest& manifest, const Settings& settings, const std::string& expression) {
  Scope scope;
  defineSettings(scope, manifest, settings);
  return scope.evaluate(expression) != 0;
}

const Rung& openingRung(const Manifest& manifest) {
  Scope scope;
  defineSettings(scope, manifest, initialSettings(manifest));
  return manifest.ladder[chooseRung(manifest.ladder, scope)];
}

bool meantToBeWrong(const Manifest& manifest, const Settings& settings) {
  return holds(manifest, settings, manifest.wrongWhen);
}

Settings resolve(const Manifest& manifest, Settings settings, const Profile& profile) {
  for (const std::string& id : idleKnobs(manifest, settings)) settings.knobs.erase(id);
  for (const Knob& knob : manifest.knobs) {
    if (settings.knobs.contains(knob.id)) continue;
    int64_t value = knob.initial;
    if (knob.isSize) value = defaultSize(manifest, profile);
    settings.knobs[knob.id] = value;
  }
  if (settings.blockFollows && manifest.isFile()) {
    Scope scope;
    defineSettings(scope, manifest, settings);
    settings.block = extentIn(scope, manifest.file().block, "block");
  }
  if (settings.blockFollows && manifest.isRecordedRun()) {
    if (const auto variant = variantAt(std::get<RecordedRun>(manifest.origin), settings.knobs))
      settings.block = variant->shown().launch.block;
  }
  return settings;
}

int64_t defaultSize(const Manifest& manifest, const Profile& profile) {
  constexpr uint64_t kTimesL2 = 16;
  constexpr uint64_t kLeastBytes = 64 << 20;  // Less would time the launch as much as the memory.
  const uint64_t wantedBytes = std::max(kTimesL2 * profile.l2Bytes, kLeastBytes);
  const Knob& knob = *manifest.sizeKnob();
  Scope scope;
  defineSettings(scope, manifest, initialSettings(manifest));
  scope.define("sms", profile.multiprocessors);
  int64_t chosen = knob.stops.front();
  uint64_t lastBytes = 0;
  for (const int64_t size : knob.stops) {
    scope.define(knob.id, static_cast<double>(size));
    const Needs needs = needsOf(manifest, scope);
    const uint64_t keptBytes = needs.totalBytes + profile.l2Bytes;  // Evicting the L2 takes a buffer too.
    // Where the size is not what fills the memory, a smaller one is no help.
    const bool grew = needs.totalBytes > std::exchange(lastBytes, needs.totalBytes);
    if (grew && size != chosen &&
        (keptBytes > profile.freeBytes / 2 || needs.textureElements > profile.maxTextureElements))
      break;
    chosen = size;
    if (knob.initial != 0 && size >= knob.initial) break;
    if (knob.initial == 0 && needs.largestBytes >= wantedBytes) break;
  }
  return chosen;
}

Program programAt(const Manifest& manifest, const Settings& settings, const Profile& profile) {
  if (const auto* run = std::get_if<RecordedRun>(&manifest.origin)) {
    const auto variant = variantAt(*run, settings.knobs);
    if (!variant) return manifest.program;
    return variant->programFor(variant->shown());
  }
  Scope scope;
  defineSettings(scope, manifest, settings);
  if (manifest.ladder.empty()) return programIn(manifest, {}, scope);
  scope.define("sms", profile.multiprocessors);
  const Choice choice = chooseLaunch(manifest, settings, profile, scope);
  return programIn(manifest, choice, scope);
}

Experiment instantiate(const Manifest& manifest, const Settings& settings, const Profile& profile) {
  if (manifest.isRecordedRun()) return instantiateRun(manifest, settings);
  Scope scope;
  defineSettings(scope, manifest, settings);
  scope.define("sms", profile.multiprocessors);
  for (const Requirement& requirement : manifest.requirements) {
    if (scope.evaluate(requirement.expression) == 0) throw Error(requirement.message);
  }
  const Choice choice = chooseLaunch(manifest, settings, profile, scope);
  const Rung* rung = choice.rung;
  if (choice.form && rung != nullptr && !rung->general && !choice.form->whyGeneral.empty())
    fail("{} cannot run like this, because {}", manifest.id, choice.form->whyGeneral);
  Experiment experiment;
  experiment.modules = {programIn(manifest, choice, scope)};
  experiment.form = choice.form;
  if (!manifest.isFile()) {
    experiment.kernelId = manifest.id;
    experiment.knobs = settings.knobs;
  }
  LaunchStep step{.kernel = experiment.modules.front().kernel, .launch = choice.launch};
  Launch& launch = step.launch;
  if (manifest.isFile()) defineScalars(manifest.arguments, scope);

  // Less than the kernel's own need would make it write out of bounds.
  const uint64_t neededBytes =
      scope.count(rung != nullptr && !manifest.isFile() ? rung->sharedBytes : manifest.sharedBytes, "shared memory");
  launch.sharedBytes = settings.sharedBytes.value_or(neededBytes);
  if (launch.sharedBytes < neededBytes && !manifest.isFile()) {
    fail("{} needs {} of dynamic shared memory at these settings, but was given {}", manifest.id,
         counted(neededBytes, "byte"), grouped(launch.sharedBytes));
  }
  step.arguments = evaluateArguments(rung != nullptr ? rung->arguments : manifest.arguments, scope, experiment);
  if (manifest.isFile()) {
    experiment.guessedPointers = manifest.file().guessesPointers;
    experiment.guessed = stillGuessed(manifest, settings);
    experiment.badLaunches = stillRefused(manifest.file(), settings, launch, scope);
  }
  experiment.usefulBytes = scope.count(manifest.usefulBytes, "the useful bytes");
  experiment.work = scope.evaluate(manifest.work);
  if (experiment.work == 0) experiment.work = static_cast<double>(experiment.bufferBytes());
  if (manifest.metric) experiment.metricCount = scope.evaluate(manifest.metric->count);
  experiment.rowElements = scope.count(manifest.rowElements, "the row's length");
  experiment.warmCache = manifest.warmCache;
  experiment.flops = scope.evaluate(manifest.flops);
  placeBuffers(manifest, scope, experiment);
  if (rung != nullptr && !rung->launches.empty()) {
    addLaunches(*rung, step, profile, scope, experiment);
  } else if (manifest.steps.empty()) {
    experiment.steps.emplace_back(std::move(step));
  } else {
    addChunkedSteps(manifest, scope, std::move(step), experiment);
  }
  if (const Experiment* recorded = recordedLaunchOf(manifest)) return onRecordedData(std::move(experiment), *recorded);
  return experiment;
}

std::string describeChanges(const Manifest& manifest, const Settings& from, const Settings& to) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view name, const std::string& before, const std::string& after) {
    if (before != after) parts.push_back(fmt::format("{} {} → {}", name, before, after));
  };
  for (const Knob& knob : manifest.knobs) {
    // The knob is missing from `from` if a later edit of the source added it.
    if (from.knobs.contains(knob.id))
      add(knob.id, knob.format(from.knobs.at(knob.id)), knob.format(to.knobs.at(knob.id)));
  }
  add("block", formatExtent(from.block), formatExtent(to.block));
  const auto gridOf = [](const Settings& settings) -> std::string {
    if (!settings.grid) return "fitted";
    return formatExtent(*settings.grid);
  };
  add("grid", gridOf(from), gridOf(to));
  return join(parts, ", ");
}

std::string describeKnobs(const Manifest& manifest, const Settings& settings, std::string_view except) {
  const auto idle = idleKnobs(manifest, settings);
  std::vector<std::string> parts;
  for (const Knob& knob : manifest.knobs) {
    if (knob.id == except || std::ranges::count(idle, knob.id) > 0) continue;
    const int64_t value = settings.knobs.at(knob.id);
    parts.push_back(fmt::format("{} = {}", knob.id, knob.isSize ? grouped(value) : knob.format(value)));
  }
  return join(parts, ", ");
}

}  // namespace warpdial
