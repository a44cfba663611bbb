#include "engine/code/program_build.h"

#include "engine/base/text.h"
#include "engine/code/build_errors.h"
#include "engine/code/elf_file.h"
#include "engine/code/nvcc_driver.h"
#include "engine/code/source_files.h"
#include "engine/code/source_paths.h"
#include "engine/compile/diagnostics.h"
#include "engine/platform/process.h"
#include "engine/source/headers.h"

#include <ranges>
#include <set>

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kHowToBuild =
    "Give `warpdial exec` its source files, or compile and link it with `warpdial nvcc`, as in "
    "make NVCC='warpdial nvcc'.";

/// The paths of the shared libraries that it needs, directly or not, by name. One that is not found has an empty path.
std::map<std::string, std::string> librariesOf(const fs::path& executable) {
  std::map<std::string, std::string> libraries;
  if (!ElfFile(executable).has(".dynamic")) return libraries;
  const ToolRun run = runTool({"ldd", fs::absolute(executable).string()}, Seconds(20));
  for (const std::string_view line : split(run.messages, '\n')) {
    const size_t arrow = line.find(" => ");
    if (arrow == std::string_view::npos) continue;
    std::string_view path = line.substr(arrow + 4);
    if (!path.ends_with(')')) path = {};
    libraries.emplace(line.substr(0, arrow), path.substr(0, path.rfind(" (")));
  }
  return libraries;
}

bool hasStaticRuntime(const ElfFile& file) {
  return file.has(".nvFatBinSegment") && std::ranges::count(file.imports(), "__cudaRegisterFatBinary") == 0;
}

/// The folders of the sources' project that have the headers which were not found, as when a file is opened.
std::set<std::string> foldersOfMissingHeaders(const NvccJob& job) {
  std::set<std::string> folders;
  for (const std::string& file : job.arguments.files) {
    if (!job.arguments.isSource(file)) continue;
    Program program = SourceFiles(file, job.arguments, job.edited).program();
    program.headers.clear();
    for (const std::string& folder : source::loadHeaders(program)) folders.insert(pathAsTyped(folder));
  }
  return folders;
}

constexpr int kHopper = 90;
constexpr const char* kHopperOption = "-arch=sm_90a";

/// Libraries such as CUTLASS compile for plain sm_90 without an error, but leave their instructions out.
bool mentionsHopperOnlyCode(const NvccJob& job) {
  static constexpr std::array kWords{"wgmma", "setmaxnreg", "tensormap.replace", "tensormap_replace",
                                     "SM90",  "Sm90",       "KITTENS_HOPPER",    "__CUDA_ARCH_SPECIFIC__"};
  const auto mentions = [](const std::string& text) {
    return std::ranges::any_of(kWords, [&](const char* word) { return text.find(word) != std::string::npos; });
  };
  return std::ranges::any_of(job.arguments.files, [&](const std::string& file) {
    if (!job.arguments.isCuda(file)) return false;
    const Program program = SourceFiles(file, job.arguments, job.edited).program();
    return mentions(program.source) || std::ranges::any_of(std::views::values(program.headers), mentions);
  });
}

bool statesArchitecture(const NvccArguments& arguments) {
  return arguments.has({"gencode"}) || arguments.value("arch").value_or("").find('_') != std::string::npos;
}

/// The options that a Makefile would have given, and that may mend this error. There may be none.
std::vector<std::string> optionsToMend(const CompileError& error, const NvccJob& job) {
  using Kind = Diagnostic::Kind;
  const bool usesOtherFile = error.has(Kind::UnresolvedFunction) || error.has(Kind::ExternVariable);
  if (usesOtherFile && job.arguments.files.size() > 1 && !job.arguments.isRelocatable()) return {"-rdc=true"};
  const bool needsHopper =
      std::string_view(error.what()).find("not supported on .target 'sm_90'") != std::string_view::npos;
  if (needsHopper && job.architecture == kHopper && job.arguments.value("arch") != "sm_90a") return {kHopperOption};
  std::vector<std::string> options;
  if (!error.has(Kind::MissingHeader)) return options;
  for (const std::string& folder : foldersOfMissingHeaders(job)) {
    options.push_back("-I" + (folder.empty() ? "." : folder));
  }
  return options;
}

NvccJob jobFor(const ProgramBuild& build, const std::vector<std::string>& added, const fs::path& executable) {
  std::vector<std::string> words = build.options;
  words.insert(words.end(), added.begin(), added.end());
  words.insert(words.end(), {"--extended-lambda", "--expt-relaxed-constexpr", "-o", executable.string()});
  // nvcc only warns where `extern __device__` names another file's variable, and gives each file its own.
  if (build.files.size() > 1) words.emplace_back("-diag-error=20044");
  NvccJob job{.arguments = NvccArguments(words)};
  job.arguments.files.insert(job.arguments.files.begin(), build.files.begin(), build.files.end());
  job.edited = build.edited;
  job.architecture = build.architecture;
  job.simulated = build.simulated;
  if (job.arguments.has({"c", "dc", "dw", "dlink", "lib", "shared", "run"}) || plainNvccCommand(job))
    fail("with those options nvcc makes no program to run; give them to `warpdial nvcc`");
  return job;
}

}  // namespace

fs::path buildProgram(const ProgramBuild& build, const fs::path& folder, const std::stop_token& stop) {
  constexpr int kMostAttempts = 3;
  if (build.files.empty()) fail("there is no file to build");
  std::string name = fs::path(build.files.front()).stem().string();
  if (name.find_first_of("\"$`\\\n") != std::string::npos) name = "program";
  fs::path executable = fs::absolute(folder / name);
  std::vector<std::string> added;
  for (int attempt = 1;; ++attempt) {
    NvccJob job = jobFor(build, added, executable);
    if (build.architecture == kHopper && !statesArchitecture(job.arguments) && mentionsHopperOnlyCode(job)) {
      std::vector<std::string> options = added;
      options.emplace_back(kHopperOption);
      job = jobFor(build, options, executable);
    }
    try {
      runNvccJob(job, stop);
      break;
    } catch (const CompileError& error) {
      const std::vector<std::string> more = optionsToMend(error, job);
      if (more.empty() || attempt == kMostAttempts) throw;
      added.insert(added.end(), more.begin(), more.end());
    }
  }
  if (!added.empty() && build.addNote)
    build.addNote(fmt::format("The program did not build as it was given, so Warpdial added {}.", join(added, " ")));
  return executable;
}

void checkSimulable(const fs::path& executable) {
  const std::string name = executable.string();
  std::vector<fs::path> parts{executable};
  const auto libraries = librariesOf(executable);
  for (const auto& [library, path] : libraries) {
    if (library.starts_with("libcudart."))
      fail(
          "{} is linked with NVIDIA's runtime ({}), which needs a real GPU. {} If g++ links it, let `warpdial nvcc` "
          "do that step too.",
          name, library, kHowToBuild);
    if (!path.empty() && library != kRuntimeLibrary && !isGpuLibrary(':' + library)) parts.emplace_back(path);
  }
  const bool hasStandIn = libraries.contains(std::string(kRuntimeLibrary));
  for (const fs::path& part : parts) {
    const ElfFile file(part);
    if (hasStaticRuntime(file))
      fail("{} has NVIDIA's runtime built in, which needs a real GPU. {}", part.string(), kHowToBuild);
    if (!file.has(".nvFatBinSegment") && part != executable) continue;
    // The link of a shared library lets undefined calls pass. The loader names any of the runtime's that we lack.
    std::vector<std::string> imports = file.imports();
    std::erase_if(imports, [&](const std::string& call) {
      const bool isDrivers = call.starts_with("cu") && call[2] >= 'A' && call[2] <= 'Z';
      return call.starts_with("cuda") || call.starts_with("__cuda") || (isDrivers && hasStandIn);
    });
    refuseLackedCalls(name, imports);
  }
}

bool usesStandInRuntime(const fs::path& executable) {
  return librariesOf(executable).contains(std::string(kRuntimeLibrary));
}

fs::path programLibrary(std::string_view name) {
  const fs::path bin = ownExecutable().parent_path();
  const fs::path installed = bin.parent_path() / "lib" / "warpdial";
  for (const fs::path& folder : {bin, installed}) {
    if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  fail("{} is neither in {} nor in {}; install Warpdial again", name, bin.string(), installed.string());
}

}  // namespace warpdial
