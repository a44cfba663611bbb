// What the model keeps of one traced block.
#pragma once

#include "engine/estimate/flop_counts.h"
#include "engine/estimate/path_finder.h"
#include "engine/estimate/traced_syncs.h"
#include "engine/trace/events.h"

namespace warpdial::estimate {

constexpr uint64_t kChunkBytes = 64;  ///< The least that DRAM moves.
constexpr uint64_t kPageBytes = 1024;
constexpr int32_t kNoAccess = -1;

/// The loads from one buffer, or the stores to it: the region, and whether it is written. Local memory is kNoRegion.
using FlowKey = std::pair<int, bool>;

/// A line of 128 bytes that the block touches.
struct TouchedLine {
  uint64_t number = 0;
  int region = kNoRegion;
  std::array<uint32_t, 2> words{};  ///< A bit for each word that is read, and for each that is written.
};

struct LineUse {
  uint32_t line = 0;  ///< In TracedBlock::lines.
  uint32_t words = 0;
};

/// One request of a warp.
struct TracedAccess {
  int ptxLine = 0;
  int line = 0;
  int region = kNoRegion;
  uint32_t landmarksBefore = 0;
  uint16_t warp = 0;
  Space space = Space::Global;
  Operation operation = Operation::Load;
  bool bypassesL1 = false;
  bool isBulk = false;    ///< The global side of a bulk copy. It has only its lines, sectors and packets.
  bool isRemote = false;  ///< To the shared memory of another block of the cluster.
  uint8_t rounds = 1;     ///< Of the loop that ptxas makes of some atomics.
  uint32_t firstUse = 0;  ///< In TracedBlock::uses.
  uint32_t useCount = 0;
  float askedBytes = 0;
  float passes = 0;          ///< Of the L1, shared memory or the constant cache.
  float conflictPasses = 0;  ///< Those of them that a bank conflict adds.
  float atomicPasses = 0;    ///< Of the L2.

  // What goes on to the L2: see l1_cache.h.
  uint16_t lines = 0;
  uint16_t sectors = 0;
  float refetched = 0;            ///< The sectors that the block has had before, but which have left the L2 too.
  uint16_t packets = 0;           ///< Of a store or an atomic, each of which takes the SM's link for a cycle.
  int32_t fetchedBy = kNoAccess;  ///< The latest of the loads that brought in what this one finds in the L1.

  bool isCached() const { return space != Space::Shared && space != Space::Constant; }
  float conflictShare() const { return conflictPasses / std::max(passes, 1.0F); }
  FlowKey flow() const { return {region, operation != Operation::Load}; }
};

/// The distinct bytes of a flow's bulk copies. Only the lines of the first ones are listed.
struct CopiedBytes {
  double listed = 0;
  double all = 0;
};

struct TracedBlock {
  std::vector<std::vector<LandmarkPass>> passes;  ///< By warp.
  std::vector<TracedAccess> accesses;
  std::vector<uint32_t> barriers;  ///< How many accesses came before each.
  std::vector<TouchedLine> lines;
  std::vector<LineUse> uses;
  std::map<FlowKey, double> usedBytes;  ///< What lanes ask for, but no more than the sectors of each request.
  std::map<FlowKey, CopiedBytes> copiedBytes;
  TracedSyncs syncs;  ///< Empty unless MachineGraph::hasPhases().
  /// The passes of the L2 in each aligned stretch of memory, by its size and its number.
  std::map<std::pair<uint64_t, uint64_t>, double> atomicsByPlace;
  bool hasFloatAtomics = false;
  uint64_t stepsOfFirstWarp = 0;
  FlopCounts flops;
  double askedBytes = 0;
  bool faulted = false;
  bool ended = false;
};

/// A bit for each sector of a line that has one of these words.
constexpr unsigned sectorsOfWords(uint32_t words) {
  unsigned sectors = 0;
  for (unsigned sector = 0; sector < 4; ++sector) {
    if ((words >> 8 * sector & 0xFF) != 0) sectors |= 1U << sector;
  }
  return sectors;
}

}  // namespace warpdial::estimate
