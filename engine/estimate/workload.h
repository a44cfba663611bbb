// What a whole launch asks of a GPU, from a sample of its blocks.
#pragma once

#include "engine/estimate/block_sampler.h"
#include "engine/gpu/profiling.h"

namespace warpdial::estimate {

/// A block's distinct chunks or pages of one flow, and the share of them that the next block along each axis adds.
struct Sharing {
  double units = 0;
  std::array<double, 3> fresh{1, 1, 1};
  double readers = 1;  ///< Of each unit, where that is known in place of `fresh`.

  /// The distinct units of a box of blocks.
  double over(const std::array<double, 3>& blocks) const;
};

struct BufferUse {
  int region = kNoRegion;
  bool written = false;
  bool isPrivate = false;       ///< Local memory, which each block inherits from the one before it.
  double bytes = 0;             ///< Of the buffer.
  double distinctBytes = 0;     ///< That one block reads or writes.
  double sectorsMoved = 0;      ///< Between one block and the L2.
  double sectorsRefetched = 0;  ///< Those of them that it moves again after they have left the L2.
  Sharing words;
  Sharing chunks;
  Sharing pages;
  double uncached = 1;  ///< The share of the buffer that earlier launches have not left in the L2.
};

struct MemoryCounts {
  double sharedPasses = 0;
  double l1Passes = 0;
  double constantPasses = 0;
  double loadedLines = 0;  ///< From the L2.
  double storedLines = 0;
  double storePackets = 0;
  double atomicPasses = 0;
  double copyPasses = 0;   ///< Of shared memory, by bulk copies.
  double wgmmaPasses = 0;  ///< Likewise. Neither kind holds up the warps' own requests.
  MemoryPath path{};       ///< All but DRAM's bytes.
};

/// A traced block, with each warp's way through the machine code.
struct FollowedBlock {
  std::vector<TracedAccess> accesses;
  std::vector<std::shared_ptr<const WarpPath>> paths{};
  TracedSyncs syncs{};
};

/// The counts are those of the mean busy block.
struct Workload {
  Dim3 busy;  ///< The part of the grid whose blocks have data.
  std::vector<FollowedBlock> blocks;
  std::vector<double> runs;      ///< Of each machine instruction.
  std::vector<double> idleRuns;  ///< Likewise, in a block that has no data.
  FlopCounts flops;
  MemoryCounts memory;
  std::map<int, double> conflictPasses;  ///< By line.
  std::vector<BufferUse> buffers;
  double hottestAtomics = 0;  ///< The passes on one part of the L2, from the whole grid.
  double spillMisses = 0;     ///< The share of the reloads of spilled registers that miss the L1.
  bool extrapolated = false;  ///< A block was too long to trace to its end.
  double mergedReads = 0;     ///< The share of the SMs' reads that join another SM's on the way to the L2.
  double fullness = 1;        ///< Under 1, the counts are of the longest block: see BlockSample.

  /// How many blocks with these counts the launch's work comes to.
  double fullBlocks() const { return fullness * static_cast<double>(busy.count()); }
};

/// What one warp's quarter of a wgmma reads of shared memory.
inline double sharedBytesOfQuarter(const MachineInstruction& product) { return 8.0 * product.sharedRows; }

/// Whether the instruction moves a spilled register, of which the PTX knows nothing.
bool isSpill(const MachineInstruction& instruction);

Workload workloadOf(const Plan& plan, const MachineGraph& graph, BlockSample sample);

}  // namespace warpdial::estimate
