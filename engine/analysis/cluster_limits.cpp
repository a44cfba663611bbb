#include "engine/analysis/cluster_limits.h"

#include "engine/base/error.h"
#include "engine/trace/addresses.h"

namespace warpdial {

std::string whyNotWholeClusters(Dim3 grid, Dim3 cluster) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (cluster[axis] == 0) return fmt::format("cluster {} is 0, but must be 1 or more", kAxisNames[axis]);
    if (grid[axis] % cluster[axis] == 0) continue;
    return fmt::format("grid {0} is {1}, but must be a multiple of cluster {0}, which is {2}", kAxisNames[axis],
                       grouped(grid[axis]), cluster[axis]);
  }
  return {};
}

void checkCluster(const CompiledKernel& kernel, const Launch& launch, const Profile& profile) {
  constexpr int kFirstArchitecture = 90;
  const Dim3 cluster = launch.cluster;
  const ptx::Function& entry = kernel.entry();
  if (entry.requiredCluster && *entry.requiredCluster != cluster) {
    fail("the kernel's __cluster_dims__ require a cluster of {}, but it was given {}",
         formatExtent(*entry.requiredCluster), formatExtent(cluster));
  }
  if (cluster == Dim3()) return;
  if (profile.architecture < kFirstArchitecture)
    fail("clusters need sm_{} or later, and the {} is sm_{}", kFirstArchitecture, profile.name, profile.architecture);
  const double blocks = static_cast<double>(cluster.x) * cluster.y * cluster.z;
  if (blocks > trace::kMostClusterBlocks) {
    fail("a cluster of {} has {:.0f} blocks, over the limit of {} ({} is the most that every GPU allows)",
         formatExtent(cluster), blocks, trace::kMostClusterBlocks, kPortableClusterBlocks);
  }
  if (entry.maxClusterBlocks && blocks > *entry.maxClusterBlocks)
    fail("a cluster of {:.0f} blocks is over the kernel's __launch_bounds__ of {}", blocks, *entry.maxClusterBlocks);
  if (const std::string why = whyNotWholeClusters(launch.grid, cluster); !why.empty()) throw Error(why);
}

uint64_t residentClusters(const Profile& profile, int blocksPerSm, unsigned clusterBlocks) {
  constexpr int kMostBlocksPerSm = 8;
  constexpr unsigned kSmsOfTpc = 2;
  constexpr unsigned kSmsOfGpc = 16;
  const uint64_t perSm = std::min(blocksPerSm, kMostBlocksPerSm);
  const auto sms = static_cast<unsigned>(profile.multiprocessors);
  if (clusterBlocks <= kSmsOfTpc) return sms * perSm / std::max(clusterBlocks, 1U);
  // A cluster lies within one GPC. Of an H200's 132 SMs, 8 take no cluster that is larger than a TPC.
  std::vector<unsigned> gpcs(sms / kSmsOfGpc, kSmsOfGpc);
  gpcs.push_back(sms % kSmsOfGpc);
  if (sms == 132) gpcs = {8, 16, 16, 16, 16, 16, 18, 18};
  uint64_t clusters = 0;
  for (const unsigned gpc : gpcs) {
    if (gpc >= clusterBlocks) clusters += gpc * perSm / clusterBlocks;
  }
  return clusters;
}

}  // namespace warpdial
