// The calls that describe and set up a kernel, and that work out its occupancy.
#include <bit>

#include "engine/program/runtime/device.h"
#include "engine/program/runtime/modules.h"

namespace warpdial::runtime {
namespace {

uint64_t dynamicSharedLimit(const Kernel& kernel) {
  const uint64_t plain = welcome().profile.staticSharedBytesPerBlock;
  return kernel.mostSharedBytes.value_or(plain - std::min(plain, kernel.facts.value().staticSharedBytes));
}

int residentBlocks(const Kernel& kernel, int threads, size_t sharedBytes) {
  require(threads > 0, "a block needs at least one thread");
  if (threads > welcome().profile.maxThreadsPerBlock || sharedBytes > dynamicSharedLimit(kernel)) return 0;
  return static_cast<int>(ask(protocol::CountBlocks{.module = kernel.moduleNumber,
                                                    .kernel = kernel.name,
                                                    .threads = static_cast<uint32_t>(threads),
                                                    .sharedBytes = sharedBytes}));
}

uint32_t largestCluster(const Kernel& kernel) {
  return protocol::kPortableClusterBlocks * (kernel.allowsLargeClusters ? 2 : 1);
}

uint64_t countOf(const protocol::Extent& extent) { return uint64_t{extent[0]} * extent[1] * extent[2]; }

void requireClusters() {
  if (!isHopperOrLater()) refuse(cudaErrorNotSupported, "clusters need sm_90");
}

int residentClusters(const Kernel& kernel, const cudaLaunchConfig_t& config) {
  requireClusters();
  const protocol::KernelShape shape{.module = kernel.moduleNumber,
                                    .kernel = kernel.name,
                                    .block = {config.blockDim.x, config.blockDim.y, config.blockDim.z},
                                    .sharedBytes = config.dynamicSmemBytes,
                                    .cluster = clusterOf(kernel, listOf(config.attrs, config.numAttrs))};
  const bool isRequired = countOf(kernel.requiredCluster) == 0 || shape.cluster == kernel.requiredCluster;
  if (!isRequired || countOf(shape.cluster) == 0 || countOf(shape.cluster) > largestCluster(kernel))
    refuse(cudaErrorInvalidClusterSize, "the kernel cannot have a cluster of that size");
  if (residentBlocks(kernel, static_cast<int>(countOf(shape.block)), shape.sharedBytes) == 0) return 0;
  return static_cast<int>(ask(protocol::CountClusters{.shape = shape}));
}

void setClusterAttribute(Kernel& kernel, cudaFuncAttribute attribute, int value) {
  require(value >= 0, "the value is negative");
  if (attribute == cudaFuncAttributeNonPortableClusterSizeAllowed) {
    kernel.allowsLargeClusters = value != 0;
  } else if (attribute == cudaFuncAttributeClusterSchedulingPolicyPreference) {
    kernel.clusterPolicy = value;
  } else {
    require(attribute >= cudaFuncAttributeRequiredClusterWidth && attribute <= cudaFuncAttributeRequiredClusterDepth,
            "there is no such attribute, or it can only be read");
    require(countOf(kernel.facts.value().requiredCluster) == 0,
            "the kernel's cluster is fixed by its __cluster_dims__");
    kernel.requiredCluster.at(attribute - cudaFuncAttributeRequiredClusterWidth) = value;
  }
}

void setAttribute(Kernel& kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
    const uint64_t room = welcome().profile.sharedBytesPerBlock - kernel.facts.value().staticSharedBytes;
    if (value < 0 || std::cmp_greater(value, room))
      refuse(cudaErrorInvalidValue,
             fmt::format("the kernel has room for {} bytes of dynamic shared memory, not {}", room, value));
    kernel.mostSharedBytes = value;
  } else if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout) {
    require(value >= cudaSharedmemCarveoutDefault && value <= 100, "the carveout is a percentage, or -1");
    kernel.carveout = value;
    noteCacheHint();
  } else {
    setClusterAttribute(kernel, attribute, value);
  }
}

}  // namespace
}  // namespace warpdial::runtime

using namespace warpdial::runtime;

extern "C" {

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return call([&] {
    const Kernel& kernel = kernelOf(function);
    const auto& facts = kernel.facts.value();
    given(attributes) = {.sharedSizeBytes = facts.staticSharedBytes,
                         .constSizeBytes = facts.constantBytes,
                         .localSizeBytes = facts.localBytes,
                         .maxThreadsPerBlock = static_cast<int>(facts.mostThreads),
                         .numRegs = facts.registers,
                         .ptxVersion = facts.architecture,
                         .binaryVersion = welcome().profile.compiledFor(),
                         .maxDynamicSharedSizeBytes = static_cast<int>(dynamicSharedLimit(kernel)),
                         .preferredShmemCarveout = kernel.carveout,
                         .clusterDimMustBeSet = static_cast<int>(facts.needsCluster),
                         .requiredClusterWidth = static_cast<int>(kernel.requiredCluster[0]),
                         .requiredClusterHeight = static_cast<int>(kernel.requiredCluster[1]),
                         .requiredClusterDepth = static_cast<int>(kernel.requiredCluster[2]),
                         .clusterSchedulingPolicyPreference = kernel.clusterPolicy,
                         .nonPortableClusterSizeAllowed = static_cast<int>(kernel.allowsLargeClusters)};
  });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return call([&] { setAttribute(kernelOf(function), attribute, value); });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache /*preference*/) {
  return call([&] {
    kernelOf(function);
    noteCacheHint();
  });
}

/// Only Kepler could change the size of its banks.
cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig /*banks*/) {
  return call([&] { kernelOf(function); });
}

WARPDIAL_EXPORT cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return call([&] { given(name) = kernelOf(function).name.c_str(); });
}

WARPDIAL_EXPORT cudaError_t cudaFuncGetParamInfo(const void* function, size_t index, size_t* offset, size_t* bytes) {
  return call([&] {
    const auto& parameters = kernelOf(function).facts.value().parameters;
    require(index < parameters.size(), "the kernel has no such parameter");
    given(offset) = parameters[index][0];
    setIfGiven(bytes, parameters[index][1]);
  });
}

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function) {
  return call([&] {
    kernelOf(function);
    given(kernel) = static_cast<cudaKernel_t>(const_cast<void*>(function));
  });
}
#endif

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t sharedBytes) {
  return call([&] { given(blocks) = residentBlocks(kernelOf(function), threads, sharedBytes); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t sharedBytes, unsigned /*flags*/) {
  return call([&] { given(blocks) = residentBlocks(kernelOf(function), threads, sharedBytes); });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* config) {
  return call([&] { given(clusters) = residentClusters(kernelOf(function), given(config)); });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* function, const cudaLaunchConfig_t* config) {
  return call([&] {
    requireClusters();
    const Kernel& kernel = kernelOf(function);
    const dim3 block = given(config).blockDim;
    const bool fits =
        residentBlocks(kernel, static_cast<int>(block.x * block.y * block.z), config->dynamicSmemBytes) > 0;
    given(blocks) = fits ? static_cast<int>(largestCluster(kernel)) : 0;
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* sharedBytes, const void* function, int blocks,
                                                      int threads) {
  return call([&] {
    const Kernel& kernel = kernelOf(function);
    const auto fits = [&](size_t bytes) { return residentBlocks(kernel, threads, bytes) >= blocks; };
    require(blocks > 0 && fits(0), "an SM cannot hold that many blocks");
    size_t most = 0;
    for (size_t step = std::bit_floor(dynamicSharedLimit(kernel)); step != 0; step /= 2)
      if (fits(most + step)) most += step;
    given(sharedBytes) = most;
  });
}

}  // extern "C"
