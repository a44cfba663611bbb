// The races that were found, and the reads of shared memory that nothing had written.
#pragma once

#include <map>

#include "engine/races/block_order.h"

namespace warpdial::races {

struct Hazard {
  struct Side {
    uint64_t block = 0;
    unsigned thread = 0;
    AccessTraits access{};
  };
  /// In the order of the trace, which says nothing of the order that the program meant.
  std::optional<Side> earlier{};  ///< Absent for a read of unwritten memory.
  Side later{};
  Space space = Space::Shared;
  int region = kNoRegion;
  uint64_t address = 0;
  uint32_t barrier = 0;  ///< The position of the last barrier of the later thread's block; 0 if there was none.
  Gap gap = Gap::NoSync;
  bool inFlight = false;  ///< The earlier access is a copy that had not been waited for.

  bool betweenBlocks() const { return earlier && earlier->block != later.block; }
  bool bothStore() const {
    return earlier && earlier->access.operation == Operation::Store && later.access.operation == Operation::Store;
  }
  /// A warp is traced in the order of its code, so it must have gone round a loop between the two.
  bool goesBack() const { return withinWarp() && later.access.position < earlier.value().access.position; }
  bool withinWarp() const {
    return earlier && !betweenBlocks() && earlier->thread / kWarpSize == later.thread / kWarpSize;
  }
};

/// Keeps one example for each array, pair of lines and sort of race.
class HazardLog {
 public:
  /// Whether `note` would keep it.
  bool wants(const Hazard& hazard) const;
  void note(const Hazard& hazard);
  void absorb(const HazardLog& other);
  std::vector<Hazard> hazards() const;

 private:
  using Key = std::tuple<bool, int, int, int, bool, bool, bool, bool, bool>;
  static Key keyOf(const Hazard& hazard);

  std::map<Key, Hazard> found_;
};

}  // namespace warpdial::races
