#include "engine/code/build_errors.h"

#include <map>

#include "engine/base/text.h"
#include "engine/compile/diagnostics.h"
#include "engine/compile/tools.h"
#include "engine/platform/cuda_folders.h"
#include "engine/platform/files.h"

namespace warpdial {
namespace {

/// `files`, `calls` and `headers` are lists of the ways in which such a name starts.
struct Library {
  std::string_view title{};
  std::string_view files{};
  std::string_view calls{};  ///< A capital letter or a digit comes next.
  std::string_view headers{};
  std::string_view declaredIn{};  ///< For a library whose calls start as a user's own functions may.
};

constexpr std::string_view kDeviceLaunches = "dynamic parallelism";

// The first that fits is taken.
constexpr std::array<Library, 16> kLibraries{{
    {.title = kDeviceLaunches, .calls = "__cudaCDP cudaCDP cudaGetParameter"},
    {.title = "cuBLAS", .files = "cublas nvblas", .calls = "cublas cublasLt", .headers = "cublas"},
    {.title = "cuRAND's host API", .files = "curand", .calls = "curand"},
    {.title = "cuFFT", .files = "cufft", .calls = "cufft", .headers = "cufft"},
    {.title = "cuSPARSE", .files = "cusparse", .calls = "cusparse", .headers = "cusparse"},
    {.title = "cuSOLVER", .files = "cusolver", .calls = "cusolver", .headers = "cusolver"},
    {.title = "cuDNN", .files = "cudnn", .calls = "cudnn", .headers = "cudnn"},
    {.title = "NCCL", .files = "nccl", .calls = "nccl", .headers = "nccl"},
    {.title = "NPP", .files = "npp", .calls = "npp nppi npps", .headers = "npp"},
    {.title = "nvJPEG", .files = "nvjpeg", .calls = "nvjpeg", .headers = "nvjpeg"},
    {.title = "NVRTC", .files = "nvrtc nvJitLink", .calls = "nvrtc __nvJitLink"},
    {.title = "NVML", .files = "nvidia-ml", .calls = "nvml", .headers = "nvml.h"},
    {.title = "CUPTI", .files = "cupti", .calls = "cupti"},
    {.title = "OpenGL",
     .files = "GL EGL OpenGL glut glfw",
     .calls = "gl glu glut glew __glew glfw egl cudaGL cudaGraphics",
     .headers = "GL/ GLFW/ GLES EGL/"},
    {.title = "these calls of the CUDA runtime",
     .files = "culibos nvToolsExt",
     .calls = "cuda",
     .declaredIn = "cuda_runtime_api.h"},
    {.title = "these calls of the driver API", .files = "cuda", .calls = "cu", .declaredIn = "cuda.h"},
}};

/// What old programs use, and what they can use now.
constexpr std::array<std::pair<std::string_view, std::string_view>, 18> kRemoved{{
    {"cudaThreadSynchronize", "cudaDeviceSynchronize"},
    {"cudaThreadExit", "cudaDeviceReset"},
    {"cudaThreadSetLimit", "cudaDeviceSetLimit"},
    {"cudaThreadGetLimit", "cudaDeviceGetLimit"},
    {"cudaThreadSetCacheConfig", "cudaDeviceSetCacheConfig"},
    {"cudaThreadGetCacheConfig", "cudaDeviceGetCacheConfig"},
    {"clockRate", "cudaDeviceGetAttribute with cudaDevAttrClockRate"},
    {"memoryClockRate", "cudaDeviceGetAttribute with cudaDevAttrMemoryClockRate"},
    {"computeMode", "cudaDeviceGetAttribute with cudaDevAttrComputeMode"},
    {"kernelExecTimeoutEnabled", "cudaDeviceGetAttribute with cudaDevAttrKernelExecTimeout"},
    {"singleToDoublePrecisionPerfRatio", "cudaDeviceGetAttribute with cudaDevAttrSingleToDoublePrecisionPerfRatio"},
    {"deviceOverlap", "asyncEngineCount"},
    {"maxTexture1DLinear", "cudaDeviceGetTexture1DLinearMaxWidth"},
    {"cudaBindTexture", "a cudaTextureObject_t"},
    {"cudaBindTexture2D", "a cudaTextureObject_t"},
    {"cudaBindTextureToArray", "a cudaTextureObject_t"},
    {"cudaUnbindTexture", "cudaDestroyTextureObject"},
    {"nvToolsExt.h", "nvtx3/nvToolsExt.h"},
}};

bool startsWithAny(std::string_view name, std::string_view starts) {
  return !starts.empty() &&
         std::ranges::any_of(split(starts, ' '), [&](std::string_view start) { return name.starts_with(start); });
}

/// True also where that header cannot be found.
bool mayDeclare(std::string_view header, std::string_view symbol) {
  for (const NvrtcInstall& install : findNvrtcInstalls()) {
    for (const std::filesystem::path& folder : install.includes) {
      if (std::error_code ignored; !std::filesystem::is_regular_file(folder / header, ignored)) continue;
      return readFile(folder / header, kMaxToolOutputBytes).find(symbol.substr(0, symbol.find('_'))) !=
             std::string::npos;
    }
  }
  return true;
}

/// A function of C++, whose name has its parameters, is the program's own.
bool isCallOf(std::string_view symbol, const Library& library) {
  if (symbol.find('(') != std::string_view::npos) return false;
  return std::ranges::any_of(split(library.calls, ' '), [&](std::string_view start) {
    if (!symbol.starts_with(start) || symbol == start) return false;
    const char next = symbol[start.size()];
    if ((next < 'A' || next > 'Z') && (next < '0' || next > '9')) return false;
    return library.declaredIn.empty() || mayDeclare(library.declaredIn, symbol);
  });
}

[[noreturn]] void failToSimulate(const std::string& program, const std::string& what) {
  std::string_view advice;
  if (what.find("cuBLAS") != std::string::npos)
    advice =
        " If cuBLAS only checks or times the program's own kernels, take its calls out, or put a loop on the CPU in "
        "their place.";
  fail("{} needs what Warpdial cannot simulate: {}. It can run only on a real GPU.{}", program, what, advice);
}

void refuseLackedCode(const std::string& path, const Diagnostic& error) {
  if (error.mentions("kernel launch from __device__")) failToSimulate(path, std::string(kDeviceLaunches));
  if (error.kind != Diagnostic::Kind::MissingHeader) return;
  for (const Library& library : kLibraries) {
    if (startsWithAny(error.name, library.headers))
      failToSimulate(path, fmt::format("{} ({})", library.title, error.name));
  }
}

std::string adviceOn(const Diagnostic& error) {
  for (const auto& [old, now] : kRemoved) {
    if (error.name == old || error.mentions(fmt::format("has no member \"{}\"", old)) ||
        error.mentions(fmt::format("'{}'", old)))
      return fmt::format("CUDA has removed {}: use {}.", old, now);
  }
  if (error.mentions("texture is not a template") || error.mentions("surface is not a template"))
    return "CUDA 12 removed texture and surface references: use a cudaTextureObject_t or a cudaSurfaceObject_t.";
  if (std::ranges::count(split("__shfl __shfl_up __shfl_down __shfl_xor __ballot __any __all", ' '), error.name) > 0)
    return fmt::format("Today's GPUs have no {0}: use {0}_sync.", error.name);
  if (error.kind == Diagnostic::Kind::MissingHeader) return fmt::format("Name the folder of {} with -I.", error.name);
  return {};
}

}  // namespace

bool isGpuLibrary(std::string_view name) {
  // The project's own library may have a name such as "cudautils" or "nppwrap".
  constexpr std::string_view kEndings = ",rt,devrt,Lt,w,Mg,U,X,EW,ESv2,3,c,s,ial,icc,idei,if,ig,im,ist,isu,itc";
  if (name.starts_with(":lib")) name = name.substr(4, name.find('.') - 4);
  name = name.substr(0, name.find("_static"));
  return std::ranges::any_of(kLibraries, [&](const Library& library) {
    return std::ranges::any_of(split(library.files, ' '), [&](std::string_view start) {
      return !start.empty() && name.starts_with(start) &&
             std::ranges::count(split(kEndings, ','), name.substr(start.size())) > 0;
    });
  });
}

void refuseLackedCalls(const std::string& program, const std::vector<std::string>& symbols) {
  constexpr size_t kMostNamed = 6;
  std::map<std::string_view, std::vector<std::string>> byLibrary;
  for (const std::string& symbol : symbols) {
    const auto* library = std::ranges::find_if(kLibraries, [&](const Library& one) { return isCallOf(symbol, one); });
    if (library == kLibraries.end()) continue;
    byLibrary[library->title].push_back(symbol.substr(0, symbol.rfind("_v2")));
  }
  std::vector<std::string> parts;
  parts.reserve(byLibrary.size());
  for (auto& [title, calls] : byLibrary) {
    if (calls.size() > kMostNamed + 1) {
      const size_t more = calls.size() - kMostNamed;
      calls.resize(kMostNamed);
      calls.push_back(fmt::format("and {} more", more));
    }
    parts.push_back(fmt::format("{} ({})", title, join(calls, ", ")));
  }
  if (!parts.empty()) failToSimulate(program, join(parts, "; "));
}

void failToCompileFile(const std::string& path, const std::string& log, bool simulated) {
  std::vector<Diagnostic> errors = parseDiagnostics(log);
  std::vector<std::string> lines{fmt::format("{} does not compile:", path), std::string(trim(log))};
  for (const Diagnostic& error : errors) {
    if (simulated) refuseLackedCode(path, error);
    std::string advice = adviceOn(error);
    if (!advice.empty() && std::ranges::count(lines, advice) == 0) lines.push_back(std::move(advice));
  }
  throw CompileError(join(lines, "\n"), std::move(errors));
}

void failToLink(const std::string& program, const std::string& log, bool simulated) {
  const std::vector<std::string> symbols = undefinedSymbolsIn(log);
  if (std::ranges::count(symbols, "main") > 0)
    fail("{} has no main function, so there is no program to run. `warpdial trace` examines a kernel without one.",
         program);
  if (simulated) refuseLackedCalls(program, symbols);
  if (symbols.empty()) fail("{} does not link:\n{}", program, trim(log));
  std::string_view advice = "Name all of the program's source files and libraries.";
  if (symbols.front().starts_with("__cudaRegisterLinkedBinary")) advice = "Its device code needs a -dlink step.";
  if (symbols.front().starts_with("omp_")) advice = "It uses OpenMP: add -Xcompiler=-fopenmp.";
  fail("{} does not link:\n{}\n{}", program, trim(log), advice);
}

}  // namespace warpdial
