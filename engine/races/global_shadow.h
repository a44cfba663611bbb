// What has been done to the lines of global memory that were touched, and by which threads. A line is kept as a few
// ranges for as long as that is enough to show that there is no race. Only then does it get a cell for each word.
#pragma once

#include "engine/experiment/buffer.h"
#include "engine/races/cell.h"
#include "engine/races/line_use.h"
#include "engine/trace/global_map.h"

namespace warpdial::races {

class GlobalShadow {
 public:
  explicit GlobalShadow(const trace::GlobalMap& globals) : globals_(&globals) {}

  /// Bytes of one line that one instruction has accessed with evenly spaced threads, or that one thread has swept.
  struct Range {
    Stamp stamp;  ///< Of its first lane.
    uint8_t start = 0;
    uint8_t end = 0;
    uint8_t shift = 0;  ///< Each lane has 2 to the power of this many bytes.
    int16_t step = 1;   ///< From one lane's thread to the next one's.

    bool isOneLane() const { return end - start <= 1 << shift; }
    unsigned threadAt(unsigned byte) const { return stamp.thread + step * ((byte - start) >> shift); }
  };
  struct Line {
    LineUse use{};
    ByteMask changed = 0;  ///< Of the written bytes, those that got a new value.
    uint64_t address = 0;
    std::array<Range, 4> ranges{};
    uint32_t instruction = 0;  ///< The last to touch it.
    uint32_t firstCell = 0;
    uint32_t slot = 0;  ///< Its place in the hash table.
    uint8_t rangeCount = 0;
    uint8_t cellBytes = 0;  ///< 0 while it has ranges.
  };

  /// From now on only these lines are followed. They must be ascending.
  void restrictTo(std::span<const uint64_t> lines) { only_ = lines; }
  void touch(const Touch& touch, Judge& judge);
  void touchRun(const Site& site, const WarpRun& run, Judge& judge);
  /// One thread's access to all those bytes, as by a bulk copy.
  void touchRange(ByteRange addresses, const Stamp& stamp, bool isSilent, Judge& judge);

  std::span<const Line> lines() const { return lines_; }
  uint64_t bytes() const { return lines_.size() * sizeof(Line) + cells_.size() * sizeof(Cell); }
  void clear();

 private:
  Line& lineAt(uint64_t address);
  uint32_t slotOf(uint64_t address) const;
  void growTable();
  void add(uint64_t address, Range range, const AccessTraits& traits, LaneMask silent, Judge& judge);
  void addWithCare(Line& line, Range range, LaneMask silent, Judge& judge);
  static bool addAsRange(Line& line, const Range& range, Judge& judge);
  void giveCells(Line& line, unsigned cellBytes, const Judge& judge);

  const trace::GlobalMap* globals_;
  std::vector<Line> lines_;
  std::vector<uint32_t> slots_ = std::vector<uint32_t>(1024);  ///< A hash table of indices into `lines_`, plus 1.
  std::vector<Cell> cells_;

  std::span<const uint64_t> only_;
};

}  // namespace warpdial::races
