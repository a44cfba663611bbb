#include "engine/propose/catalogue_copy.h"

#include "engine/base/error.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/plan/compiler.h"
#include "engine/propose/instances.h"
#include "engine/propose/knobs.h"
#include "engine/propose/proposer.h"

namespace warpdial {
namespace {

/// The `when` of a knob that the copy cannot follow.
constexpr const char* kNever = "0";

/// The macros are written in, and so are the headers, so that the text can be saved and compiled alone.
std::string selfContainedText(const Program& program) {
  std::string text;
  for (const auto& [name, value] : program.defines) text += fmt::format("#define {} {}\n", name, value);
  if (!text.empty()) text += '\n';
  text += program.source;
  for (auto [name, header] : program.headers) {
    const std::string include = fmt::format("#include \"{}\"\n", name);
    constexpr std::string_view kOnce = "#pragma once\n";
    if (const size_t at = header.find(kOnce); at != std::string::npos) header.erase(at, kOnce.size());
    if (const size_t at = text.find(include); at != std::string::npos) text.replace(at, include.size(), header);
  }
  return text;
}

/// What the settings have made of the code, whichever of its kernels is shown. Empty where they are refused.
std::string codeAt(const Manifest& kernel, const Settings& settings, const Profile& profile) {
  try {
    const Program program = programAt(kernel, settings, profile);
    return fmt::format("{} {}", program.maxRegisters, selfContainedText(program));
  } catch (const Error&) {
    return {};
  }
}

/// Null for a kernel with one source.
const Rung* takenRung(const CourseLink& link) {
  const auto isTaken = [&](const Rung& rung) { return holds(*link.kernel, link.settings, rung.when); };
  const auto taken = std::ranges::find_if(link.kernel->ladder, isTaken);
  if (taken == link.kernel->ladder.end()) return nullptr;
  return &*taken;
}

/// In a launch that its rung is not written for, a copy may do only a part of the work. The problem's bytes would then
/// give it a speed that no GPU has, so they are 0 there, and the traced ones count.
std::string usefulBytesOfCopy(const CourseLink& link, const Profile& profile) {
  const Rung* rung = takenRung(link);
  std::string bytes = link.kernel->usefulBytes;
  if (rung == nullptr || programAt(*link.kernel, link.settings, profile).fileName != rung->source.name) return bytes;
  const auto require = [&](const std::string& condition) {
    bytes = fmt::format("({}) * (({}) != 0)", bytes, condition);
  };
  for (const Requirement& need : rung->needs) require(need.expression);
  for (unsigned axis = 0; axis < 3; ++axis) {
    require(fmt::format("grid.{} >= ({})", kAxisNames[axis], rung->fittedGrid[axis]));
    if (axis >= rung->dimensions) require(fmt::format("block.{} == 1", kAxisNames[axis]));
  }
  if (rung->when.find("block.") != std::string::npos) require(rung->when);
  return bytes;
}

/// The launches of the rung that was copied. A kernel with one source has its launch in the manifest.
Rung copiedRung(const CourseLink& link) {
  const Manifest& kernel = *link.kernel;
  const Rung* taken = takenRung(link);
  if (taken == nullptr)
    return {.fittedGrid = kernel.fittedGrid, .sharedBytes = kernel.sharedBytes, .arguments = kernel.arguments};
  return {.fittedGrid = taken->fittedGrid,
          .sharedBytes = taken->sharedBytes,
          .arguments = taken->arguments,
          .launches = taken->launches,
          .shown = taken->shown};
}

class CopyOpener {
 public:
  CopyOpener(const FileRequest& request, const Profile& profile, Compiler& compiler, const std::stop_token& stop)
      : request_(request),
        link_(*request.courseLink),
        original_(*link_.kernel),
        profile_(profile),
        compiler_(compiler),
        stop_(stop),
        file_{.request = request},
        unit_(withHeaders(request, file_.notes), targetFor(profile.compiledFor())),
        manifest_(original_),
        rung_(copiedRung(link_)) {}

  std::shared_ptr<const Manifest> run() {
    manifest_.id = manifest_.title = request_.program.fileName;
    manifest_.program = unit_.program();
    dropWhatIsNotCopied();
    chooseKernel();
    const auto kernel = compiler_.get(manifest_.program, profile_.compiledFor(), stop_);
    for (unsigned axis = 0; axis < 3; ++axis) file_.block[axis] = std::to_string(link_.settings.block[axis]);
    adaptKnobs();
    addShape();
    addArguments(*kernel);
    rung_.kernel = manifest_.program.kernel;
    manifest_.ladder = {std::move(rung_)};
    manifest_.origin = std::move(file_);
    manifest_.block = resolve(manifest_, initialSettings(manifest_), profile_).block;
    return std::make_shared<const Manifest>(std::move(manifest_));
  }

 private:
  void dropWhatIsNotCopied() {
    if (!original_.steps.empty())
      file_.notes.emplace_back("kept the original's launch, but not its copies between the host and the GPU");
    manifest_.steps.clear();
    manifest_.places.clear();
    manifest_.defines.clear();
    manifest_.constants.clear();
    manifest_.lesson.clear();
    manifest_.writtenLesson.clear();
    manifest_.wrongWhen = kNever;
  }

  /// One launch runs whichever kernel was chosen. Of several, that kernel's is the one in the pictures.
  void chooseKernel() {
    std::string& chosen = manifest_.program.kernel;
    file_.kernels = propose::kernelNames(unit_);
    if (rung_.launches.empty()) {
      if (unit_.kernelsNamed(chosen).empty() && !file_.kernels.empty())
        chosen = propose::likeliestKernelsFirst(unit_).front();
      return;
    }
    manifest_.program.keepsAllKernels = true;
    const std::string usual = programAt(original_, link_.settings, profile_).kernel;
    const auto runsChosen = [&](const LaunchSpec& launch) {
      return launch.kernel == chosen && holds(original_, link_.settings, launch.when);
    };
    if (chosen == usual) return;
    const auto shown = std::ranges::find_if(rung_.launches, runsChosen);
    if (shown == rung_.launches.end()) {
      chosen = usual;
    } else {
      rung_.shown = std::to_string(shown - rung_.launches.begin());
    }
  }

  /// The knob that the original writes into that constant or macro as it is, or null.
  Knob* knobOfConstant(const std::string& name) {
    for (const auto* written : {&original_.constants, &original_.defines}) {
      if (!written->contains(name)) continue;
      const auto knob = std::ranges::find(manifest_.knobs, trim(written->at(name)), &Knob::id);
      if (knob != manifest_.knobs.end()) return &*knob;
    }
    return nullptr;
  }

  /// Whether the knob can move without other code: to all its choices, or to some of its numbers.
  bool keepsCode(const Knob& knob, const std::string& code) const {
    const auto isSame = [&](int64_t value) {
      Settings settings{.knobs = link_.settings.knobs, .block = link_.settings.block, .grid = link_.settings.grid};
      settings.knobs[knob.id] = value;
      return codeAt(original_, settings, profile_) == code;
    };
    if (!knob.choices.empty()) return std::ranges::all_of(knob.stops, isSame);
    return std::ranges::any_of(knob.stops, [&](int64_t value) { return value != knob.initial && isSame(value); });
  }

  /// A knob that is a number in the text follows the text, and so then do the grid and the check.
  void adaptKnobs() {
    for (Knob& knob : manifest_.knobs) {
      if (link_.settings.knobs.contains(knob.id)) knob.initial = link_.settings.knobs.at(knob.id);
      knob.isSize = false;
      knob.fittedDefault.clear();
      knob.fittedStep.clear();
    }
    std::set<std::string> inText;
    std::vector<Knob> added;
    for (const source::Constant& constant : propose::unambiguous(unit_.constantsOf(unit_.neededBy(unit_.kernels())))) {
      const std::string name(constant.name);
      if (constant.spelling.empty()) continue;
      if (Knob* knob = knobOfConstant(name); knob != nullptr && takeValue(*knob, constant.value)) {
        file_.constantKnobs[name] = knob->id;
        inText.insert(knob->id);
      } else if (takeAsBlockSide(name) || isUsersOwn(name)) {
        added.push_back(propose::knobFor(name, constant.value, "A constant of the source", true));
        file_.constants.push_back(name);
      }
    }
    const std::string code = codeAt(original_, link_.settings, profile_);
    for (Knob& knob : manifest_.knobs) {
      if (inText.contains(knob.id) || keepsCode(knob, code)) continue;
      knob.when = kNever;
      knob.help += ". It chooses other code, so in a copy it stays as it is";
      if (manifest_.opensOn == knob.id) manifest_.opensOn = "block.x";
    }
    std::ranges::move(added, std::back_inserter(manifest_.knobs));
  }

  /// Where the original writes a side of its block into that constant, the copy's block follows the constant.
  bool takeAsBlockSide(const std::string& constant) {
    if (!original_.constants.contains(constant) || manifest_.findKnob(constant) != nullptr) return false;
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (trim(original_.constants.at(constant)) != fmt::format("block.{}", kAxisNames[axis])) continue;
      file_.block[axis] = constant;
      return true;
    }
    return false;
  }

  /// The original's other constants go with its launch, which a slider for them would not change.
  bool isUsersOwn(const std::string& constant) const {
    if (manifest_.findKnob(constant) != nullptr) return false;
    return codeAt(original_, link_.settings, profile_).find(constant) == std::string::npos;
  }

  /// False where the knob has a name for each of its values, and this is none of them.
  static bool takeValue(Knob& knob, int64_t value) {
    if (!knob.choices.empty() && value >= std::ssize(knob.choices)) return false;
    knob.initial = value;
    knob.minimum = std::min(knob.minimum, value);
    knob.maximum = std::max(knob.maximum, value);
    const auto place = std::ranges::lower_bound(knob.stops, value);
    if (place == knob.stops.end() || *place != value) knob.stops.insert(place, value);
    return true;
  }

  void addProposal(Proposal::Part part, const std::string& name, const std::string& value, bool isGiven) {
    const Proposal::Basis basis = isGiven ? Proposal::Basis::Given : Proposal::Basis::File;
    file_.proposals.push_back({.part = part, .name = name, .value = value, .basis = basis});
  }

  void addShape() {
    file_.block = request_.block.value_or(file_.block);
    manifest_.fittedGrid = rung_.fittedGrid = request_.grid.value_or(rung_.fittedGrid);
    manifest_.sharedBytes = rung_.sharedBytes = request_.sharedBytes.value_or(rung_.sharedBytes);
    manifest_.usefulBytes = request_.usefulBytes.value_or(usefulBytesOfCopy(link_, profile_));
    const auto spelled = [](const Extents& sides) { return join({sides.begin(), sides.end()}, ", "); };
    addProposal(Proposal::Part::Block, "block", spelled(file_.block), request_.block.has_value());
    addProposal(Proposal::Part::Grid, "grid", spelled(rung_.fittedGrid), request_.grid.has_value());
    addProposal(Proposal::Part::SharedBytes, "smem", rung_.sharedBytes, request_.sharedBytes.has_value());
  }

  bool hasArgument(const std::string& name) const {
    return std::ranges::count(rung_.arguments, name, &ArgumentSpec::name) > 0;
  }

  void addArguments(const CompiledKernel& kernel) {
    for (const ArgumentSpec& given : request_.arguments) {
      const auto own = std::ranges::find(rung_.arguments, given.name, &ArgumentSpec::name);
      if (own == rung_.arguments.end()) {
        rung_.arguments.push_back(given);
      } else {
        *own = given;
      }
    }
    for (const ArgumentSpec& spec : rung_.arguments) {
      const bool isGiven = std::ranges::count(request_.arguments, spec.name, &ArgumentSpec::name) > 0;
      addProposal(Proposal::Part::Argument, spec.name, spec.text, isGiven);
    }
    if (rung_.launches.empty()) serveNewParameters(kernel);
    // A file's numbers join the scope of its knobs, where the original's `n` may mean another thing than its knob `n`.
    manifest_.arguments = rung_.arguments;
    std::erase_if(manifest_.arguments,
                  [](const ArgumentSpec& spec) { return std::holds_alternative<ScalarSpec>(spec.value); });
  }

  /// A parameter that was renamed gets what the original's in its place got. One that was added gets a guess.
  void serveNewParameters(const CompiledKernel& kernel) {
    const auto isServed = [&](const Parameter& parameter) {
      return hasArgument(parameter.name) || !parameter.members.empty();
    };
    if (std::ranges::all_of(kernel.parameters, isServed)) return;
    const auto before = compiler_.get(programAt(original_, link_.settings, profile_), profile_.compiledFor(), stop_);
    LaunchSpec launch{.kernel = manifest_.program.kernel};
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
      const Parameter& parameter = kernel.parameters[i];
      if (isServed(parameter)) continue;
      const bool isRenamed = i < before->parameters.size() && before->parameters[i].kind == parameter.kind &&
                             std::ranges::count(kernel.parameters, before->parameters[i].name, &Parameter::name) == 0;
      if (isRenamed) {
        launch.passes[parameter.name] = before->parameters[i].name;
      } else {
        guess(parameter);
      }
    }
    if (!launch.passes.empty()) rung_.launches = {launch};
  }

  void guess(const Parameter& parameter) {
    constexpr int64_t kGuessedSize = 1024;
    std::string text = fmt::format("{}[{}]", kElementTypeNames[parameter.element], kGuessedSize);
    if (parameter.kind != Parameter::Kind::Pointer) text = propose::guessNumber(parameter, kGuessedSize);
    if (parameter.isTensorMap) text = kMissingTensorMap;
    ArgumentSpec& spec = rung_.arguments.emplace_back(parseArgument(parameter.name, text));
    if (auto* buffer = std::get_if<BufferSpec>(&spec.value)) {
      buffer->grows = true;
      file_.guessed.contents.insert(parameter.name);
    } else {
      file_.guessed.values.insert(parameter.name);
    }
    file_.proposals.push_back({.name = parameter.name, .value = text, .basis = Proposal::Basis::Guess});
  }

  const FileRequest& request_;
  const CourseLink& link_;
  const Manifest& original_;
  const Profile& profile_;
  Compiler& compiler_;
  const std::stop_token& stop_;
  OpenedFile file_;
  source::Unit unit_;
  Manifest manifest_;
  Rung rung_;
};

}  // namespace

FileRequest copyOf(const Plan& plan) {
  const Program& program = plan.program();
  FileRequest request;
  request.program.fileName = fmt::format("my_{}.cu", plan.manifest->id);
  request.program.source = selfContainedText(program);
  request.program.kernel = plan.experiment.shown().kernel;
  request.program.maxRegisters = program.maxRegisters;
  // A kernel from a folder or a saved file is no more trusted for having been copied.
  if (!program.builtIn) {
    request.program.isolated = program.isolated;
    request.program.headers = program.headers;
  }
  request.courseLink =
      std::make_shared<const CourseLink>(CourseLink{.kernel = plan.manifest, .settings = plan.settings});
  return request;
}

const CourseLink* originalOf(const Manifest& manifest) {
  const CourseLink* link = courseLinkOf(manifest);
  if (link == nullptr || !link->kernel || manifest.file().request.recorded) return nullptr;
  return link;
}

std::shared_ptr<const Manifest> openCopy(const FileRequest& request, const Profile& profile, Compiler& compiler,
                                         const std::stop_token& stop) {
  return CopyOpener(request, profile, compiler, stop).run();
}

std::optional<Settings> settingsInCopy(const Manifest& copy, const Settings& ofOriginal, const Profile& profile) {
  const CourseLink* link = originalOf(copy);
  if (link == nullptr) return std::nullopt;
  const Settings copied = resolve(*link->kernel, link->settings, profile);
  const Settings wanted = resolve(*link->kernel, ofOriginal, profile);
  Settings settings{.block = wanted.block, .grid = wanted.grid, .sharedBytes = wanted.sharedBytes};
  settings.blockFollows = wanted.block == copied.block;
  // The code is compared with its numbers as they were copied, since the copy's sliders can set those.
  Settings asCopied = wanted;
  for (const auto& [name, id] : copy.file().constantKnobs) asCopied.knobs[id] = copied.knobs.at(id);
  const auto fileAt = [&](const Settings& values) { return programAt(*link->kernel, values, profile).fileName; };
  if (codeAt(*link->kernel, asCopied, profile) != codeAt(*link->kernel, copied, profile) ||
      fileAt(wanted) != fileAt(copied))
    return std::nullopt;
  for (const auto& [id, value] : wanted.knobs) {
    const Knob* knob = copy.findKnob(id);
    if (knob == nullptr || value == knob->initial) continue;
    if (knob->when == kNever) return std::nullopt;
    // A number that the user has edited keeps its value, unless the lesson moves that very knob.
    if (ofOriginal.knobs.contains(id) || knob->initial == copied.knobs.at(id)) settings.knobs[id] = value;
  }
  return settings;
}

}  // namespace warpdial
