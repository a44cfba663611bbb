#include "engine/program/capture/libraries.h"

#include <dlfcn.h>

#include <stdexcept>

namespace warpdial::injection {
namespace {

Libraries loadedLibraries;

void* openLibrary(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

/// Two copies of CUPTI cannot work in one process, so one that came with the program, as PyTorch's does, is used. The
/// parts of its records that are read here are the same in both versions.
void* openCupti(const std::string& fallback) {
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
    if (void* library = dlopen(name, RTLD_NOW | RTLD_NOLOAD)) return library;
  }
  return openLibrary(fallback);
}

template <typename Function>
bool bindFunction(void* library, Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(library, name));
  return function != nullptr;
}

}  // namespace

void loadLibraries(const std::string& cupti) {
  void* library = openLibrary("libcuda.so.1");
  bindFunction(library, loadedLibraries.parameterInfo, "cuFuncGetParamInfo");
  bindFunction(library, loadedLibraries.libraryOfKernel, "cuKernelGetLibrary");
#define WARPDIAL_BIND(name) \
  if (!bindFunction(library, loadedLibraries.name, #name)) throw std::runtime_error(dlerror());
  WARPDIAL_DRIVER_FUNCTIONS(WARPDIAL_BIND)
  library = openCupti(cupti);
  WARPDIAL_CUPTI_FUNCTIONS(WARPDIAL_BIND)
#undef WARPDIAL_BIND
}

const Libraries& api() { return loadedLibraries; }

void checkCupti(CUptiResult result, const char* call) {
  if (result == CUPTI_SUCCESS) return;
  const char* text = "an unknown error";
  api().cuptiGetResultString(result, &text);
  throw std::runtime_error(std::string(call) + " gave " + text);
}

CudaError describeError(int code) {
  const char* text = nullptr;
  api().cuGetErrorString(static_cast<CUresult>(code), &text);
  if (text == nullptr) return {.code = code, .text = "error " + std::to_string(code)};
  return {.code = code, .text = text};
}

uint64_t nanosecondsNow() {
  uint64_t now = 0;
  api().cuptiGetTimestamp(&now);
  return now;
}

}  // namespace warpdial::injection
