#include "engine/compile/tools.h"

#include "engine/base/error.h"
#include "engine/compile/diagnostics.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"

namespace warpdial {
namespace {

constexpr Seconds kToolLimit{50};
constexpr uint64_t kMaxOutputBytes = 256 << 20;

std::string requiredTool(std::string_view name) {
  const auto path = findTool(name);
  if (!path) fail("this needs {} from the CUDA Toolkit, which is not beside NVRTC or on the PATH", name);
  return path->string();
}

}  // namespace

std::optional<std::filesystem::path> findTool(std::string_view name) {
  for (const NvrtcInstall& install : findNvrtcInstalls()) {
    for (const std::filesystem::path& root : install.roots) {
      std::error_code ignored;
      if (std::filesystem::is_regular_file(root / "bin" / name, ignored)) return root / "bin" / name;
    }
  }
  return findOnPath(name);
}

NvrtcOutput runPtxas(const Program& program, int architecture) {
  const ScratchFolder folder;
  const std::string input = folder / "in.ptx";
  writeFile(input, program.source, Flush::No);
  std::string target = fmt::format("sm_{}", architecture);
  if (program.source.find(target + 'a') != std::string::npos) target += 'a';
  std::vector<std::string> arguments{requiredTool("ptxas"), "-arch=" + target, "-lineinfo", "-v", input, "-o",
                                     folder / "out"};
  if (program.maxRegisters != 0) arguments.push_back(fmt::format("--maxrregcount={}", program.maxRegisters));
  const ToolRun run = runTool(arguments, kToolLimit);
  if (!run.succeeded) failToCompile(run.messages, input, program.fileName);
  return {.ptx = program.source, .cubin = readFile(folder / "out", kMaxOutputBytes), .log = run.messages};
}

std::optional<NvrtcOutput> runNvcc(const Program& program, int architecture, const NvrtcRequest& request) {
  const ScratchFolder folder;
  std::string text = program.source;
  // Taking the kernel's address makes nvcc instantiate it and keep it.
  if (!request.nameExpression.empty())
    text += fmt::format("\nvoid* warpdialKernel = (void*)&{};\n", request.nameExpression);
  writeFile(folder / kMainFileName, text);
  for (const auto& [name, header] : program.headers) writeFile(folder / name, header);
  // nvcc hands its options to a shell, so the user's macros go in a file.
  std::string preamble;
  for (const auto& [name, value] : program.defines) preamble += fmt::format("#define {} {}\n", name, value);
  writeFile(folder / "warpdial-preamble.h", preamble + request.preamble);
  std::string arch = fmt::format("-arch=compute_{}", architecture);
  if (program.flags.archSpecific) arch += 'a';
  std::vector<std::string> arguments{requiredTool("nvcc"),
                                     "-ptx",
                                     "-lineinfo",
                                     "-w",
                                     "--expt-relaxed-constexpr",
                                     "--extended-lambda",
                                     arch,
                                     fmt::format("-std=c++{}", program.flags.standard),
                                     "-include",
                                     folder / "warpdial-preamble.h",
                                     folder / kMainFileName,
                                     "-o",
                                     folder / "out"};
  if (program.flags.fastMath) arguments.emplace_back("--use_fast_math");
  if (!runTool(arguments, kToolLimit).succeeded) return std::nullopt;
  Program assembly = program;
  assembly.source = readFile(folder / "out", kMaxOutputBytes);
  NvrtcOutput output = runPtxas(assembly, architecture);
  output.log.insert(0, kByNvcc);
  return output;
}

}  // namespace warpdial
