// The CUDA driver API, loaded at run time, and owners for its handles.
#pragma once

#include <cuda.h>

#include <utility>

#include "engine/base/error.h"

// Versioned names are spelled out, so that the headers of CUDA 12 and 13 bind the same functions.
// clang-format off
#define WARPDIAL_CUDA_FUNCTIONS(X) \
  X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDriverGetVersion) X(cuDeviceGetCount) X(cuDeviceGet) \
  X(cuDeviceGetName) X(cuDeviceGetAttribute) X(cuDeviceTotalMem_v2) X(cuDeviceGetTexture1DLinearMaxWidth) \
  X(cuDevicePrimaryCtxRetain) X(cuDevicePrimaryCtxRelease_v2) X(cuCtxSetCurrent) X(cuMemGetInfo_v2) X(cuMemAlloc_v2) \
  X(cuMemFree_v2) X(cuMemHostAlloc) X(cuMemFreeHost) X(cuMemHostGetDevicePointer_v2) X(cuMemcpyDtoH_v2) \
  X(cuMemcpyDtoDAsync_v2) X(cuMemsetD8Async) X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
  X(cuModuleGetGlobal_v2) X(cuFuncSetAttribute) X(cuLaunchKernel) X(cuStreamCreate) X(cuStreamDestroy_v2) \
  X(cuStreamSynchronize) X(cuEventCreate) X(cuEventDestroy_v2) X(cuEventRecord) X(cuTexObjectCreate) \
  X(cuTexObjectDestroy) X(cuMemcpyHtoDAsync_v2) X(cuLaunchCooperativeKernel) \
  X(cuSurfObjectCreate) X(cuSurfObjectDestroy) \
  X(cuArray3DCreate_v2) X(cuArrayDestroy) X(cuMemcpy3DAsync_v2) X(cuMemcpyAsync) X(cuStreamWaitEvent) \
  X(cuTensorMapEncodeTiled) X(cuTensorMapEncodeIm2col) X(cuLaunchKernelEx)
// clang-format on

/// Calls a driver function, and throws with its name if it fails.
#define WARPDIAL_CUDA(name, ...) ::warpdial::cuda::check(::warpdial::cuda::driver().name(__VA_ARGS__), #name)

namespace warpdial::cuda {

struct Driver {
#define WARPDIAL_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPDIAL_CUDA_FUNCTIONS(WARPDIAL_DECLARE)
#undef WARPDIAL_DECLARE

  /// New headers rename cuEventElapsedTime to a version that drivers before 570 lack.
  CUresult (*elapsedMilliseconds)(float*, CUevent, CUevent) = nullptr;
};

/// Loads and initialises the driver on first use, and fails with the reason where it cannot.
const Driver& driver();

/// Throws a KernelFault for what a kernel did, and an Error for anything else.
void check(CUresult result, const char* call);

int attribute(CUdevice device, CUdevice_attribute which);

/// A failure to release is ignored: after a fault every call fails, and nothing can be done about it.
template <typename Handle, auto Release>
class Owned {
 public:
  Owned() = default;
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Owned& operator=(Owned&& other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ != Handle()) release_(handle_);
  }

  Handle get() const { return handle_; }
  Handle* receive() { return &handle_; }

 private:
  Handle handle_{};
  CUresult (*release_)(Handle) = driver().*Release;
};

using DeviceMemory = Owned<CUdeviceptr, &Driver::cuMemFree_v2>;
using HostMemory = Owned<void*, &Driver::cuMemFreeHost>;
using Module = Owned<CUmodule, &Driver::cuModuleUnload>;
using Stream = Owned<CUstream, &Driver::cuStreamDestroy_v2>;
using Event = Owned<CUevent, &Driver::cuEventDestroy_v2>;
using Array = Owned<CUarray, &Driver::cuArrayDestroy>;
using Texture = Owned<CUtexObject, &Driver::cuTexObjectDestroy>;
using Surface = Owned<CUsurfObject, &Driver::cuSurfObjectDestroy>;

class Context {
 public:
  explicit Context(int ordinal);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context() { release_(device_); }

  CUcontext handle() const { return context_; }
  CUdevice device() const { return device_; }
  void makeCurrent() const { WARPDIAL_CUDA(cuCtxSetCurrent, context_); }
  void makeCurrentIfPossible() const noexcept { setCurrent_(context_); }

 private:
  CUdevice device_ = 0;
  CUcontext context_ = nullptr;
  CUresult (*setCurrent_)(CUcontext) = driver().cuCtxSetCurrent;
  CUresult (*release_)(CUdevice) = driver().cuDevicePrimaryCtxRelease_v2;
};

}  // namespace warpdial::cuda
