#include "engine/compile/nvcc.h"

#include <mutex>
#include <variant>

#include "engine/compile/architectures.h"
#include "engine/compile/debug_options.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/disk_cache.h"
#include "engine/compile/shim_headers.h"
#include "engine/compile/tools.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/files.h"
#include "engine/platform/process.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kNvccLimit{100};
constexpr std::string_view kLogStart = "by ";

/// Differs for a file that has been replaced.
std::string stampOf(const fs::path& path) {
  std::error_code ignored;
  return fmt::format("{} {} {};", fs::weakly_canonical(path, ignored).string(), fs::file_size(path, ignored),
                     fs::last_write_time(path, ignored).time_since_epoch().count());
}

std::string identityOfNvcc(const fs::path& path) {
  std::string text = stampOf(path) + stampOf(path.parent_path() / "../nvvm/bin/cicc");
  for (const char* host : {"gcc", "g++"}) text += stampOf(findOnPath(host).value_or(""));
  for (const char* name : {"NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH", "CPLUS_INCLUDE_PATH"})
    text += environmentVariable(name).value_or("") + ';';
  return contentHash(text);
}

/// Compiles an empty kernel, and returns nvcc's version. A success is kept on disk, as it takes a third of a second.
std::string tryOut(const fs::path& path, const std::string& identity) {
  if (const auto known = loadCached(identity)) return known->log;
  const ScratchFolder folder;
  writeFile(folder / "empty.cu", "__global__ void empty() {}\n", Flush::No);
  const ToolRun run = runTool({path.string(), "-ptx", "-w", folder / "empty.cu", "-o", folder / "out"}, kNvccLimit);
  std::error_code ignored;
  if (!run.succeeded || !fs::exists(folder / "out", ignored)) {
    if (!findOnPath("g++") && !environmentVariable("NVCC_CCBIN"))
      throw NoNvcc(NoNvcc::Cause::NoHostCompiler, "nvcc needs a host compiler, and there is no g++ on the PATH");
    throw NoNvcc(NoNvcc::Cause::Broken,
                 fmt::format("{} does not work: {}", path.string(), firstProblemIn(run.messages)));
  }
  const std::string version = nvccVersionIn(readFile(folder / "out", kMaxToolOutputBytes));
  storeCached(identity, {.log = version});
  return version;
}

/// NVRTC was chosen to suit the driver, which may be unable to load the code of a later CUDA.
void checkVersion(const Nvcc& nvcc) {
  constexpr int kOldestMajor = 12;
  const int64_t major = parseInteger(split(nvcc.version, '.').front()).value_or(0);
  if (major < kOldestMajor)
    throw NoNvcc(NoNvcc::Cause::Broken, fmt::format("{} is older than CUDA {}", nvcc.path.string(), kOldestMajor));
  if (hasNvrtc() && major > nvrtcInfo().major)
    throw NoNvcc(NoNvcc::Cause::Broken, fmt::format("{} is of CUDA {}, and the NVRTC in use of CUDA {}",
                                                    nvcc.path.string(), major, nvrtcInfo().major));
}

std::variant<Nvcc, NoNvcc> examine(const fs::path& path) {
  static std::mutex mutex;
  static std::map<std::string, std::variant<Nvcc, NoNvcc>> examined;
  const std::string identity = identityOfNvcc(path);
  const std::scoped_lock lock(mutex);
  if (!examined.contains(identity)) {
    try {
      const Nvcc nvcc{.path = path, .version = tryOut(path, identity), .identity = identity};
      checkVersion(nvcc);
      examined.emplace(identity, nvcc);
    } catch (const NoNvcc& problem) {
      examined.emplace(identity, problem);
    } catch (const Error& error) {
      return NoNvcc(NoNvcc::Cause::Broken, error.what());
    }
  }
  return examined.at(identity);
}

/// `#line` keeps the scratch folder out of the messages, and out of `__FILE__`.
void writeSource(const ScratchFolder& folder, std::string_view name, std::string_view text) {
  writeFile(folder / name, fmt::format("#line 1 \"{}\"\n{}\n", name, text), Flush::No);
}

void writeSources(const ScratchFolder& folder, const Program& program, const NvrtcRequest& request) {
  std::string text = program.source;
  // Taking the kernel's address makes nvcc instantiate it and keep it.
  if (!request.nameExpression.empty())
    text += fmt::format("\n\nvoid* warpdialKernel = (void*)&{};", request.nameExpression);
  writeSource(folder, kMainFileName, text);
  for (const auto& [name, header] : program.headers) writeSource(folder, name, header);
  for (const ShimHeader& header : shimHeaders()) {
    if (header.name == kVectorsName) writeSource(folder, header.name, header.text);
  }
  // nvcc hands its options to a shell, so the user's macros go in a file.
  std::string preamble;
  for (const auto& [name, value] : program.defines) preamble += fmt::format("#define {} {}\n", name, value);
  writeSource(folder, "warpdial-preamble.h", preamble + request.preamble);
}

std::vector<std::string> commandFor(const Nvcc& nvcc, const Program& program, int architecture,
                                    const ScratchFolder& folder) {
  std::string arch = fmt::format("-arch=compute_{}", architecture);
  if (program.flags.archSpecific && architecture >= kFirstWithOwnInstructions) arch += 'a';
  // With --keep, its own temporary files go with the folder even if it is killed.
  std::vector<std::string> command{nvcc.path.string(),
                                   "-ptx",
                                   program.hasDebugInfo ? "-G" : "-lineinfo",
                                   "-w",
                                   "--expt-relaxed-constexpr",
                                   "--extended-lambda",
                                   arch,
                                   fmt::format("-std=c++{}", program.flags.standard),
                                   "--keep",
                                   "--keep-dir",
                                   folder / ".",
                                   "-include",
                                   folder / "warpdial-preamble.h",
                                   folder / kMainFileName,
                                   "-o",
                                   folder / "out"};
  if (program.hasDebugInfo) command.insert(command.end(), {"-Xcicc", "--Xopt", "-Xcicc", std::string(kSkipAllPasses)});
  if (program.flags.fastMath) command.emplace_back("--use_fast_math");
  if (program.maxRegisters != 0) command.push_back(fmt::format("--maxrregcount={}", program.maxRegisters));
  return command;
}

/// The nvcc on the PATH may be a script that starts the real one, so it is asked where it is.
std::optional<fs::path> ownPtxasOf(const Nvcc& nvcc) {
  constexpr std::string_view kHere = "#$ _HERE_=";
  const std::string key = contentHash(nvcc.identity + "ptxas");
  std::string folder = loadCached(key).value_or(NvrtcOutput()).log;
  if (folder.empty()) {
    const ToolRun run = runTool({nvcc.path.string(), "--dryrun", "-ptx", "empty.cu"}, kNvccLimit);
    for (const std::string_view line : linesOf(run.messages)) {
      if (line.starts_with(kHere)) folder = trim(line.substr(kHere.size()));
    }
    storeCached(key, {.log = folder});
  }
  fs::path ptxas = fs::path(folder) / "ptxas";
  if (std::error_code ignored; folder.empty() || !fs::is_regular_file(ptxas, ignored)) return std::nullopt;
  return ptxas;
}

}  // namespace

Nvcc findNvcc() {
  std::vector<fs::path> candidates;
  if (const auto chosen = environmentVariable("WARPDIAL_NVCC")) {
    if (std::error_code ignored; fs::is_regular_file(*chosen, ignored)) candidates = {fs::absolute(*chosen)};
  } else {
    candidates = findTools("nvcc");
  }
  std::optional<NoNvcc> firstProblem;
  for (const fs::path& path : candidates) {
    auto outcome = examine(path);
    if (auto* nvcc = std::get_if<Nvcc>(&outcome)) return std::move(*nvcc);
    if (!firstProblem) firstProblem = std::get<NoNvcc>(outcome);
  }
  throw firstProblem.value_or(NoNvcc(NoNvcc::Cause::NotFound, std::string(kNoNvccFound)));
}

std::optional<fs::path> findPtxasFor(std::string_view ptx, int architecture) {
  constexpr size_t kHeaderBytes = 1000;
  const auto writer = cudaReleaseIn(ptx.substr(0, kHeaderBytes));
  std::vector<fs::path> all = findTools("ptxas");
  const auto isWriters = [&](const fs::path& ptxas) { return cudaReleaseOf(ptxas) == writer; };
  if (writer && std::ranges::none_of(all, isWriters)) {
    try {
      if (const auto ofNvcc = ownPtxasOf(findNvcc())) all.push_back(*ofNvcc);
    } catch (const NoNvcc&) {  // NOLINT(bugprone-empty-catch): PTX needs no nvcc.
    }
  }
  if (all.empty()) return std::nullopt;
  return std::ranges::min(all, {}, [&](const fs::path& ptxas) {
    return std::pair(!canCompileFor(cudaReleaseOf(ptxas).value_or(0), architecture), !isWriters(ptxas));
  });
}

NvrtcOutput runNvcc(const Nvcc& nvcc, const Program& program, int architecture, const NvrtcRequest& request,
                    const std::stop_token& stop) {
  if (const auto version = parseCudaVersion(nvcc.version)) requireNewEnough("nvcc", *version, architecture);
  const ScratchFolder folder;
  writeSources(folder, program, request);
  const ToolRun run = runTool(commandFor(nvcc, program, architecture, folder), kNvccLimit, stop, ProcessGroup::Own);
  if (run.timedOut) fail("nvcc did not finish {} within {:g} s", program.fileName, kNvccLimit.count());
  if (!run.succeeded) failToCompile(replaceAll(run.messages, folder / "", ""), kMainFileName, program.fileName);
  const std::string ptx = readFile(folder / "out", kMaxToolOutputBytes);
  const Program assembly{.fileName = program.fileName, .source = ptx, .maxRegisters = program.maxRegisters};
  NvrtcOutput output{.ptx = ptx};
  if (!program.hasDebugInfo) output = runPtxas(assembly, architecture, ownPtxasOf(nvcc), stop);
  output.log.insert(0, fmt::format("{}nvcc {}\n", kLogStart, nvcc.version));
  return output;
}

std::string nvccVersionIn(std::string_view ptx) {
  const auto version = cudaReleaseIn(ptx);
  return version ? formatCudaVersion(*version) : std::string();
}

std::optional<std::string> nvccNamedIn(std::string_view log) {
  if (!log.starts_with(kLogStart)) return std::nullopt;
  return std::string(log.substr(0, log.find('\n')).substr(kLogStart.size()));
}

}  // namespace warpdial
