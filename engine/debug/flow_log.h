// The reads and the writes of a stretch of steps, with the reads that each written value was made from.
#pragma once

#include <array>
#include <map>
#include <span>
#include <unordered_map>

#include "engine/debug/motion_picture.h"

namespace warpdial::debug {

// Both count from 0, in the order of time.
using ReadId = int32_t;
using WriteId = int32_t;
constexpr WriteId kNoWrite = -1;

/// The set of reads that a value was computed from: none, one read, or the union of two such sets.
using Lineage = uint32_t;
constexpr Lineage kNoLineage = 0;

struct LoggedRead {
  int64_t index = 0;
  Moment step = 0;
  WriteId version = kNoWrite;  ///< The write whose value it got.
  uint16_t array = 0;
  uint16_t thread = 0;
  bool isKept = false;  ///< No load: the thread has kept a copy of what it stored there.
};

struct LoggedWrite {
  int64_t index = 0;
  uint64_t before = 0;
  uint64_t after = 0;
  Moment step = 0;
  Lineage madeFrom = kNoLineage;
  uint32_t position = 0;        ///< Of its op.
  WriteId previous = kNoWrite;  ///< To the same element.
  WriteId next = kNoWrite;
  uint32_t element = 0;  ///< A number for its array and index together.
  int32_t stage = 0;
  uint16_t array = 0;
  uint16_t thread = 0;
  uint8_t shufflesBefore = 0;  ///< By its warp, in the same step.
  bool isAtomic = false;
  bool isPartial = false;
  bool choosesPlace = false;  ///< Its lineage is that of its address.
};

class FlowLog {
 public:
  Moment from = 0;
  Moment to = 0;
  std::vector<MotionArray> arrays;
  std::vector<LoggedRead> reads;
  std::vector<LoggedWrite> writes;
  /// For the position of a write's op: the first and the last line of each loop around it, the innermost first.
  std::map<uint32_t, std::vector<std::array<int, 2>>> loopLines;
  bool hasMatrixInstructions = false;

  /// Both fill in the fields that refer to earlier writes.
  Lineage add(LoggedRead read);
  void add(LoggedWrite write);
  Lineage unite(Lineage one, Lineage other) {
    if (one == other || other == kNoLineage) return one;
    if (one == kNoLineage) return other;
    return addUnion(one, other);
  }
  /// It then holds about 40 MB, and takes no more.
  bool isFull() const;
  /// Drops the steps from `end` on, and prepares the look-ups below.
  void finish(Moment end);

  /// The reads in a lineage, one for each value, the oldest first. Of more than `most`, about the newest are given.
  std::vector<ReadId> sourcesOf(Lineage lineage, size_t most) const;
  // These two take no search. The lineage must not be empty.
  ReadId oldestSourceOf(Lineage lineage) const;
  WriteId newestVersionIn(Lineage lineage) const;

  /// The writes to one element, the oldest first.
  std::span<const WriteId> historyOf(size_t array, int64_t index) const;
  const std::vector<ReadId>& readsOf(size_t array) const { return readsOfArray_[array]; }
  const std::vector<WriteId>& writesOf(size_t array) const { return writesOfArray_[array]; }
  /// The first of that step or a later one.
  ReadId firstReadFrom(Moment step) const;
  WriteId firstWriteFrom(Moment step) const;

 private:
  struct Union {
    Lineage one = kNoLineage;
    Lineage other = kNoLineage;
    ReadId oldestSource = 0;
    WriteId newestVersion = kNoWrite;
  };
  /// The elements' numbers, plus 1, for a few neighbours in one array.
  using Page = std::array<uint32_t, 8>;

  Lineage addUnion(Lineage one, Lineage other);
  std::optional<uint32_t> elementAt(size_t array, int64_t index) const;

  std::vector<Union> unions_;
  std::vector<std::unordered_map<uint64_t, Page>> pages_;  ///< For each array.
  std::vector<WriteId> latest_;                            ///< For each element.
  std::vector<WriteId> histories_;
  std::vector<uint32_t> historyStarts_;
  std::vector<std::vector<ReadId>> readsOfArray_;
  std::vector<std::vector<WriteId>> writesOfArray_;
  mutable std::vector<uint32_t> visits_;  ///< For each union: the last search that came to it.
  mutable std::vector<Lineage> open_;
  mutable uint32_t search_ = 0;
};

}  // namespace warpdial::debug
