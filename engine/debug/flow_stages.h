// Cuts a log into stages. One ends at a barrier, and before a step that uses or replaces what the stage has written.
// In a block with no barrier, each pass of a loop is a stage too.
#pragma once

#include "engine/debug/flow_log.h"

namespace warpdial::debug {

/// The indexes from `first` to `last`, both included.
struct IndexRange {
  int64_t first = 0;
  int64_t last = 0;

  int64_t size() const { return last - first + 1; }
  bool holds(int64_t index) const { return first <= index && index <= last; }
};

struct Stage {
  // The shuffles of one line are several stages of the same step, so these may overlap.
  Moment from = 0;
  Moment to = 0;
  std::vector<WriteId> writes{};  ///< None where it only reads.
};

class Stages {
 public:
  /// Sets each write's stage.
  Stages(FlowLog& log, const Timeline& timeline);

  int count() const { return static_cast<int>(stages_.size()); }
  const Stage& operator[](int stage) const { return stages_[stage]; }
  /// The first that holds the moment. The last one holds all that come after it.
  int at(Moment moment) const;

  /// The parts of an array that stages use apart from each other: each pass's stretch of a long array, or each half
  /// of a double buffer. They are in ascending order, and hold every index that the log has.
  const std::vector<IndexRange>& partsOf(size_t array) const { return parts_[array]; }
  size_t partAt(size_t array, int64_t index) const;

 private:
  void addInterval(FlowLog& log, Moment from, Moment to, bool splitsPasses);
  void open(Moment to);
  void findParts(const FlowLog& log);

  Moment start_;
  std::vector<Stage> stages_;
  std::vector<std::vector<IndexRange>> parts_;
};

}  // namespace warpdial::debug
