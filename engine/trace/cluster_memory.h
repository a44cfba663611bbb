// How an op reaches the shared memory of any block of its cluster. A launch with no clusters has one block, of rank 0.
//
// In a register, even the address of the block's own shared memory has the block's rank in its top byte.
// Access::forEachSpace sees to that. An op that does without it must pass each shared address through here.
#pragma once

#include "engine/trace/async_events.h"
#include "engine/trace/op.h"

namespace warpdial::trace {

inline unsigned runningRank(const Warp& warp) { return warp.memory->block().rank; }

/// For a `shared::cta` or a `shared::cluster` address, or a generic one that points into shared memory.
inline ClusterAddress clusterAddressOf(uint64_t address) {
  const auto low = static_cast<uint32_t>(address);
  return {.rank = low >> kRankShift, .address = low % (uint32_t{1} << kRankShift)};
}

/// Null if the cluster has no such block, or if the bytes reach outside its shared memory.
inline std::byte* locateInCluster(const Warp& warp, ClusterAddress at, uint64_t bytes) {
  BlockMemory* block = warp.memory->blockOfRank(at.rank);
  const uint64_t offset = at.address - kFlatBase;
  if (block == nullptr || offset > block->shared.size() || bytes > block->shared.size() - offset) return nullptr;
  return block->shared.data() + offset;
}

/// The fault to report where locateInCluster gives null.
inline Fault faultInCluster(const Op& op, const Warp& warp, unsigned lane, ClusterAddress at, Operation operation,
                            unsigned bytes) {
  const unsigned blocks = warp.memory->clusterBlocks();
  Fault fault{.kind = Fault::Kind::OutOfBounds,
              .site = {.line = op.line, .space = Space::Shared, .operation = operation, .bytes = bytes},
              .position = op.position,
              .thread = warp.thread(lane),
              .address = at.address};
  fault.site.region = warp.memory->regionNear({.space = Space::Shared, .address = at.address});
  if (at.rank != runningRank(warp)) fault.rank = at.rank;
  if (at.rank >= blocks) fault.kind = Fault::Kind::BadRank;
  return fault;
}

}  // namespace warpdial::trace
