#include "engine/program/capture/loaded_code.h"

#include <elf.h>

#include <cstring>
#include <filesystem>

#include "engine/program/capture/process_map.h"

namespace warpdial::injection {
namespace {

constexpr uint64_t kMostImageBytes = 16 << 20;

/// The first word of what nvcc registers for a file, as in the toolkit's fatbinary_section.h.
constexpr uint32_t kWrapperMagic = 0x466243B1;

struct LoadedModule {
  const void* wrapper = nullptr;
  std::string file{};
  std::string image{};
};

struct LoadedCode {
  std::mutex mutex;
  std::map<const void*, LoadedModule> modules;  ///< By CUmodule or CUlibrary.
  std::map<const void*, CUlibrary> libraries;   ///< By the CUmodule that was taken from it.
};

LoadedCode& loadedCode() {
  static auto* const code = new LoadedCode;
  return *code;
}

/// The driver is given no size, so it is found as the driver finds it. Empty for anything but a cubin or PTX.
std::string_view imageAt(const char* image) {
  if (std::strncmp(image, ELFMAG, SELFMAG) != 0) {
    const std::string_view text = image;
    return text.find(".entry") == std::string_view::npos ? std::string_view() : text;
  }
  Elf64_Ehdr header;
  std::memcpy(&header, image, sizeof header);
  return {image, std::max(header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize,
                          header.e_phoff + uint64_t{header.e_phnum} * header.e_phentsize)};
}

void addImage(const void* handle, const void* image) {
  LoadedModule module;
  if (std::memcmp(image, &kWrapperMagic, sizeof kWrapperMagic) == 0) {
    module.wrapper = image;
  } else if (const std::string_view bytes = imageAt(static_cast<const char*>(image)); bytes.size() <= kMostImageBytes) {
    module.image = bytes;
  }
  const std::scoped_lock lock(loadedCode().mutex);
  loadedCode().modules[handle] = std::move(module);
}

void addFile(const void* handle, const char* path) {
  std::error_code ignored;
  const std::scoped_lock lock(loadedCode().mutex);
  loadedCode().modules[handle] = {.file = std::filesystem::absolute(path, ignored)};
}

void addLibraryOf(CUmodule module, CUlibrary library) {
  const std::scoped_lock lock(loadedCode().mutex);
  loadedCode().modules.erase(module);
  loadedCode().libraries[module] = library;
}

void addFunctionOf(CUkernel kernel, CUfunction function) {
  CUlibrary library = nullptr;
  CUmodule module = nullptr;
  if (api().libraryOfKernel != nullptr && api().libraryOfKernel(&library, kernel) == CUDA_SUCCESS &&
      api().cuFuncGetModule(&module, function) == CUDA_SUCCESS)
    addLibraryOf(module, library);
}

void forgetModule(const void* handle) {
  const std::scoped_lock lock(loadedCode().mutex);
  loadedCode().modules.erase(handle);
  loadedCode().libraries.erase(handle);
}

std::string tritonCache() {
  if (const char* folder = std::getenv("TRITON_CACHE_DIR")) return folder;
  for (const char* variable : {"TRITON_HOME", "HOME"}) {
    if (const char* home = std::getenv(variable)) return std::string(home) + "/.triton/cache";
  }
  return {};
}

template <typename Parameters>
const Parameters& as(const void* parameters) {
  return *static_cast<const Parameters*>(parameters);
}

}  // namespace

bool followCode(CUpti_CallbackId call, const void* parameters) {
  switch (call) {
    // These three begin with the same two parameters.
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoadData:
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoadDataEx:
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoadFatBinary:
      addImage(*as<cuModuleLoadData_params>(parameters).module, as<cuModuleLoadData_params>(parameters).image);
      return false;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData:
      addImage(*as<cuLibraryLoadData_params>(parameters).library, as<cuLibraryLoadData_params>(parameters).code);
      return false;
    case CUPTI_DRIVER_TRACE_CBID_cuModuleLoad:
      addFile(*as<cuModuleLoad_params>(parameters).module, as<cuModuleLoad_params>(parameters).fname);
      return false;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadFromFile: {
      const auto& load = as<cuLibraryLoadFromFile_params>(parameters);
      addFile(*load.library, load.fileName);
      return false;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetModule:
      addLibraryOf(*as<cuLibraryGetModule_params>(parameters).pMod, as<cuLibraryGetModule_params>(parameters).library);
      return false;
    case CUPTI_DRIVER_TRACE_CBID_cuKernelGetFunction: {
      const auto& get = as<cuKernelGetFunction_params>(parameters);
      addFunctionOf(get.kernel, *get.pFunc);
      return false;
    }
    case CUPTI_DRIVER_TRACE_CBID_cuModuleUnload: forgetModule(as<cuModuleUnload_params>(parameters).hmod); return true;
    case CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload:
      forgetModule(as<cuLibraryUnload_params>(parameters).library);
      return true;
    case CUPTI_DRIVER_TRACE_CBID_cuCtxDestroy_v2:
    case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset:
    case CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxReset_v2: return true;
    default: return false;
  }
}

CUfunction functionOf(CUfunction launched) {
  CUmodule module = nullptr;
  if (api().cuFuncGetModule(&module, launched) == CUDA_SUCCESS) return launched;
  CUfunction function = nullptr;
  auto* const kernel = reinterpret_cast<CUkernel>(launched);
  if (api().cuKernelGetFunction(&function, kernel) == CUDA_SUCCESS) addFunctionOf(kernel, function);
  return function;
}

CodeOrigin originOf(CUfunction launched) {
  CUmodule handle = nullptr;
  api().cuFuncGetModule(&handle, functionOf(launched));
  LoadedCode& code = loadedCode();
  const std::scoped_lock lock(code.mutex);
  auto found = code.modules.find(handle);
  if (found == code.modules.end() && code.libraries.contains(handle)) found = code.modules.find(code.libraries[handle]);
  if (found == code.modules.end()) return {};
  const LoadedModule& module = found->second;
  const StackFrame place = placeOf(module.wrapper);
  return {.object = place.object,
          .wrapperOffset = place.offset,
          .file = module.file,
          .image = module.image,
          .tritonCache = tritonCache()};
}

}  // namespace warpdial::injection
