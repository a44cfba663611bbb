#include "engine/compile/nvrtc.h"

#include <cuda.h>
#include <nvrtc.h>

#include <filesystem>
#include <memory>
#include <optional>

#include "engine/base/error.h"
#include "engine/compile/architectures.h"
#include "engine/compile/assembler_errors.h"
#include "engine/compile/debug_options.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/shim_headers.h"
#include "engine/platform/cuda_versions.h"
#include "engine/platform/sandbox.h"
#include "engine/platform/system.h"

namespace warpdial {
namespace {

namespace fs = std::filesystem;

// clang-format off
#define WARPDIAL_NVRTC_FUNCTIONS(X) \
  X(nvrtcVersion) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) X(nvrtcGetErrorString) \
  X(nvrtcCreateProgram) X(nvrtcDestroyProgram) X(nvrtcCompileProgram) X(nvrtcAddNameExpression) \
  X(nvrtcGetLoweredName) X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) X(nvrtcGetPTXSize) X(nvrtcGetPTX) \
  X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)
// clang-format on

struct Library {
#define WARPDIAL_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPDIAL_NVRTC_FUNCTIONS(WARPDIAL_DECLARE)
#undef WARPDIAL_DECLARE
  NvrtcInfo info;
};

std::pair<SharedLibrary, NvrtcInstall> openLibrary() {
  std::string reason;
  for (const NvrtcInstall& install : findNvrtcInstalls()) {
    try {
      SharedLibrary library(install.library.string());
      // NVRTC asks the loader for these by name, which a folder off the search path cannot answer.
      for (const fs::path& helper : helpersOf(install)) SharedLibrary(helper.string());
      return {library, install};
    } catch (const Error& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  fail("NVRTC, NVIDIA's compiler library, was not found ({}). Run 'warpdial doctor', which can install it", reason);
}

/// Until it is found, each use looks again: it may have been installed since.
const Library& library() {
  static const Library loaded = [] {
    const auto [file, install] = openLibrary();
    Library api;
    api.info.install = install;
#define WARPDIAL_BIND(name) file.bind(api.name, #name);
    WARPDIAL_NVRTC_FUNCTIONS(WARPDIAL_BIND)
#undef WARPDIAL_BIND
    int count = 0;
    api.nvrtcVersion(&api.info.major, &api.info.minor);
    api.nvrtcGetNumSupportedArchs(&count);
    api.info.architectures.resize(count);
    api.nvrtcGetSupportedArchs(api.info.architectures.data());
    return api;
  }();
  return loaded;
}

void check(nvrtcResult result) {
  if (result != NVRTC_SUCCESS) fail("NVRTC failed: {}", library().nvrtcGetErrorString(result));
}

enum class Report : uint8_t { Resources, ErrorsOnly };

std::vector<std::string> optionsFor(const Program& program, int architecture, Report report) {
  // A debug build is only traced, so it needs no machine code, which would take most of the time.
  std::string arch = fmt::format("-arch={}_{}", program.hasDebugInfo ? "compute" : "sm", architecture);
  if (program.flags.archSpecific && architecture >= kFirstWithOwnInstructions) arch += 'a';
  std::vector<std::string> options{arch,
                                   program.hasDebugInfo ? "-G" : "-lineinfo",
                                   fmt::format("-std=c++{}", program.flags.standard),
                                   "-default-device",
                                   "--device-int128",
                                   "-w",
                                   fmt::format("--pre-include={}", kPreludeName),
                                   "--pre-include=warpdial-preamble.h"};
  if (program.flags.fastMath) options.emplace_back("--use_fast_math");
  if (program.maxRegisters != 0) options.push_back(fmt::format("--maxrregcount={}", program.maxRegisters));
  if (report == Report::Resources && !program.hasDebugInfo) options.emplace_back("--ptxas-options=-v");
  if (program.hasDebugInfo) options.insert(options.end(), {"-Xnvvm=-Xopt", fmt::format("-Xnvvm={}", kSkipAllPasses)});
  // A hit in NVRTC's own cache comes without ptxas's report.
  const NvrtcInfo& info = library().info;
  if (std::pair(info.major, info.minor) >= std::pair(12, 9)) options.emplace_back("--no-cache");

  for (const fs::path& folder : info.install.includes) options.push_back("-I" + folder.string());
  for (const auto& [name, value] : program.defines) options.push_back(fmt::format("-D{}={}", name, value));
  return options;
}

NvrtcOutput compileOnce(const Program& program, int architecture, const NvrtcRequest& request,
                        Report report = Report::Resources) {
  const Library& api = library();
  requireNewEnough("NVRTC", cudaVersion(api.info.major, api.info.minor), architecture);
  const char* nameExpression = nullptr;
  if (!request.nameExpression.empty()) nameExpression = request.nameExpression.c_str();
  std::vector<const char*> headerTexts{request.preamble.c_str()};
  std::vector<const char*> headerNames{"warpdial-preamble.h"};
  for (const ShimHeader& header : shimHeaders()) {
    headerTexts.push_back(header.text);
    headerNames.push_back(header.name);
  }
  for (const auto& [name, text] : program.headers) {
    headerTexts.push_back(text.c_str());
    headerNames.push_back(name.c_str());
  }
  nvrtcProgram handle = nullptr;
  check(api.nvrtcCreateProgram(&handle, program.source.c_str(), std::string(kMainFileName).c_str(),
                               static_cast<int>(headerNames.size()), headerTexts.data(), headerNames.data()));
  const std::unique_ptr<nvrtcProgram, decltype(api.nvrtcDestroyProgram)> owner(&handle, api.nvrtcDestroyProgram);
  if (nameExpression != nullptr) check(api.nvrtcAddNameExpression(handle, nameExpression));

  const auto options = optionsFor(program, architecture, report);
  std::vector<const char*> pointers;
  pointers.reserve(options.size());
  for (const std::string& option : options) pointers.push_back(option.c_str());
  nvrtcResult result = NVRTC_SUCCESS;
  const auto compile = [&] {
    result = api.nvrtcCompileProgram(handle, static_cast<int>(pointers.size()), pointers.data());
  };
  if (program.isolated) {
    runReadingOnly(readableFolders(api.info.install), compile);
  } else {
    compile();
  }

  const auto fetch = [&](auto getSize, auto get, bool isText) {
    size_t size = 0;
    check(getSize(handle, &size));
    std::string contents(size, '\0');
    check(get(handle, contents.data()));
    if (isText) contents.resize(std::min(contents.find('\0'), size));
    return contents;
  };
  NvrtcOutput output;
  output.log = fetch(api.nvrtcGetProgramLogSize, api.nvrtcGetProgramLog, true);
  if (result != NVRTC_SUCCESS) {
    // Where ptxas has written its report, NVRTC drops ptxas's errors from the log.
    if (report == Report::Resources && output.log.find("ptxas info") != std::string::npos) {
      compileOnce(program, architecture, request, Report::ErrorsOnly);
    }
    if (hasAssemblerErrors(output.log))
      output.log = withSourceLines(output.log, fetch(api.nvrtcGetPTXSize, api.nvrtcGetPTX, true), kMainFileName);
    if (output.log.empty()) output.log = api.nvrtcGetErrorString(result);
    failToCompile(output.log, kMainFileName, program.fileName);
  }
  output.ptx = fetch(api.nvrtcGetPTXSize, api.nvrtcGetPTX, true);
  if (!program.hasDebugInfo) output.cubin = fetch(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN, false);
  if (nameExpression != nullptr) {
    const char* lowered = nullptr;
    check(api.nvrtcGetLoweredName(handle, nameExpression, &lowered));
    output.loweredName = lowered;
  }
  return output;
}

}  // namespace

std::string NvrtcInfo::version() const { return fmt::format("{}.{}", major, minor); }

const NvrtcInfo& nvrtcInfo() { return library().info; }

bool hasNvrtc() {
  try {
    return nvrtcInfo().major > 0;
  } catch (const Error&) {
    return false;
  }
}

source::Target targetFor(int architecture) {
  // With no NVRTC, only the catalogue opens, as the build compiled it.
  if (!hasNvrtc()) return {.architecture = architecture, .cudaVersion = CUDA_VERSION};
  return {.architecture = architecture, .cudaVersion = 1000 * nvrtcInfo().major + 10 * nvrtcInfo().minor};
}

NvrtcOutput runNvrtc(const Program& program, int architecture, const NvrtcRequest& request) {
  // NVRTC 13.0 crashes on a name expression whose template has an error, so errors are drawn out without one first.
  if (request.careful && !request.nameExpression.empty()) {
    Program instantiated = program;
    instantiated.source += fmt::format("\ntypedef decltype(&{}) WarpdialKernelType;\n", request.nameExpression);
    compileOnce(instantiated, architecture, {.preamble = request.preamble});
  }
  return compileOnce(program, architecture, request);
}

}  // namespace warpdial
