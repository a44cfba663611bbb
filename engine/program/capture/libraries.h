// The driver and CUPTI, as the watched program has them loaded.
#pragma once

#include <cuda.h>
#include <cupti.h>

#include "engine/program/gpu_protocol.h"

// clang-format off
#define WARPDIAL_DRIVER_FUNCTIONS(X) \
  X(cuGetErrorString) X(cuStreamIsCapturing) X(cuThreadExchangeStreamCaptureMode) X(cuStreamCreate) \
  X(cuStreamDestroy_v2) X(cuStreamSynchronize) X(cuEventCreate) X(cuEventRecord) X(cuEventQuery) X(cuEventDestroy_v2) \
  X(cuCtxGetCurrent) X(cuMemGetAddressRange_v2) X(cuPointerGetAttribute) X(cuMemcpyAsync) X(cuMemcpy3DAsync_v2) \
  X(cuFuncGetModule) X(cuKernelGetFunction) X(cuModuleGetGlobal_v2) X(cuGraphGetNodes) X(cuGraphNodeGetType) \
  X(cuGraphChildGraphNodeGetGraph) X(cuTexObjectGetResourceDesc) X(cuTexObjectGetTextureDesc) \
  X(cuArray3DGetDescriptor_v2) X(cuSurfObjectGetResourceDesc) X(cuFuncGetAttribute)
#define WARPDIAL_CUPTI_FUNCTIONS(X) \
  X(cuptiGetResultString) X(cuptiSubscribe) X(cuptiEnableDomain) X(cuptiGetTimestamp) X(cuptiGetStreamIdEx) \
  X(cuptiActivityRegisterCallbacks) X(cuptiActivityEnable) X(cuptiActivityGetNextRecord) X(cuptiActivityFlushAll)
// clang-format on

namespace warpdial::injection {

struct Libraries {
#define WARPDIAL_DECLARE(name) decltype(&::name) name = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPDIAL_DRIVER_FUNCTIONS(WARPDIAL_DECLARE)
  WARPDIAL_CUPTI_FUNCTIONS(WARPDIAL_DECLARE)
#undef WARPDIAL_DECLARE

  // Null before driver 550 and 555. Older headers lack them too.
  CUresult (*parameterInfo)(CUfunction, size_t index, size_t* offset, size_t* bytes) = nullptr;
  CUresult (*libraryOfKernel)(CUlibrary*, CUkernel) = nullptr;
};

/// Throws a std::runtime_error with the reason.
void loadLibraries(const std::string& cupti);
const Libraries& api();

/// Throws a std::runtime_error that names the call.
void checkCupti(CUptiResult result, const char* call);
CudaError describeError(int code);
uint64_t nanosecondsNow();

}  // namespace warpdial::injection
