// What one block has done to each word of its shared memory.
#pragma once

#include "engine/races/cell.h"

namespace warpdial::races {

class SharedShadow {
 public:
  // Both are called after the order has been told.
  void beginBlock();
  void syncBlock(const BlockOrder& order);

  void touch(const Touch& touch, Judge& judge);
  /// A copy has landed. It now counts as a store that its thread makes at this moment.
  void land(uint64_t address, unsigned bytes, const Stamp& stamp);

  /// From the start of shared memory to the last byte touched, by any block so far.
  uint64_t extentBytes() const { return extent_; }

 private:
  struct Read {
    Site site;
    Stamp stamp;  ///< Of lane 0.
    LaneMask lanes = 0;
    std::array<uint32_t, kWarpSize> offsets{};
  };

  bool defer(const Touch& touch, const Stamp& stamp);
  void examineDeferred(Judge& judge);
  void examine(const Touch& touch, const Stamp& stamp, Judge& judge);
  LaneMask touchQuietCells(const Touch& touch, Stamp stamp, const BlockOrder& order);
  LaneMask readSettledCells(const Touch& touch, LaneMask lanes, const Stamp& stamp, const BlockOrder& order);

  uint64_t extent_ = 0;
  uint64_t written_ = 0;     ///< The block had written all bytes below this at the last barrier.
  bool onlyReads_ = true;    ///< There has been no write since the last barrier.
  std::vector<Read> reads_;  ///< The first `deferred_` of them have yet to be examined.
  size_t deferred_ = 0;
  unsigned cellShift_ = 2;  ///< A cell is a word, until some access is narrower.
  std::vector<Cell> cells_;
};

}  // namespace warpdial::races
