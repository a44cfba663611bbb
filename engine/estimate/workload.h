// What a whole launch asks of a GPU, from a few traced blocks and their neighbours, in a time that no grid changes.
#pragma once

#include "engine/estimate/block_observer.h"
#include "engine/plan/plan.h"

namespace warpdial::estimate {

/// A block's distinct chunks or pages of one flow, and the share of them that the next block along each axis adds.
struct Sharing {
  double units = 0;
  std::array<double, 3> fresh{1, 1, 1};
};

struct BufferUse {
  int region = kNoRegion;
  bool written = false;
  bool isPrivate = false;  ///< Local memory, which each block inherits from the one before it.
  double bytes = 0;        ///< Of the buffer.
  double usedBytes = 0;    ///< By one block.
  double chunksMoved = 0;
  Sharing chunks;
  Sharing pages;
  double uncached = 1;  ///< The share of the buffer that earlier launches have not left in the L2.
};

/// The counts are those of the mean busy block.
struct Workload {
  Dim3 busy;  ///< The part of the grid whose blocks have data.
  Pipes pipes;
  MemoryCounts memory;
  std::map<int, double> conflictCycles;
  std::vector<BufferUse> buffers;
  double hottestAtomics = 0;  ///< On one sector, from the whole grid.
  std::vector<PathStep> path;
  double pathRepeats = 1;
  bool extrapolated = false;  ///< A block was too long to trace to its end.
};

/// Fails for a kernel that faults, or that the tracer cannot follow.
Workload workloadOf(const Plan& plan, const std::stop_token& stop);

}  // namespace warpdial::estimate
