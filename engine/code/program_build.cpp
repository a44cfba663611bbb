#include "engine/code/program_build.h"

#include "engine/base/text.h"
#include "engine/code/build_errors.h"
#include "engine/code/elf_file.h"
#include "engine/code/nvcc_driver.h"
#include "engine/platform/process.h"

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

}  // namespace

fs::path buildProgram(const ProgramBuild& build, const fs::path& folder, const std::stop_token& stop) {
  if (build.files.empty()) fail("there is no file to build");
  std::string name = fs::path(build.files.front()).stem().string();
  if (name.find_first_of("\"$`\\\n") != std::string::npos) name = "program";
  fs::path executable = fs::absolute(folder / name);
  const auto run = [&](std::vector<std::string> words) {
    words.insert(words.end(), build.options.begin(), build.options.end());
    words.insert(words.end(), {"--extended-lambda", "--expt-relaxed-constexpr", "-o", executable.string()});
    NvccJob job{.arguments = NvccArguments(words)};
    job.arguments.files.insert(job.arguments.files.begin(), build.files.begin(), build.files.end());
    job.edited = build.edited;
    job.architecture = build.architecture;
    job.simulated = build.simulated;
    if (job.arguments.has({"c", "dc", "dw", "dlink", "lib", "shared", "run"}) || plainNvccCommand(job))
      fail("with those options nvcc makes no program to run; give them to `warpdial nvcc`");
    runNvccJob(job, stop);
  };
  if (build.files.size() == 1) {
    run({});
    return executable;
  }
  try {
    // nvcc only warns where `extern __device__` names another file's variable, and gives each file its own.
    run({"-diag-error=20044"});
  } catch (const CompileError& error) {
    if (!error.has(Diagnostic::Kind::UnresolvedFunction) && !error.has(Diagnostic::Kind::ExternVariable)) throw;
    run({"-rdc=true"});
  }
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
  for (const fs::path& part : parts) {
    const ElfFile file(part);
    if (hasStaticRuntime(file))
      fail("{} has NVIDIA's runtime built in, which needs a real GPU. {}", part.string(), kHowToBuild);
    if (!file.has(".nvFatBinSegment") && part != executable) continue;
    // The link of a shared library lets undefined calls pass. The loader names any of the runtime's that we lack.
    std::vector<std::string> imports = file.imports();
    std::erase_if(imports,
                  [](const std::string& call) { return call.starts_with("cuda") || call.starts_with("__cuda"); });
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
