// All the state of one block that is being traced.
#pragma once

#include "engine/trace/barriers.h"

namespace warpdial::trace {

/// A plain value: a copy is a snapshot, and the Tracer that made the block can run on from either. Global memory is not
/// part of it.
struct Block {
  uint64_t index = 0;  ///< In the grid.
  std::vector<WarpRunner> warps{};
  Barriers barriers;
  BlockMemory memory{};

  // The block that was asked for holds the rest of its cluster: see cluster_turns.h.
  std::vector<Block> mates{};  ///< In the order of their ranks.
  unsigned runningRank = 0;    ///< Of the one that the observer last heard begin or resume.
  bool hasEnded = false;       ///< Kept only in a cluster.
};

/// Why a block stopped running.
enum class BlockStatus : uint8_t {
  Finished,
  Waiting,      ///< It spins on global memory that another block has yet to write.
  Hung,         ///< All its threads wait for shared memory that none of them can change any more.
  OutOfBudget,  ///< It used all the instructions that it was given, or wrote too much memory.
};

struct BlockTurn {
  BlockStatus status = BlockStatus::Finished;
  uint64_t instructions = 0;
  bool progressed = false;  ///< It did more than spin.
  bool meets = false;       ///< It waits at a barrier across the grid, where blocks must take turns in order.
};

}  // namespace warpdial::trace
