// Traces a few blocks of a launch and their neighbours, in a time that no grid changes.
#pragma once

#include "engine/estimate/traced_block.h"
#include "engine/plan/plan.h"

namespace warpdial::estimate {

struct BlockSample {
  Dim3 busy;                        ///< The part of the grid whose blocks have data.
  std::vector<TracedBlock> blocks;  ///< The middle one first, and then others from all over the grid.
  /// The blocks that follow the middle one along each axis. They have only their lines and atomics.
  std::array<std::vector<TracedBlock>, 3> neighbours;
  std::optional<TracedBlock> idle;  ///< One from beyond the busy part, if the grid has any.
  /// For a block that was cut short: what it goes on to ask of buffers that it had not yet used.
  std::map<FlowKey, double> laterBytes;
  std::vector<Region> regions;
  double unseen = 1;  ///< How many times longer a block is than what was traced of it.

  // These are for a kernel that works on tiles: see tile_sampler.h.
  double fullness = 1;  ///< The work of the mean block over that of the traced one, which is then the longest.
  /// By region: how many of the blocks that run together read each line.
  std::map<int, double> readers;
};

/// Fails for a kernel that faults, or that the tracer cannot follow.
BlockSample sampleBlocks(const Plan& plan, const MachineGraph& graph, const std::stop_token& stop);

}  // namespace warpdial::estimate
