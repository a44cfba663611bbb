// The experiment that follows from a manifest and its settings.
#include "engine/base/clusters.h"
#include "engine/base/error.h"
#include "engine/experiment/queued_steps.h"
#include "engine/experiment/recorded_data.h"
#include "engine/experiment/settings_scope.h"

namespace warpdial {
namespace {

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
struct ChosenLaunch {
  Launch launch{};
  const Rung* rung = nullptr;
  std::optional<Form> form{};
};

Dim3 clusterIn(const Manifest& manifest, Scope& scope) {
  if (!manifest.isFile()) return extentIn(scope, manifest.cluster, "cluster");
  const FileRequest& request = manifest.file().request;
  if (request.recorded && !request.cluster) return request.recorded->shown().launch.cluster;
  return extentIn(scope, request.cluster.value_or(manifest.cluster), "cluster");
}

/// The grid joins the scope.
ChosenLaunch chooseLaunch(const Manifest& manifest, const Settings& settings, const Profile& profile, Scope& scope) {
  ChosenLaunch choice{.launch = {.block = settings.block}};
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
  choice.launch.cluster = clusterIn(manifest, scope);
  if (!settings.grid && !manifest.isFile())
    choice.launch.grid = inWholeClusters(choice.launch.grid, choice.launch.cluster);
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

Program programIn(const Manifest& manifest, const ChosenLaunch& choice, Scope& scope) {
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
    if (rung.isArchSpecific) program.flags.archSpecific = true;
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

void refuseIfGpuLacks(const Rung& rung, const Profile& profile) {
  const int least = rung.leastArchitecture;
  if (profile.architecture == least || (profile.architecture > least && !rung.isArchSpecific)) return;
  fail(
      "the {} (sm_{}) lacks the instructions of the rung “{}”, which needs sm_{}{}. Choose such a device, or its "
      "stored profile",
      profile.name, profile.architecture, rung.title, least, rung.isArchSpecific ? "a" : " or later");
}

void placeBuffers(const Manifest& manifest, Scope& scope, Experiment& experiment) {
  for (Buffer& buffer : experiment.buffers) {
    const auto place = manifest.places.find(buffer.name);
    if (place == manifest.places.end() || scope.evaluate(place->second.host) == 0) continue;
    buffer.place = Place::Pageable;
    if (scope.evaluate(place->second.pinned) != 0) buffer.place = Place::Pinned;
  }
}

}  // namespace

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
  const ChosenLaunch choice = chooseLaunch(manifest, settings, profile, scope);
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
  const ChosenLaunch choice = chooseLaunch(manifest, settings, profile, scope);
  const Rung* rung = choice.rung;
  if (rung != nullptr && !manifest.isFile()) refuseIfGpuLacks(*rung, profile);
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

}  // namespace warpdial
