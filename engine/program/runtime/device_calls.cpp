// The calls that choose, describe, set up and reset the device.
#include "engine/program/runtime/allocations.h"
#include "engine/program/runtime/arrays.h"
#include "engine/program/runtime/capture.h"
#include "engine/program/runtime/device.h"
#include "engine/program/runtime/registered.h"

namespace warpdial::runtime {
namespace {

/// The program can set these and read them back. None changes what a kernel computes.
struct DeviceSettings {
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  std::map<cudaLimit, size_t> limits{{cudaLimitStackSize, 1024},
                                     {cudaLimitPrintfFifoSize, 1 << 20},
                                     {cudaLimitMallocHeapSize, 8 << 20},
                                     {cudaLimitDevRuntimeSyncDepth, 2},
                                     {cudaLimitDevRuntimePendingLaunchCount, 2048},
                                     {cudaLimitMaxL2FetchGranularity, 64},
                                     {cudaLimitPersistingL2CacheSize, 0}};
};

size_t& limitOf(cudaLimit limit) {
  auto& limits = lasting<DeviceSettings>().limits;
  require(limits.contains(limit), "there is no such limit");
  return limits[limit];
}

void setDeviceFlags(unsigned flags) {
  require((flags & ~cudaDeviceMask) == 0 && std::popcount(flags & cudaDeviceScheduleMask) <= 1,
          "the flags are not a device's, or name two ways to wait");
  lasting<DeviceSettings>().flags = flags | cudaDeviceMapHost;
}

void resetDevice() {
  deliverOutput();
  forgetFault();
  forgetRegistrations();
  forgetAllocations();
  handles<Stream>().clear();
  handles<Event>().clear();
  handles<Array>().clear();
  lasting<DeviceSettings>() = {};
  ask(protocol::Reset{});
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaGetDeviceCount(int* count) {
  return query([&] { given(count) = 1; });
}

cudaError_t cudaGetDevice(int* device) {
  return query([&] { given(device) = 0; });
}

cudaError_t cudaSetDevice(int device) {
  return query([&] { checkDevice(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp* /*wanted*/) {
  return query([&] { given(device) = 0; });
}

cudaError_t cudaSetValidDevices(int* devices, int count) {
  return query([&] { std::ranges::for_each(listOf(devices, std::max(count, 0)), checkDevice); });
}

cudaError_t cudaInitDevice(int device, unsigned deviceFlags, unsigned flags) {
  return call([&] {
    checkDevice(device);
    if ((flags & cudaInitDeviceFlagsAreValid) != 0) setDeviceFlags(deviceFlags);
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return query([&] {
    checkDevice(device);
    given(properties) = deviceProperties();
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return query([&] {
    checkDevice(device);
    given(value) = attributeOf(attribute);
  });
}

cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t* width, const cudaChannelFormatDesc* format, int device) {
  return query([&] {
    checkDevice(device);
    texelFormatOf(given(format));
    given(width) = welcome().profile.maxTextureElements;
  });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device) {
  return query([&] {
    checkDevice(device);
    require(length > 0, "the length must be more than 0");
    std::snprintf(&given(text), length, "0000:00:00.0");
  });
}

cudaError_t cudaDeviceGetByPCIBusId(int* device, const char* text) {
  return query([&] {
    if (!std::string_view(&given(text)).ends_with("00:00.0"))
      refuse(cudaErrorInvalidDevice, "no device is at that place");
    given(device) = 0;
  });
}

cudaError_t cudaDriverGetVersion(int* version) {
  return query([&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version) {
  return query([&] { given(version) = CUDART_VERSION; });
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return call([&] { setDeviceFlags(flags); });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return call([&] { given(flags) = lasting<DeviceSettings>().flags; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return call([&] {
    if (limit == cudaLimitMallocHeapSize)
      require(ask(warpdial::protocol::SetHeapBytes{.bytes = value}).status == warpdial::protocol::Status::Success,
              "the heap cannot have that size, or a kernel has used it already");
    limitOf(limit) = value;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return call([&] { given(value) = limitOf(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache preference) {
  return call([&] {
    lasting<DeviceSettings>().cache = preference;
    noteCacheHint();
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* preference) {
  return call([&] { given(preference) = lasting<DeviceSettings>().cache; });
}

/// Only Kepler could change the size of its banks.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig /*banks*/) {
  return call([] {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return call([&] { given(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaCtxResetPersistingL2Cache() {
  return call([] { noteCacheHint(); });
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccess, int device, int peer) {
  return query([&] {
    checkDevice(device);
    checkDevice(peer);
    given(canAccess) = 0;
  });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  return call([&] {
    checkDevice(peer);
    refuse(cudaErrorPeerAccessUnsupported, "a device is not its own peer");
  });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer) {
  return call([&] {
    checkDevice(peer);
    refuse(cudaErrorPeerAccessNotEnabled, "a device is not its own peer");
  });
}

cudaError_t cudaDeviceGetP2PAttribute(int* /*value*/, cudaDeviceP2PAttr /*attribute*/, int /*from*/, int /*to*/) {
  return query([] { refuse(cudaErrorInvalidDevice, "it takes two devices, and one GPU is simulated"); });
}

cudaError_t cudaDeviceSynchronize() {
  return call([] {
    refuseWhileAnyCaptures();
    waitForDevice();
  });
}

cudaError_t cudaDeviceReset() {
  return query([] { resetDevice(); });
}

/// Every launch is listed, whether or not the program has asked for it to be profiled.
WARPDIAL_EXPORT cudaError_t cudaProfilerStart() {
  return call([] {});
}

WARPDIAL_EXPORT cudaError_t cudaProfilerStop() {
  return call([] {});
}

}  // extern "C"
