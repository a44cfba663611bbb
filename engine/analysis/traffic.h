// The bytes that launches move at each level of memory, from their traces.
#pragma once

#include <map>

#include "engine/analysis/report.h"

namespace warpdial {

/// A 2-D texture counts as Space::Texture, and an atomic as a store.
struct MemoryTraffic {
  std::map<Space, Footprint> asked{};  ///< What the lanes read and write.
  std::map<Space, Footprint> moved{};  ///< To and from the L2, if nothing hits in the L1.
  Footprint dram{};                    ///< If a launch fetches each byte only once.
  bool isSampled = false;              ///< Some blocks stand for the others.
  bool isCutShort = false;             ///< There is more than this.

  /// What the lanes ask of the L1.
  Footprint throughL1() const;
  Footprint throughL2() const;
  MemoryTraffic& operator+=(const MemoryTraffic& other);
};

struct LaunchTraffic {
  size_t step = 0;
  std::string kernel{};
  uint64_t tracedBlocks = 0;
  MemoryTraffic traffic{};
};

inline uint64_t bytesBothWays(const Footprint& footprint) { return footprint.loadedBytes + footprint.storedBytes; }

/// Of the shown launch's mean block.
MemoryTraffic trafficOfBlock(const Experiment& experiment, const TraceReport& report, uint64_t l2Bytes);

/// Of the whole grid of each timed launch, in order. Where all the buffers fit in the L2, a launch finds there what
/// the earlier ones left.
std::vector<LaunchTraffic> trafficOfLaunches(Job job, const TraceReport& report, uint64_t l2Bytes);
MemoryTraffic totalTraffic(const std::vector<LaunchTraffic>& launches);

/// As footprintOf, for all the timed launches together. A buffer counts at most once each way.
Footprint footprintOfLaunches(const TraceReport& report, const Launch& shown);

}  // namespace warpdial
