#include "engine/saved/command.h"

#include "engine/base/error.h"
#include "engine/plan/builds.h"
#include "engine/platform/system.h"
#include "engine/saved/saved.h"

namespace warpdial {
namespace {

using Words = std::vector<std::string>;

void addFileOptions(const FileRequest& request, const Settings& settings, bool isSaved, Words& words) {
  const auto add = [&](const char* option, const std::string& value) { words.insert(words.end(), {option, value}); };
  const Program& program = request.program;
  if (!program.kernel.empty()) add("--kernel", program.kernel);
  for (const ArgumentSpec& argument : request.arguments) {
    if (!isSaved || !namesArrayFile(argument.text)) add("--arg", argument.name + '=' + argument.text);
  }
  for (size_t i = 1; i < program.includeDirectories.size() && !isSaved; ++i) add("-I", program.includeDirectories[i]);
  for (const auto& [name, value] : program.defines) add("-D", fmt::format("{}={}", name, value));
  if (request.block && settings.blockFollows) add("--block", join({request.block->begin(), request.block->end()}, ","));
  if (request.grid && !settings.grid) add("--grid", join({request.grid->begin(), request.grid->end()}, ","));
  if (request.cluster) add("--cluster", join({request.cluster->begin(), request.cluster->end()}, ","));
  if (request.sharedBytes) add("--smem", *request.sharedBytes);
  if (request.usefulBytes) add("--bytes", *request.usefulBytes);
  if (program.flags.standard != CompilerFlags().standard) add("--std", fmt::format("c++{}", program.flags.standard));
  if (program.maxRegisters != 0) add("--maxrregcount", std::to_string(program.maxRegisters));
  if (program.flags.fastMath) words.emplace_back("--use_fast_math");
}

}  // namespace

std::string commandFor(const Manifest& manifest, const Settings& resolved, const Profile& profile,
                       const std::string& target, bool statesSize) {
  Words words{"warpdial", "run", target};
  if (target.starts_with('-')) words.back() = "./" + target;  // Otherwise it would be read as an option.
  const auto add = [&](const char* option, const std::string& value) { words.insert(words.end(), {option, value}); };
  if (manifest.isFile()) {
    addFileOptions(manifest.file().request, resolved, isSavedExperiment(target), words);
    const Program& program = manifest.program;
    if (hasTwoBuilds(manifest) && !program.isolated && program.compiler == CompilerKind::Nvrtc &&
        program.whyNotNvcc.empty())
      add("--compiler", "nvrtc");
    if (manifest.file().request.program.flags.archSpecific) add("--arch", fmt::format("sm_{}a", profile.architecture));
  }
  const Settings defaults = resolve(manifest, initialSettings(manifest), profile);
  for (const Knob& knob : manifest.knobs) {
    const int64_t value = resolved.knobs.at(knob.id);
    const bool followsGpu = knob.isSize || !knob.fittedDefault.empty();
    if (value != defaults.knobs.at(knob.id) || (statesSize && followsGpu) || (!statesSize && isSavedExperiment(target)))
      add("--set", knob.id + '=' + knob.format(value));
  }
  const auto spell = [](Dim3 extent) { return fmt::format("{},{},{}", extent.x, extent.y, extent.z); };
  if (!resolved.blockFollows && (manifest.isFile() || resolved.block != manifest.block))
    add("--block", spell(resolved.block));
  if (resolved.grid) add("--grid", spell(*resolved.grid));
  if (resolved.sharedBytes) add("--smem", std::to_string(*resolved.sharedBytes));
  std::ranges::transform(words, words.begin(), shellWord);
  return join(words, " ");
}

}  // namespace warpdial
