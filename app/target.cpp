#include "app/target.h"

#include <cstdio>

#include "engine/base/error.h"
#include "engine/compile/nvcc.h"
#include "engine/platform/system.h"
#include "engine/propose/open_file.h"
#include "engine/saved/file_format.h"
#include "engine/saved/program_launch.h"
#include "kernels/catalogue.h"

namespace warpdial::app {
namespace {

namespace fs = std::filesystem;

/// Appends the command line's compiler flags to those that the program already has.
void addFlags(const Options& options, Program& program) {
  Program given;
  std::vector<std::string> words;
  for (const std::string& directory : options.includeDirectories) words.insert(words.end(), {"-I", directory});
  for (const std::string& define : options.defines) words.insert(words.end(), {"-D", define});
  if (options.standard) words.push_back("-std=" + *options.standard);
  if (options.architecture) words.push_back("-arch=" + *options.architecture);
  setCompilerOptions(given, words, false);
  std::ranges::copy(given.includeDirectories, std::back_inserter(program.includeDirectories));
  for (const auto& [name, value] : given.defines) program.defines[name] = value;
  if (options.standard) program.flags.standard = given.flags.standard;
  if (options.architecture) program.flags.archSpecific = given.flags.archSpecific;
  if (options.fastMath) program.flags.fastMath = true;
  if (options.maxRegisters != 0) program.maxRegisters = options.maxRegisters;
}

/// "48KiB" is a number, and "4 * block.x" an expression.
std::string bytesExpression(const std::string& text, std::string_view option) {
  const bool plain =
      text.find_first_not_of("0123456789.- KMGTiBkb") == std::string::npos && (text.empty() || text[0] <= '9');
  if (!plain) return text;
  return std::to_string(parseBytes(text, option));
}

bool hasFileOptions(const Options& options) {
  return options.standard || options.architecture || options.fastMath || options.maxRegisters != 0 ||
         options.usefulBytes || !options.kernel.empty() || !options.arguments.empty() || !options.defines.empty() ||
         !options.includeDirectories.empty();
}

/// A saved experiment has the compiler that it was saved with, and any other file has nvcc, unless --compiler is given.
void chooseCompiler(const Options& options, Target& target) {
  const auto asked = kCompilerNames.find(options.compiler.value_or(""));
  if (!target.file || target.file->program.language != Language::Cuda) {
    if (asked != CompilerKind::Nvcc) return;
    fail("--compiler nvcc is for a file of CUDA C++, and {} is not one", options.target);
  }
  Program& program = target.file->program;
  if (!target.saved) program.compiler = CompilerKind::Nvcc;
  if (asked) program.compiler = *asked;
  if (asked != CompilerKind::Nvcc || target.saved) return;
  try {
    findNvcc();
  } catch (const NoNvcc& error) {
    fail("--compiler nvcc was given, but {}. See 'warpdial doctor', or use --compiler nvrtc", error.what());
  }
}

/// On a saved file, plain numbers move the sliders, so that what was measured there is found.
bool movesSliders(const Target& target, const std::optional<std::string>& extent) {
  return extent && *extent != "fit" &&
         (!target.file || (target.saved && extent->find_first_not_of("0123456789,xX ") == std::string::npos));
}

/// A template's name alone stands for any of its instances.
bool namesKernel(const std::string& name, const std::string& kernel) {
  return kernel == name || kernel.starts_with(name + '<');
}

/// With no --launch, --kernel picks the first kept launch of that kernel, unless the saved launch is one of its.
std::optional<uint64_t> launchFor(const Options& options, const SavedExperiment& saved) {
  if (options.launch || !saved.program || options.kernel.empty()) return options.launch;
  const LaunchRecord* shown = saved.program->findLaunch(saved.launch);
  if (shown != nullptr && namesKernel(options.kernel, shown->kernel)) return std::nullopt;
  for (const auto& launch : saved.program->launches) {
    if (launch->kept && namesKernel(options.kernel, launch->kernel)) return launch->index;
  }
  return std::nullopt;
}

SavedExperiment loadTarget(const Options& options) {
  SavedExperiment saved = loadSaved(options.target);
  const std::optional<uint64_t> launch = launchFor(options, saved);
  return withChosenLaunch(std::move(saved), launch, options.target);
}

void applyFileOptions(const Options& options, Target& target) {
  FileRequest& request = target.file.value();
  if (target.saved && !options.includeDirectories.empty())
    fail("-I is not for a saved experiment, which compiles only against its own headers");
  if (!options.kernel.empty() && !(request.recorded && namesKernel(options.kernel, request.program.kernel)))
    request.program.kernel = options.kernel;
  addFlags(options, request.program);
  for (const std::string& assignment : options.arguments) {
    const auto [name, value] = splitAssignment(assignment, "--arg");
    request.set(parseArgument(name, value));
  }
  if (options.block && !movesSliders(target, options.block)) request.block = parseExtents(*options.block, "--block");
  if (options.grid && *options.grid != "fit" && !movesSliders(target, options.grid))
    request.grid = parseExtents(*options.grid, "--grid");
  if (options.cluster) request.cluster = parseExtents(*options.cluster, "--cluster");
  if (options.sharedBytes) request.sharedBytes = bytesExpression(*options.sharedBytes, "--smem");
  if (options.usefulBytes) request.usefulBytes = options.usefulBytes;
  if (target.saved && request.identity({}) != target.saved->file.value().identity({})) request.settled.clear();
}

[[noreturn]] void failUnknown(const Options& options, const Catalogue& catalogue) {
  std::vector<std::string> ids;
  for (const auto& manifest : catalogue) ids.push_back(manifest->id);
  fail("'{}' is not a command, a file or a catalogue kernel ({}). See warpdial --help", options.target,
       join(ids, ", "));
}

}  // namespace

Catalogue catalogueFor(const Options& options) {
  Catalogue catalogue = builtInCatalogue();
  std::vector<std::string> problems;
  for (const std::string& folder : options.kernelFolders)
    std::ranges::move(addKernelFolder(catalogue, folder), std::back_inserter(problems));
  for (const fs::path& folder : standingKernelFolders()) {
    try {
      std::ranges::move(addKernelFolder(catalogue, folder), std::back_inserter(problems));
    } catch (const Error& error) {
      problems.emplace_back(error.what());
    }
  }
  for (const std::string& problem : problems) fmt::print(stderr, "warpdial: left out of the catalogue: {}\n", problem);
  return catalogue;
}

std::string folderOptions(const Options& options) {
  std::string text;
  for (const std::string& folder : options.kernelFolders) text += " --kernels " + shellWord(folder);
  return text;
}

std::string launchOption(const Target& target) {
  if (!target.saved || !target.saved->program) return {};
  return fmt::format(" --launch {}", target.saved->launch);
}

bool changesTarget(const Options& options) {
  return hasFileOptions(options) || options.block || options.grid || options.cluster || options.sharedBytes ||
         !options.knobs.empty() || options.compiler;
}

Target targetOf(const Options& options, MeasurementStore& store) {
  if (options.target.empty()) fail("the target is empty");
  Target target{.catalogue = catalogueFor(options)};
  target.kernel = findKernel(target.catalogue, options.target);
  const fs::path path = options.target;
  std::error_code ignored;
  if (isSavedExperiment(path)) {
    SavedExperiment& saved = target.saved.emplace(loadTarget(options));
    adopt(saved, target.catalogue, store);
    if (saved.program && !options.launch)
      fmt::print(stderr, "warpdial: this is {}; --launch chooses another\n", describeChosenLaunch(saved));
    std::tie(target.kernel, target.file) = std::tie(saved.kernel, saved.file);
  } else if (options.launch) {
    fail("--launch is for a run that 'warpdial exec --save' has saved, and {} is not one", options.target);
  } else if (!target.kernel) {
    if (!path.has_extension() && !path.has_parent_path() && !fs::exists(path, ignored))
      failUnknown(options, target.catalogue);
    target.file = requestFor(options.target);
  }
  if (target.file) {
    applyFileOptions(options, target);
  } else if (options.cluster) {
    fail("--cluster is for files; {} has its own launch", options.target);
  } else if (hasFileOptions(options) && target.kernel->isRecordedRun()) {
    fail(
        "--kernel, --arg, -D, -I and the compiler's options need a kernel that can be compiled again, and that of {} "
        "cannot",
        target.kernel->id);
  } else if (hasFileOptions(options)) {
    fail("--kernel, --arg, -D, -I and the compiler's options are for files; change {} with --set (see warpdial list)",
         options.target);
  }
  chooseCompiler(options, target);
  return target;
}

Settings settingsFor(const Options& options, const Target& target, const Manifest& manifest) {
  Settings settings = initialSettings(manifest);
  const auto& saved = target.saved;
  if (saved && (!saved->file || options.kernel.empty() || options.kernel == saved->file->program.kernel)) {
    settings = saved->settings;
    // What the options give takes the place of the slider's position.
    for (const auto* assignments : {&options.arguments, &options.defines}) {
      for (const std::string& assignment : *assignments)
        settings.knobs.erase(assignment.substr(0, assignment.find('=')));
    }
    settings = checkedSettings(manifest, settings);
    if (options.block) settings.blockFollows = manifest.isFile();
    if (options.grid) settings.grid.reset();
  }
  if (options.block && movesSliders(target, options.block))
    std::tie(settings.block, settings.blockFollows) = std::pair(parseExtent(*options.block, "--block"), false);
  if (options.grid && movesSliders(target, options.grid)) settings.grid = parseExtent(*options.grid, "--grid");
  if (options.sharedBytes && !manifest.isFile()) settings.sharedBytes = parseBytes(*options.sharedBytes, "--smem");
  for (const std::string& assignment : options.knobs) setKnob(manifest, assignment, settings);
  for (const std::string& id : idleKnobs(manifest, settings)) {
    if (std::ranges::any_of(options.knobs,
                            [&](const std::string& given) { return splitAssignment(given, "--set").first == id; }))
      fmt::print(stderr, "warpdial: {} has no effect at these settings\n", id);
  }
  return settings;
}

Axis parseSweptAxis(const Manifest& manifest, std::string_view text) {
  if (text.find('=') == std::string_view::npos) return findAxis(manifest, text);
  const auto [id, list] = splitAssignment(text, "--over");
  Axis axis = findAxis(manifest, id);
  std::vector<int64_t> values;
  for (const std::string_view value : split(list, ',')) values.push_back(axis.knob.parse(value));
  axis.knob.stops = values;
  return axis;
}

}  // namespace warpdial::app
