#include "engine/analysis/occupancy.h"

#include <cuda_occupancy.h>

#include "engine/base/error.h"

namespace warpdial {

Occupancy computeOccupancy(const Profile& profile, const KernelResources& resources, const Launch& launch) {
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
