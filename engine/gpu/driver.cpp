#include "engine/gpu/driver.h"

#include "engine/platform/cuda_folders.h"
#include "engine/platform/system.h"

namespace warpdial::cuda {
namespace {

std::string describe(const Driver& api, CUresult result) {
  const char* name = nullptr;
  const char* text = nullptr;
  api.cuGetErrorName(result, &name);
  api.cuGetErrorString(result, &text);
  if (name == nullptr || text == nullptr) return fmt::format("CUDA error {}", static_cast<int>(result));
  return fmt::format("{} ({})", text, name);
}

SharedLibrary openLibrary() {
  try {
    return SharedLibrary(kDriverLibrary);
  } catch (const Error& error) {
    fail("no NVIDIA driver was found ({})", error.what());
  }
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = [] {
    const SharedLibrary file = openLibrary();
    Driver api;
#define WARPDIAL_BIND(name) file.bind(api.name, #name);
    WARPDIAL_CUDA_FUNCTIONS(WARPDIAL_BIND)
#undef WARPDIAL_BIND
    file.bind(api.elapsedMilliseconds, "cuEventElapsedTime");
    if (const CUresult result = api.cuInit(0); result != CUDA_SUCCESS) {
      fail("the NVIDIA driver does not start: {}", describe(api, result));
    }
    return api;
  }();
  return loaded;
}

void check(CUresult result, const char* call) {
  switch (result) {
    case CUDA_SUCCESS: return;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
    case CUDA_ERROR_HARDWARE_STACK_ERROR:
    case CUDA_ERROR_INVALID_PC:
    case CUDA_ERROR_ASSERT:
    case CUDA_ERROR_LAUNCH_FAILED:
    case CUDA_ERROR_LAUNCH_TIMEOUT: throw KernelFault(fmt::format("the kernel failed: {}", describe(driver(), result)));
    default: fail("{} failed: {}", call, describe(driver(), result));
  }
}

int attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  WARPDIAL_CUDA(cuDeviceGetAttribute, &value, which, device);
  return value;
}

Context::Context(int ordinal) {
  WARPDIAL_CUDA(cuDeviceGet, &device_, ordinal);
  WARPDIAL_CUDA(cuDevicePrimaryCtxRetain, &context_, device_);
  makeCurrent();
}

}  // namespace warpdial::cuda
