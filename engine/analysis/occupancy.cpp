#include "engine/analysis/occupancy.h"

#include <cuda_occupancy.h>

#include "engine/base/error.h"

namespace warpdial {

namespace {

/// NVIDIA's header refuses Fermi, which gives out registers by 64 a warp, warps in pairs and shared memory by 128
/// bytes. Its compiler would have spilled above 63 registers a thread.
Occupancy onFermi(const Profile& profile, const KernelResources& resources, const Launch& launch) {
  constexpr uint64_t kMostBlocks = 8;
  const uint64_t warps = launch.warpsPerBlock();
  const uint64_t registers = roundUp(uint64_t{kWarpSize} * std::clamp<int>(resources.registers, 1, 63), 64);
  const uint64_t shared = roundUp(resources.staticSharedBytes + launch.sharedBytes, 128);
  const std::array<uint64_t, 4> limits{profile.maxThreadsPerSm / kWarpSize / warps,
                                       profile.registersPerSm / registers / 2 * 2 / warps,
                                       profile.sharedBytesPerSm / std::max<uint64_t>(shared, 1), kMostBlocks};
  const auto* const least = std::ranges::min_element(limits);
  Occupancy occupancy;
  occupancy.blocksPerSm = static_cast<int>(*least);
  occupancy.warpsPerSm = static_cast<int>(*least * warps);
  occupancy.fraction = static_cast<double>(occupancy.warpsPerSm) * kWarpSize / profile.maxThreadsPerSm;
  occupancy.limitedBy = static_cast<Limiter>(least - limits.begin());
  return occupancy;
}

}  // namespace

Occupancy computeOccupancy(const Profile& profile, const KernelResources& resources, const Launch& launch) {
  if (profile.architecture < 30) return onFermi(profile, resources, launch);
  cudaOccDeviceProp device;
  device.computeMajor = profile.architecture / 10;
  device.computeMinor = profile.architecture % 10;
  device.maxThreadsPerBlock = profile.maxThreadsPerBlock;
  device.maxThreadsPerMultiprocessor = profile.maxThreadsPerSm;
  device.regsPerBlock = profile.registersPerBlock;
  device.regsPerMultiprocessor = profile.registersPerSm;
  device.warpSize = kWarpSize;
  device.sharedMemPerBlock = profile.staticSharedBytesPerBlock;
  device.sharedMemPerMultiprocessor = profile.sharedBytesPerSm;
  device.numSms = profile.multiprocessors;
  device.sharedMemPerBlockOptin = profile.sharedBytesPerBlock;
  device.reservedSharedMemPerBlock = profile.reservedSharedBytesPerBlock;

  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = profile.maxThreadsPerBlock;
  function.numRegs = resources.registers;
  function.sharedSizeBytes = resources.staticSharedBytes;
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = launch.sharedBytes;
  function.numBlockBarriers = resources.barriers;

  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state,
                                              static_cast<int>(launch.block.count()),
                                              launch.sharedBytes) != CUDA_OCC_SUCCESS) {
    fail("the CUDA headers that Warpdial was built with do not know sm_{}", profile.architecture);
  }
  const std::array limits{result.blockLimitWarps, result.blockLimitRegs, result.blockLimitSharedMem,
                          result.blockLimitBlocks};
  Occupancy occupancy;
  occupancy.blocksPerSm = result.activeBlocksPerMultiprocessor;
  occupancy.warpsPerSm = occupancy.blocksPerSm * static_cast<int>(launch.warpsPerBlock());
  occupancy.fraction = static_cast<double>(occupancy.warpsPerSm) * kWarpSize / profile.maxThreadsPerSm;
  occupancy.limitedBy = static_cast<Limiter>(std::ranges::find(limits, occupancy.blocksPerSm) - limits.begin());
  return occupancy;
}

}  // namespace warpdial
