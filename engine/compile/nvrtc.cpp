#include "engine/compile/nvrtc.h"

#include <nvrtc.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <regex>

#include "engine/base/error.h"
#include "engine/base/platform.h"
#include "engine/compile/stand_ins.h"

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

/// NVRTC asks the loader for its helper library by name, which a folder off the search path cannot answer.
void preloadBuiltins(const fs::path& library) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(library.parent_path(), ignored)) {
    if (entry.path().filename().string().starts_with("libnvrtc-builtins.so.")) SharedLibrary(entry.path().string());
  }
}

SharedLibrary openLibrary() {
  std::vector<std::string> candidates{WARPDIAL_NVRTC_PATH, "libnvrtc.so.13", "libnvrtc.so.12"};
  if (const auto chosen = environmentVariable("WARPDIAL_NVRTC")) candidates = {*chosen};
  std::string reason;
  for (const std::string& candidate : candidates) {
    try {
      SharedLibrary library(candidate);
      preloadBuiltins(candidate);
      return library;
    } catch (const Error& error) {
      if (reason.empty()) reason = error.what();
    }
  }
  fail("NVRTC, NVIDIA's compiler library, was not found ({}). Run scripts/run, or set WARPDIAL_NVRTC to its path",
       reason);
}

const Library& library() {
  static const Library loaded = [] {
    const SharedLibrary file = openLibrary();
    Library api;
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
  std::vector<std::string> options{fmt::format("-arch=sm_{}{}", architecture, program.flags.archSpecific ? "a" : ""),
                                   "-lineinfo",
                                   fmt::format("-std=c++{}", program.flags.standard),
                                   "-default-device",
                                   "--device-int128",
                                   "-w",
                                   fmt::format("--pre-include={}", kPreludeName),
                                   "--pre-include=warpdial-preamble.h"};
  if (program.flags.fastMath) options.emplace_back("--use_fast_math");
  if (program.maxRegisters != 0) options.push_back(fmt::format("--maxrregcount={}", program.maxRegisters));
  if (report == Report::Resources) options.emplace_back("--ptxas-options=-v");
  // A hit in NVRTC's own cache comes without ptxas's report.
  const NvrtcInfo& info = library().info;
  if (std::pair(info.major, info.minor) >= std::pair(12, 9)) options.emplace_back("--no-cache");

  for (const auto directory : split(WARPDIAL_CUDA_INCLUDES, ':')) options.push_back(fmt::format("-I{}", directory));
  for (const auto& [name, value] : program.defines) options.push_back(fmt::format("-D{}={}", name, value));
  return options;
}

[[noreturn]] void failWithLog(const Program& program, std::string log, nvrtcResult result) {
  std::smatch match;
  if (std::regex_search(log, match, std::regex(R"(too much shared data \((0x\w+) bytes, (0x\w+) max\))"))) {
    fail("the kernel declares {} bytes of shared memory, over the limit of {} bytes of static shared memory a block",
         grouped(parseInteger(match.str(1)).value_or(0)), grouped(parseInteger(match.str(2)).value_or(0)));
  }
  for (size_t at = 0; (at = log.find(kMainFileName, at)) != std::string::npos; at += program.fileName.size()) {
    log.replace(at, kMainFileName.size(), program.fileName);
  }
  fail("{} does not compile:\n{}", program.fileName, log.empty() ? library().nvrtcGetErrorString(result) : trim(log));
}

NvrtcOutput compileOnce(const Program& program, int architecture, const NvrtcRequest& request,
                        Report report = Report::Resources) {
  const Library& api = library();
  const char* nameExpression = request.nameExpression.empty() ? nullptr : request.nameExpression.c_str();
  std::vector<const char*> headerTexts{request.preamble.c_str()};
  std::vector<const char*> headerNames{"warpdial-preamble.h"};
  for (const StandIn& header : standInHeaders()) {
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
  const nvrtcResult result = api.nvrtcCompileProgram(handle, static_cast<int>(pointers.size()), pointers.data());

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
    failWithLog(program, output.log, result);
  }
  output.ptx = fetch(api.nvrtcGetPTXSize, api.nvrtcGetPTX, true);
  output.cubin = fetch(api.nvrtcGetCUBINSize, api.nvrtcGetCUBIN, false);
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

std::vector<fs::path> toolkitRoots() {
  std::vector<fs::path> roots{
      fs::path(environmentVariable("WARPDIAL_NVRTC").value_or(WARPDIAL_NVRTC_PATH)).parent_path().parent_path()};
  for (const auto directory : split(WARPDIAL_CUDA_INCLUDES, ':')) roots.push_back(fs::path(directory).parent_path());
  std::erase_if(roots, [](const fs::path& root) { return !root.is_absolute(); });
  return roots;
}

NvrtcOutput runNvrtc(const Program& program, int architecture, const NvrtcRequest& request) {
  // NVRTC 13.0 crashes on a name expression whose template has an error, so errors are drawn out without one first.
  if (request.careful && !request.nameExpression.empty()) {
    Program instantiated = program;
    instantiated.source += fmt::format("\ntypedef decltype(&{}) WarpdialKernelType;\n", request.nameExpression);
    compileOnce(instantiated, architecture, {{}, request.preamble});
  }
  return compileOnce(program, architecture, request);
}

}  // namespace warpdial
