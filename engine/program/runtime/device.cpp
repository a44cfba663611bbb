#include "engine/program/runtime/device.h"

#include <cuda_occupancy.h>

#include <climits>
#include <cmath>
#include <cstring>

namespace warpdial::runtime {
namespace {

/// These are the same on every GPU since Pascal, or say what this runtime can do. Any that is not named is 0.
std::optional<int> fixedAttribute(cudaDeviceAttr attribute) {
  switch (attribute) {
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrHostRegisterReadOnlySupported:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrMemSyncDomainCount: return 1;
    case cudaDevAttrAsyncEngineCount: return 2;
    case cudaDevAttrWarpSize:
    case cudaDevAttrTexturePitchAlignment: return 32;
    case cudaDevAttrTextureAlignment:
    case cudaDevAttrSurfaceAlignment: return 512;
    case cudaDevAttrTotalConstantMemory:
    case cudaDevAttrMaxTexture2DHeight: return 65536;
    case cudaDevAttrMaxPitch: return INT_MAX;
    case cudaDevAttrMaxTexture1DWidth:
    case cudaDevAttrMaxTexture2DWidth:
    case cudaDevAttrMaxTexture2DLinearWidth: return 131072;
    case cudaDevAttrMaxTexture2DLinearHeight: return 65000;
    case cudaDevAttrMaxTexture2DLinearPitch: return 2097120;
    case cudaDevAttrMaxTexture3DWidth:
    case cudaDevAttrMaxTexture3DHeight:
    case cudaDevAttrMaxTexture3DDepth: return 16384;
    case cudaDevAttrMaxTexture1DLayeredWidth:
    case cudaDevAttrMaxTexture2DLayeredWidth:
    case cudaDevAttrMaxTexture2DLayeredHeight:
    case cudaDevAttrMaxTexture2DGatherWidth:
    case cudaDevAttrMaxTexture2DGatherHeight:
    case cudaDevAttrMaxTextureCubemapWidth:
    case cudaDevAttrMaxTextureCubemapLayeredWidth: return 32768;
    case cudaDevAttrMaxTexture1DLayeredLayers:
    case cudaDevAttrMaxTexture2DLayeredLayers: return 2048;
    case cudaDevAttrMaxTextureCubemapLayeredLayers: return 2046;
    default: return std::nullopt;
  }
}

bool isDataCentreChip(const Profile& profile) {
  return profile.architecture >= 60 && profile.architecture % 10 == 0 && profile.architecture < 110;
}

/// A profile has only the product of the memory's clock and width, which is what programs work out from them.
int busBits(const Profile& profile) { return isDataCentreChip(profile) ? 5120 : 256; }

int blocksPerSm(const Profile& profile) {
  cudaOccDeviceProp device;
  device.computeMajor = profile.architecture / 10;
  device.computeMinor = profile.architecture % 10;
  int limit = 8;  // On Fermi, which the header does not know.
  cudaOccMaxBlocksPerMultiprocessor(&limit, &device);
  return limit;
}

std::optional<int64_t> profileAttribute(cudaDeviceAttr attribute) {
  const Profile& profile = welcome().profile;
  const bool keepsL2 = profile.architecture >= 80;
  switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return profile.architecture / 10;
    case cudaDevAttrComputeCapabilityMinor: return profile.architecture % 10;
    case cudaDevAttrMultiProcessorCount: return profile.multiprocessors;
    case cudaDevAttrMaxThreadsPerBlock: return profile.maxThreadsPerBlock;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return profile.maxThreadsPerSm;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return blocksPerSm(profile);
    case cudaDevAttrMaxBlockDimX: return profile.maxBlock.x;
    case cudaDevAttrMaxBlockDimY: return profile.maxBlock.y;
    case cudaDevAttrMaxBlockDimZ: return profile.maxBlock.z;
    case cudaDevAttrMaxGridDimX: return profile.maxGrid.x;
    case cudaDevAttrMaxGridDimY: return profile.maxGrid.y;
    case cudaDevAttrMaxGridDimZ: return profile.maxGrid.z;
    case cudaDevAttrMaxRegistersPerBlock: return profile.registersPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return profile.registersPerSm;
    case cudaDevAttrMaxSharedMemoryPerBlock: return profile.staticSharedBytesPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return profile.sharedBytesPerBlock;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return profile.sharedBytesPerSm;
    case cudaDevAttrReservedSharedMemoryPerBlock: return profile.reservedSharedBytesPerBlock;
    case cudaDevAttrMaxTexture1DLinearWidth: return profile.maxTextureElements;
    case cudaDevAttrClusterLaunch: return isHopperOrLater() ? 1 : 0;
    case cudaDevAttrL2CacheSize: return profile.l2Bytes;
    case cudaDevAttrMaxPersistingL2CacheSize: return keepsL2 ? profile.l2Bytes / 8 * 5 : 0;
    case cudaDevAttrMaxAccessPolicyWindowSize: return keepsL2 ? 128 << 20 : 0;
    case cudaDevAttrClockRate: return std::llround(welcome().megahertz * 1000);
    case cudaDevAttrGlobalMemoryBusWidth: return busBits(profile);
    case cudaDevAttrMemoryClockRate: return std::llround(profile.peakGbPerSecond * 4e6 / busBits(profile));
    case cudaDevAttrSingleToDoublePrecisionPerfRatio:
      if (isDataCentreChip(profile)) return 2;
      return profile.architecture >= 86 ? 64 : 32;
    default: return std::nullopt;
  }
}

/// Sets a field, or the elements of one, from attributes.
template <typename Field>
void setFrom(Field& field, cudaDeviceAttr attribute) {
  field = attributeOf(attribute);
}

void setFrom(int* elements, std::initializer_list<cudaDeviceAttr> attributes) {
  std::ranges::transform(attributes, elements, attributeOf);
}

}  // namespace

int attributeOf(cudaDeviceAttr attribute) {
  require(attribute > 0 && attribute < cudaDevAttrMax, "there is no such attribute");
  const int64_t value = profileAttribute(attribute).value_or(fixedAttribute(attribute).value_or(0));
  return static_cast<int>(std::min<int64_t>(value, INT_MAX));
}

cudaDeviceProp deviceProperties() {
  cudaDeviceProp p;
  std::memset(&p, 0, sizeof p);
  welcome().profile.name.copy(p.name, sizeof p.name - 1);
  p.totalGlobalMem = welcome().profile.memoryBytes;
  setFrom(p.major, cudaDevAttrComputeCapabilityMajor);
  setFrom(p.minor, cudaDevAttrComputeCapabilityMinor);
  setFrom(p.multiProcessorCount, cudaDevAttrMultiProcessorCount);
  setFrom(p.warpSize, cudaDevAttrWarpSize);
  setFrom(p.maxThreadsPerBlock, cudaDevAttrMaxThreadsPerBlock);
  setFrom(p.maxThreadsPerMultiProcessor, cudaDevAttrMaxThreadsPerMultiProcessor);
  setFrom(p.maxBlocksPerMultiProcessor, cudaDevAttrMaxBlocksPerMultiprocessor);
  setFrom(p.regsPerBlock, cudaDevAttrMaxRegistersPerBlock);
  setFrom(p.regsPerMultiprocessor, cudaDevAttrMaxRegistersPerMultiprocessor);
  setFrom(p.sharedMemPerBlock, cudaDevAttrMaxSharedMemoryPerBlock);
  setFrom(p.sharedMemPerBlockOptin, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  setFrom(p.sharedMemPerMultiprocessor, cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  setFrom(p.reservedSharedMemPerBlock, cudaDevAttrReservedSharedMemoryPerBlock);
  setFrom(p.totalConstMem, cudaDevAttrTotalConstantMemory);
  setFrom(p.memPitch, cudaDevAttrMaxPitch);
  setFrom(p.memoryBusWidth, cudaDevAttrGlobalMemoryBusWidth);
  setFrom(p.l2CacheSize, cudaDevAttrL2CacheSize);
  setFrom(p.persistingL2CacheMaxSize, cudaDevAttrMaxPersistingL2CacheSize);
  setFrom(p.accessPolicyMaxWindowSize, cudaDevAttrMaxAccessPolicyWindowSize);
  setFrom(p.textureAlignment, cudaDevAttrTextureAlignment);
  setFrom(p.texturePitchAlignment, cudaDevAttrTexturePitchAlignment);
  setFrom(p.surfaceAlignment, cudaDevAttrSurfaceAlignment);
  setFrom(p.maxTexture1D, cudaDevAttrMaxTexture1DWidth);
  setFrom(p.maxTextureCubemap, cudaDevAttrMaxTextureCubemapWidth);
  setFrom(p.canMapHostMemory, cudaDevAttrCanMapHostMemory);
  setFrom(p.concurrentKernels, cudaDevAttrConcurrentKernels);
  setFrom(p.asyncEngineCount, cudaDevAttrAsyncEngineCount);
  setFrom(p.unifiedAddressing, cudaDevAttrUnifiedAddressing);
  setFrom(p.streamPrioritiesSupported, cudaDevAttrStreamPrioritiesSupported);
  setFrom(p.globalL1CacheSupported, cudaDevAttrGlobalL1CacheSupported);
  setFrom(p.localL1CacheSupported, cudaDevAttrLocalL1CacheSupported);
  setFrom(p.managedMemory, cudaDevAttrManagedMemory);
  setFrom(p.concurrentManagedAccess, cudaDevAttrConcurrentManagedAccess);
  setFrom(p.computePreemptionSupported, cudaDevAttrComputePreemptionSupported);
  setFrom(p.cooperativeLaunch, cudaDevAttrCooperativeLaunch);
  setFrom(p.hostRegisterSupported, cudaDevAttrHostRegisterSupported);
  setFrom(p.hostRegisterReadOnlySupported, cudaDevAttrHostRegisterReadOnlySupported);
  setFrom(p.clusterLaunch, cudaDevAttrClusterLaunch);
  setFrom(p.memoryPoolsSupported, cudaDevAttrMemoryPoolsSupported);
  setFrom(p.maxThreadsDim, {cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ});
  setFrom(p.maxGridSize, {cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ});
  setFrom(p.maxTexture2D, {cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight});
  setFrom(p.maxTexture2DLinear, {cudaDevAttrMaxTexture2DLinearWidth, cudaDevAttrMaxTexture2DLinearHeight,
                                 cudaDevAttrMaxTexture2DLinearPitch});
  setFrom(p.maxTexture2DGather, {cudaDevAttrMaxTexture2DGatherWidth, cudaDevAttrMaxTexture2DGatherHeight});
  setFrom(p.maxTexture3D, {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth});
  setFrom(p.maxTexture1DLayered, {cudaDevAttrMaxTexture1DLayeredWidth, cudaDevAttrMaxTexture1DLayeredLayers});
  setFrom(p.maxTexture2DLayered, {cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
                                  cudaDevAttrMaxTexture2DLayeredLayers});
  setFrom(p.maxTextureCubemapLayered,
          {cudaDevAttrMaxTextureCubemapLayeredWidth, cudaDevAttrMaxTextureCubemapLayeredLayers});
#if CUDART_VERSION < 13000
  setFrom(p.clockRate, cudaDevAttrClockRate);
  setFrom(p.memoryClockRate, cudaDevAttrMemoryClockRate);
  setFrom(p.deviceOverlap, cudaDevAttrGpuOverlap);
  setFrom(p.maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth);
  setFrom(p.singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio);
#endif
  return p;
}

}  // namespace warpdial::runtime
