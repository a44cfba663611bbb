// Refuses a launch in clusters that the GPU would refuse, and says how many clusters it holds at once.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/profile.h"

namespace warpdial {

/// A larger cluster needs cudaFuncAttributeNonPortableClusterSizeAllowed, which Warpdial sets for its own launches.
constexpr unsigned kPortableClusterBlocks = 8;

/// Empty where the grid is made of whole clusters.
std::string whyNotWholeClusters(Dim3 grid, Dim3 cluster);

/// `launch.cluster` must be the kernel's own, where that has `__cluster_dims__`.
void checkCluster(const CompiledKernel& kernel, const Launch& launch, const Profile& profile);

/// What cudaOccupancyMaxActiveClusters gives. It is exact for the card that it was fitted to, and others of the same
/// model differ by a few, as each has other SMs disabled.
uint64_t residentClusters(const Profile& profile, int blocksPerSm, unsigned clusterBlocks);

}  // namespace warpdial
