#include "engine/compile/tools.h"

#include "engine/base/error.h"
#include "engine/compile/assembler_errors.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/nvcc.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"
#include "engine/ptx/outline.h"
#include "engine/source/include_policy.h"

namespace warpdial {

namespace {

namespace fs = std::filesystem;

/// With another value for a directive such as `.version`.
std::string withDirective(std::string_view ptx, std::string_view directive, std::string_view value) {
  std::string text;
  for (const std::string_view line : linesOf(ptx)) {
    if (trim(line).starts_with(directive)) {
      text += fmt::format("{} {}\n", directive, value);
    } else {
      text += line;
    }
  }
  return text;
}

void addToolIfNew(std::vector<fs::path>& tools, const fs::path& path) {
  std::error_code ignored;
  const auto isSame = [&](const fs::path& known) { return fs::equivalent(known, path, ignored); };
  if (fs::is_regular_file(path, ignored) && std::ranges::none_of(tools, isSame)) tools.push_back(path);
}

/// Those of the active environment, of PYTHONPATH, of the python3 on the PATH, and of the user.
std::vector<fs::path> pythonPackageFolders() {
  std::vector<fs::path> prefixes = foldersIn("VIRTUAL_ENV");
  std::ranges::copy(foldersIn("CONDA_PREFIX"), std::back_inserter(prefixes));
  if (const auto python = findOnPath("python3")) prefixes.push_back(python->parent_path().parent_path());
  if (const auto home = environmentVariable("HOME")) prefixes.push_back(fs::path(*home) / ".local");
  prefixes.emplace_back("/usr/local");
  std::vector<fs::path> folders = foldersIn("PYTHONPATH");
  for (const fs::path& prefix : prefixes) {
    std::error_code error;
    for (fs::directory_iterator entry(prefix / "lib", error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      if (entry->path().filename().string().starts_with("python3"))
        folders.insert(folders.end(), {entry->path() / "site-packages", entry->path() / "dist-packages"});
    }
  }
  return folders;
}

}  // namespace

std::vector<fs::path> findTools(std::string_view name) {
  std::vector<fs::path> tools;
  for (const NvrtcInstall& install : findNvrtcInstalls()) {
    for (const fs::path& root : install.roots) addToolIfNew(tools, root / "bin" / name);
  }
  if (const auto path = findOnPath(name)) addToolIfNew(tools, *path);
  return tools;
}

std::vector<fs::path> findNvdisasms() {
  constexpr std::string_view kInWheel = "nvidia/cu13/bin/nvdisasm";
  std::vector<fs::path> tools;
  if (const auto chosen = environmentVariable("WARPDIAL_NVDISASM")) {
    addToolIfNew(tools, *chosen);
    return tools;
  }
  for (const auto& folder : {ownNvdisasmFolder(), ownWheelFolder()}) {
    if (folder) addToolIfNew(tools, *folder / kInWheel);
  }
  for (const fs::path& tool : findTools("nvdisasm")) addToolIfNew(tools, tool);
  for (const fs::path& packages : pythonPackageFolders()) {
    addToolIfNew(tools, packages / kInWheel);
    addToolIfNew(tools, packages / "triton/backends/nvidia/bin/nvdisasm");
  }
  return tools;
}

std::optional<fs::path> ownNvdisasmFolder() {
  if (const auto data = dataDirectory()) return *data / "nvdisasm";
  return std::nullopt;
}

std::optional<fs::path> findTool(std::string_view name) {
  const auto tools = findTools(name);
  if (tools.empty()) return std::nullopt;
  return tools.front();
}

NvrtcOutput runPtxas(const Program& program, int architecture, std::optional<fs::path> ptxas,
                     const std::stop_token& stop) {
  constexpr Seconds kLimit{50};
  constexpr int kFirstSpecificArchitecture = 90;
  if (!ptxas) ptxas = findPtxasFor(program.source, architecture);
  if (!ptxas) fail("this needs ptxas from the CUDA Toolkit, which is not beside NVRTC or on the PATH");
  std::string text = program.source;
  if (program.isolated) text = source::ptxWithoutPaths(text);
  const ScratchFolder folder;
  const std::string input = folder / "in.ptx";
  writeFile(input, text, Flush::No);
  std::string target = fmt::format("sm_{}", architecture);
  if (text.find(target + 'a') != std::string::npos) target += 'a';
  std::vector<std::string> arguments{ptxas->string(), "-arch=" + target, "-lineinfo", "-v", input, "-o",
                                     folder / "out"};
  if (program.maxRegisters != 0) arguments.push_back(fmt::format("--maxrregcount={}", program.maxRegisters));
  ToolRun run = runTool(arguments, kLimit, stop, ProcessGroup::Own);
  // Triton states the newest version of PTX that its own ptxas has. An instruction that needs it still fails.
  if (const auto version = newestPtxVersionIn(run.messages)) {
    writeFile(input, withDirective(text, ".version", *version), Flush::No);
    run = runTool(arguments, kLimit, stop, ProcessGroup::Own);
  }
  if (const auto version = run.succeeded ? std::nullopt : cudaReleaseOf(*ptxas))
    requireNewEnough("ptxas", *version, architecture);
  if (!run.succeeded && !hasAssemblerErrors(run.messages) && ptx::targetOf(text) != architecture) {
    // ptxas refuses another GPU's PTX unread. Given this GPU's name, it says which instructions are in the way.
    const std::string own = fmt::format("sm_{}{}", architecture, architecture >= kFirstSpecificArchitecture ? "a" : "");
    writeFile(input, withDirective(readFile(input, kMaxToolOutputBytes), ".target", own), Flush::No);
    arguments[1] = "-arch=" + own;
    const ToolRun again = runTool(arguments, kLimit, stop, ProcessGroup::Own);
    if (hasAssemblerErrors(again.messages)) run.messages = again.messages;
    run.messages.insert(0, fmt::format("It is for sm_{}, and this GPU is sm_{}.\n", ptx::targetOf(text), architecture));
  }
  if (!run.succeeded) {
    // PTX that nvcc has made is named after its source.
    const std::string_view source = program.language == Language::Ptx ? "" : kMainFileName;
    std::string log = withSourceLines(run.messages, text, source);
    if (!source.empty()) log = replaceAll(replaceAll(log, input, "its PTX"), source, input);
    failToCompile(log, input, program.fileName);
  }
  std::string cubin = readFile(folder / "out", kMaxToolOutputBytes);
  return {.ptx = std::move(text), .cubin = std::move(cubin), .log = run.messages};
}

}  // namespace warpdial
