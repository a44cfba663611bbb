// Finds races on shared memory, and reads of what was never written, by the order that barriers give to accesses.
#pragma once

#include <map>
#include <vector>

#include "engine/trace/events.h"

namespace warpdial {

struct Hazard {
  struct Side {
    unsigned thread = 0;
    int line = 0;
    Operation operation = Operation::Load;
  };
  std::optional<Side> earlier;  ///< Absent for a read of unwritten memory.
  Side later;
  int region = kNoRegion;
  uint64_t address = 0;
  uint64_t block = 0;

  bool withinWarp() const { return earlier && earlier->thread / kWarpSize == later.thread / kWarpSize; }
};

class HazardFinder {
 public:
  void beginBlock(uint64_t block);
  void touch(const Touch& touch);
  void syncWarp(unsigned warp, LaneMask lanes, bool ordersWrites);
  void syncBlock();
  void arrive(uint64_t object, unsigned warp);
  void pass(uint64_t object, unsigned warp);

  void absorb(const HazardFinder& other);
  /// One for each array and pair of lines.
  std::vector<Hazard> hazards() const;
  /// From the start of shared memory to the last byte touched.
  uint64_t extentBytes() const { return extent_; }

 private:
  /// A logical clock that goes up at every synchronisation. It is never reset: an access from before `blockStart_`
  /// belongs to an earlier block, and is ignored.
  using Time = uint64_t;
  using Clock = std::array<Time, kWarpSize>;

  struct Stamp {
    Time time = 0;
    int line = 0;
    uint16_t thread = 0;
    Operation operation = Operation::Load;
    bool swaps = false;
  };
  /// The latest access, and the latest by another thread: one of another warp, if any is still unordered.
  using History = std::array<Stamp, 2>;
  struct Cell {
    History writes;
    History reads;

    History& historyOf(bool loads) { return loads ? reads : writes; }
  };
  /// `known[a][b]` is the time before which lane b's accesses are ordered for lane a. `all` is that for the whole warp.
  struct LaneOrder {
    Time all = 0;
    std::vector<Clock> known;
  };
  struct WarpOrder {
    LaneOrder reads;
    LaneOrder writes;
    Clock warps{};
  };

  struct Read {
    Site site;
    Time time = 0;
    unsigned warp = 0;
    LaneMask lanes = 0;
    std::array<uint32_t, kWarpSize> offsets{};
  };

  bool defer(const Touch& touch);
  void examineDeferred();
  void examine(const Touch& touch);
  LaneMask touchQuietCells(const Touch& touch);
  LaneMask readSettledCells(const Touch& touch, LaneMask lanes);
  bool isOrdered(const Stamp& earlier, unsigned thread) const;
  void check(const History& history, Stamp now, const Touch& touch, uint64_t address);
  void remember(History& history, Stamp now) const;
  void note(const Hazard& hazard);

  Time now_ = 1;
  Time blockStart_ = 1;
  Time lastBarrier_ = 1;
  uint64_t block_ = 0;
  uint64_t extent_ = 0;
  uint64_t written_ = 0;     ///< The block had written all bytes below this at the last barrier.
  bool onlyReads_ = true;    ///< There has been no write since the last barrier.
  std::vector<Read> reads_;  ///< The first `deferred_` of them have yet to be examined.
  size_t deferred_ = 0;
  unsigned cellShift_ = 2;  ///< A cell is a word, until some access is narrower.
  std::vector<Cell> cells_;
  std::array<WarpOrder, 32> orders_;
  std::map<uint64_t, Clock> objects_;
  std::map<std::tuple<bool, int, int, int>, Hazard> found_;
};

}  // namespace warpdial
