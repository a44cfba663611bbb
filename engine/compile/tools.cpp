#include "engine/compile/tools.h"

#include "engine/base/error.h"
#include "engine/compile/diagnostics.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/source/include_policy.h"

namespace warpdial {

namespace {

namespace fs = std::filesystem;

std::string withVersion(std::string_view ptx, std::string_view version) {
  std::string text;
  for (const std::string_view line : linesOf(ptx)) {
    if (trim(line).starts_with(".version")) {
      text += fmt::format(".version {}\n", version);
    } else {
      text += line;
    }
  }
  return text;
}

}  // namespace

std::vector<fs::path> findTools(std::string_view name) {
  std::vector<fs::path> tools;
  const auto add = [&](const fs::path& path) {
    std::error_code ignored;
    const auto isSame = [&](const fs::path& known) { return fs::equivalent(known, path, ignored); };
    if (fs::is_regular_file(path, ignored) && std::ranges::none_of(tools, isSame)) tools.push_back(path);
  };
  for (const NvrtcInstall& install : findNvrtcInstalls()) {
    for (const fs::path& root : install.roots) add(root / "bin" / name);
  }
  if (const auto path = findOnPath(name)) add(*path);
  return tools;
}

std::optional<fs::path> findTool(std::string_view name) {
  const auto tools = findTools(name);
  if (tools.empty()) return std::nullopt;
  return tools.front();
}

NvrtcOutput runPtxas(const Program& program, int architecture, std::optional<fs::path> ptxas,
                     const std::stop_token& stop) {
  constexpr Seconds kLimit{50};
  if (!ptxas) ptxas = findTool("ptxas");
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
    writeFile(input, withVersion(text, *version), Flush::No);
    run = runTool(arguments, kLimit, stop, ProcessGroup::Own);
  }
  if (!run.succeeded) failToCompile(run.messages, input, program.fileName);
  std::string cubin = readFile(folder / "out", kMaxToolOutputBytes);
  return {.ptx = std::move(text), .cubin = std::move(cubin), .log = run.messages};
}

}  // namespace warpdial
