// How the blocks of a grid fall into clusters. In a launch with no clusters, each block is one.
#pragma once

#include "engine/base/geometry.h"

namespace warpdial {

/// Clusters are numbered as blocks are, with x fastest, and so are the ranks of the blocks in one.
class ClusterGrid {
 public:
  explicit ClusterGrid(const Launch& launch)
      : grid_(launch.grid),
        shape_(launch.cluster),
        clusters_(grid_.x / shape_.x, grid_.y / shape_.y, grid_.z / shape_.z) {}

  /// In clusters.
  Dim3 extent() const { return clusters_; }
  uint64_t count() const { return clusters_.count(); }
  /// The blocks in each.
  unsigned size() const { return static_cast<unsigned>(shape_.count()); }

  uint64_t clusterOf(uint64_t block) const {
    if (size() == 1) return block;
    const Dim3 at = grid_.position(block);
    return clusters_.index({at.x / shape_.x, at.y / shape_.y, at.z / shape_.z});
  }
  unsigned rankOf(uint64_t block) const {
    const Dim3 at = grid_.position(block);
    return static_cast<unsigned>(shape_.index({at.x % shape_.x, at.y % shape_.y, at.z % shape_.z}));
  }
  uint64_t blockOf(uint64_t cluster, unsigned rank = 0) const {
    if (size() == 1) return cluster;
    const Dim3 at = clusters_.position(cluster);
    const Dim3 within = shape_.position(rank);
    return grid_.index({at.x * shape_.x + within.x, at.y * shape_.y + within.y, at.z * shape_.z + within.z});
  }

 private:
  Dim3 grid_;
  Dim3 shape_;
  Dim3 clusters_;
};

/// The smallest grid of whole clusters that covers that one.
inline Dim3 inWholeClusters(Dim3 grid, Dim3 cluster) {
  for (unsigned axis = 0; axis < 3; ++axis) grid[axis] = static_cast<uint32_t>(roundUp(grid[axis], cluster[axis]));
  return grid;
}

}  // namespace warpdial
