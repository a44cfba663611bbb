// Samples a kernel that works on large tiles, with wgmma or as a persistent kernel with bulk copies.
//
// Such a block is long, so few can be traced. It also finds its tile by any mapping of its index, so its neighbours in
// the grid do not show what blocks share. The first copies of a whole wave do.
#pragma once

#include "engine/estimate/block_runner.h"
#include "engine/estimate/block_sampler.h"

namespace warpdial::estimate {

bool worksOnTiles(const Plan& plan, const MachineGraph& graph, Dim3 busy);

/// The sample has its busy part of the grid already. This sets the rest of it, but for `unseen`.
void sampleTiledBlocks(const Plan& plan, BlockRunner& runner, BlockSample& sample);

/// The size of the largest output, over what the grid would store there if each block stored as much as the first
/// traced one. Absent where that block stores nothing, or the buffer's size is a guess.
std::optional<double> outputOverWritten(const Plan& plan, const BlockSample& sample);

}  // namespace warpdial::estimate
