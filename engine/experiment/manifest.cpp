#include "engine/experiment/manifest.h"

#include <cmath>

#include "engine/base/bytes.h"
#include "engine/base/error.h"
#include "engine/experiment/recorded_data.h"
#include "engine/experiment/run_check.h"

namespace warpdial {
namespace {

/// "4096", "1e6", "2^20" and "1<<20" are all in use for sizes.
std::optional<int64_t> parseWholeNumber(std::string_view text) {
  if (const auto plain = parseInteger(text)) return plain;
  try {
    const double value = Scope().evaluate(std::string(text));
    if (value == std::floor(value) && std::abs(value) < 0x1p62) return static_cast<int64_t>(value);
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string Knob::format(int64_t value) const {
  if (choices.empty()) return std::to_string(value);
  return choices.at(value);
}

int64_t Knob::parse(std::string_view text) const {
  if (const auto named = std::ranges::find(choices, text); named != choices.end()) return named - choices.begin();
  if (choices == std::vector<std::string>{"off", "on"}) {
    if (text == "true" || text == "yes") return 1;
    if (text == "false" || text == "no") return 0;
  }
  const auto value = parseWholeNumber(text);
  if (value && onlyStops && std::ranges::binary_search(stops, *value)) return *value;
  if (value && !onlyStops && *value >= minimum && *value <= maximum) return *value;
  if (!onlyStops) {
    fail("{} must be a whole number from {} to {}, not '{}'", id, grouped(minimum), grouped(maximum), text);
  }
  std::vector<std::string> legal;
  legal.reserve(stops.size());
  for (const int64_t stop : stops) legal.push_back(format(stop));
  fail("{} must be one of {}, not '{}'", id, join(legal, ", "), text);
}

void FileRequest::set(ArgumentSpec argument) {
  std::erase_if(arguments, [&](const ArgumentSpec& earlier) { return earlier.name == argument.name; });
  arguments.push_back(std::move(argument));
}

std::string FileRequest::identity(const std::string& textHash) const {
  const CompilerFlags& flags = program.flags;
  std::vector<std::string> parts{
      textHash, program.kernel, sharedBytes.value_or(""), usefulBytes.value_or(""),
      fmt::format("{} {} {} {}", flags.standard, flags.fastMath, flags.archSpecific, program.maxRegisters)};
  for (const auto& extents : {block, grid}) {
    std::string& part = parts.emplace_back();
    if (extents) part = join({extents->begin(), extents->end()}, ",");
  }
  if (cluster) parts.push_back("cluster " + join({cluster->begin(), cluster->end()}, ","));
  if (recorded) parts.push_back(recorded->hash());
  for (const auto& [name, value] : program.defines) parts.insert(parts.end(), {name, value});
  for (const ArgumentSpec& argument : arguments) {
    parts.push_back(argument.name + '=' + argument.text);
    const auto* buffer = std::get_if<BufferSpec>(&argument.value);
    if (buffer != nullptr && buffer->contents)
      parts.push_back(fmt::format("{} {}", kElementTypeNames[buffer->type], buffer->contents->hash));
  }
  return contentHash(join(parts, "\n"));
}

std::shared_ptr<const KernelFiles> Manifest::folderFiles() const {
  if (const auto* builtIn = std::get_if<BuiltInKernel>(&origin)) return builtIn->files;
  if (const auto* folder = std::get_if<FolderKernel>(&origin)) return folder->files;
  return nullptr;
}

const ExpectedOutput* Manifest::expectedOutput() const {
  const auto* folder = std::get_if<FolderKernel>(&origin);
  if (folder == nullptr || !folder->expected) return nullptr;
  return &*folder->expected;
}

RecordedRun recordRun(Experiment experiment) {
  checkRecordedRun(experiment);
  std::string hash = experiment.hash();
  return {.experiment = std::make_shared<const Experiment>(std::move(experiment)), .hash = std::move(hash)};
}

Manifest manifestOfRun(const std::string& name, Experiment experiment) {
  return manifestOfRun(name, recordRun(std::move(experiment)));
}

Manifest manifestOfRun(const std::string& name, RecordedRun run) {
  const Experiment& experiment = *run.experiment;
  Manifest manifest;
  manifest.id = manifest.title = name;
  manifest.opensOn = "block.x";
  manifest.program = experiment.programFor(experiment.shown());
  manifest.block = experiment.shown().launch.block;
  manifest.knobs = knobsOfVariants(run);
  if (!run.variants.empty() && !manifest.knobs.empty()) manifest.opensOn = manifest.knobs.front().id;
  manifest.origin = std::move(run);
  return manifest;
}

std::string Manifest::textHash() const {
  if (ladder.empty()) return program.textHash();
  std::string text;
  const auto add = [&](const SourceFile& source) {
    text.append(source.text).append(1, '\0');
    for (const auto& [path, header] : source.headers) text.append(header).append(1, '\0');
  };
  for (const Rung& rung : ladder) {
    text.append(rung.when).append(1, '\0');
    add(rung.source);
    if (rung.general) add(*rung.general);
  }
  return contentHash(text);
}

bool Manifest::launchesKernel() const {
  return steps.empty() || std::ranges::any_of(steps, [](const StepSpec& step) { return step.copy.empty(); });
}

const Knob* Manifest::findKnob(std::string_view name) const {
  if (name == "size" && !isFile()) return sizeKnob();
  const auto found = std::ranges::find(knobs, name, &Knob::id);
  if (found == knobs.end()) return nullptr;
  return &*found;
}

const Knob* Manifest::sizeKnob() const {
  const auto found = std::ranges::find(knobs, true, &Knob::isSize);
  if (found == knobs.end()) return nullptr;
  return &*found;
}

}  // namespace warpdial
