// The everyday calls of the driver API, for the device, contexts and memory. All contexts are the runtime's one.
#include <atomic>

#include "engine/program/runtime/copy_shapes.h"
#include "engine/program/runtime/device.h"
#include "engine/program/runtime/driver.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

namespace warpdial::runtime {
namespace {

/// A handle is only a number. The first is that of the primary context.
CUcontext contextNumbered(uint64_t number) { return reinterpret_cast<CUcontext>(pointerTo((number + 1) << 4)); }

/// The last is current. The runtime would make the primary context so at its first call.
std::vector<CUcontext>& contextStack() {
  thread_local std::vector<CUcontext> stack{contextNumbered(0)};
  return stack;
}

void checkContext(CUcontext context) {
  if (context == nullptr) refuse(static_cast<cudaError_t>(CUDA_ERROR_INVALID_CONTEXT), "there is no context");
}

CUcontext currentContext() { return contextStack().empty() ? nullptr : contextStack().back(); }

CUcontext createContext(CUdevice device) {
  static std::atomic<uint64_t> count = 0;
  checkDevice(device);
  return contextStack().emplace_back(contextNumbered(++count));
}

cudaError_t fillElements(CUdeviceptr address, unsigned value, unsigned elementBytes, size_t count) {
  return call([&] {
    if (count == 0) return;
    submit(nullptr,
           elementFill(
               {.dst = pointerTo(address), .value = value, .elementSize = elementBytes, .width = count, .height = 1}));
  });
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

CUresult cuInit(unsigned flags) {
  return driverCall([&] { require(flags == 0, "the flags must be 0"); });
}

CUresult cuDriverGetVersion(int* version) {
  return throughRuntime([&] { return cudaDriverGetVersion(version); });
}

CUresult cuDeviceGetCount(int* count) {
  return throughRuntime([&] { return cudaGetDeviceCount(count); });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return driverCall([&] {
    checkDevice(ordinal);
    given(device) = ordinal;
  });
}

CUresult cuDeviceGetName(char* name, int length, CUdevice device) {
  return driverCall([&] {
    checkDevice(device);
    require(length > 0, "the length must be more than 0");
    std::snprintf(&given(name), length, "%s", welcome().profile.name.c_str());
  });
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice device) {
  return driverCall([&] {
    checkDevice(device);
    given(bytes) = welcome().profile.memoryBytes;
  });
}

/// The runtime's attributes have the same numbers, with gaps for the driver's own.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  if (attribute == CU_DEVICE_ATTRIBUTE_TENSOR_MAP_ACCESS_SUPPORTED) attribute = CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH;
  return throughRuntime([&] { return cudaDeviceGetAttribute(value, static_cast<cudaDeviceAttr>(attribute), device); });
}

CUresult cuDeviceComputeCapability(int* major, int* minor, CUdevice device) {
  return driverCall([&] {
    checkDevice(device);
    given(major) = attributeOf(cudaDevAttrComputeCapabilityMajor);
    given(minor) = attributeOf(cudaDevAttrComputeCapabilityMinor);
  });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return driverCall([&] {
    checkDevice(device);
    given(context) = contextNumbered(0);
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return driverCall([&] { checkDevice(device); });
}

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext* context, CUctxCreateParams* /*parameters*/, unsigned /*flags*/, CUdevice device) {
#else
CUresult cuCtxCreate(CUcontext* context, unsigned /*flags*/, CUdevice device) {
#endif
  return driverCall([&] { given(context) = createContext(device); });
}

CUresult cuCtxDestroy(CUcontext context) {
  return driverCall([&] {
    require(context != nullptr, "the context is null");
    if (context == currentContext()) contextStack().pop_back();
  });
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  return driverCall([&] { given(context) = currentContext(); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return driverCall([&] {
    if (!contextStack().empty()) contextStack().pop_back();
    if (context != nullptr) contextStack().push_back(context);
  });
}

CUresult cuCtxPushCurrent(CUcontext context) {
  return driverCall([&] {
    require(context != nullptr, "the context is null");
    contextStack().push_back(context);
  });
}

CUresult cuCtxPopCurrent(CUcontext* context) {
  return driverCall([&] {
    checkContext(currentContext());
    setIfGiven(context, currentContext());
    contextStack().pop_back();
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return throughRuntime([&] { return cudaGetDevice(device); });
}

CUresult cuCtxSynchronize() { return throughRuntime(cudaDeviceSynchronize); }

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return throughRuntime([&] { return cudaStreamCreateWithFlags(stream, flags); });
}

CUresult cuStreamSynchronize(CUstream stream) {
  return throughRuntime([&] { return cudaStreamSynchronize(stream); });
}

CUresult cuStreamDestroy(CUstream stream) {
  return throughRuntime([&] { return cudaStreamDestroy(stream); });
}

CUresult cuMemGetInfo(size_t* freeBytes, size_t* totalBytes) {
  return throughRuntime([&] { return cudaMemGetInfo(freeBytes, totalBytes); });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  if (bytes == 0) return driverCall([] { refuse(cudaErrorInvalidValue, "it asks for no bytes"); });
  return throughRuntime([&] { return cudaMalloc(reinterpret_cast<void**>(address), bytes); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return throughRuntime([&] { return cudaFree(pointerTo(address)); });
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return throughRuntime([&] { return cudaMemcpy(pointerTo(to), from, bytes, cudaMemcpyHostToDevice); });
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return throughRuntime([&] { return cudaMemcpy(to, pointerTo(from), bytes, cudaMemcpyDeviceToHost); });
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return throughRuntime([&] { return cudaMemcpy(pointerTo(to), pointerTo(from), bytes, cudaMemcpyDeviceToDevice); });
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t count) {
  return throughRuntime([&] { return fillElements(address, value, sizeof value, count); });
}

CUresult cuMemsetD16(CUdeviceptr address, unsigned short value, size_t count) {
  return throughRuntime([&] { return fillElements(address, value, sizeof value, count); });
}

CUresult cuMemsetD32(CUdeviceptr address, unsigned value, size_t count) {
  return throughRuntime([&] { return fillElements(address, value, sizeof value, count); });
}
