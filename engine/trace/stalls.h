// Says why a block does not end: its threads wait for each other, or it is still going round a loop.
#pragma once

#include "engine/trace/block.h"

namespace warpdial::trace {

/// Lanes that have gone ahead wait for the rest of their warp. This runs them on for a while without it, and returns
/// the ops used.
uint64_t runLanesAhead(Block& block);

/// The wait, if no thread of the block can go on unless another block changes memory. Its space is Global if another
/// block could. To be sure, this lets each thread go round its loop again, and adds those ops to `used`.
std::optional<Fault> findEndlessWait(Block& block, const Code& code, uint64_t& used);

// The two halves of findEndlessWait. The first holds too where every thread waits at a barrier, and the second is then
// absent.
bool cannotGoOn(Block& block, const Code& code, uint64_t& used);
std::optional<Fault> describeWait(Block& block, const Code& code);

/// Whether every warp ended its last slice waiting for something. It is a quick look, which may be wrong.
bool seemsToWait(Block& block, const Code& code);
/// Whether a warp has just looked at a barrier across the grid: see BlockTurn::meets.
bool meetsOtherBlocks(Block& block);
/// For after each round of a kernel that polls. It fills in `turn`, and is true if these blocks should give way to the
/// rest of the grid. `idleRounds` starts at 0.
bool waitsForOtherBlocks(std::span<Block* const> blocks, unsigned& idleRounds, BlockTurn& turn);

/// The size of its pages at which a tracer cuts short the block, or the cluster, that it is about to run.
uint64_t mostResidentBytes(const Memory& memory);

inline bool isClusterWait(const Op& op) { return op.flow == Flow::Barrier && op.count == kAcrossCluster; }

/// Where a block stands that has used up its budget. `entries` is as for WarpRunner.
Fault describeCutShort(const Block& block, const Code& code, std::span<const int64_t> entries);

}  // namespace warpdial::trace
