// A log as seen from one moment: what each element holds, and what the chosen thread is working on.
#pragma once

#include <climits>

#include "engine/debug/flow_stages.h"
#include "engine/debug/motion.h"

namespace warpdial::debug {

/// A point in the log. The writes that count are those of this stage or an earlier one, and of steps before `before`.
struct Cut {
  int stage = INT_MAX;
  Moment before = ~Moment{0};
};

/// What one thread is making, and from what.
struct ThreadWork {
  unsigned thread = 0;
  WriteId write = kNoWrite;  ///< None where it only reads, or where the write lies past the log's end.
  std::vector<ReadId> reads{};
};

struct ArrayElement {
  size_t array = 0;
  int64_t index = 0;
};

/// For each array in shared memory: which of its bytes nothing had written when the log began.
using UnwrittenBytes = std::vector<std::vector<bool>>;

class FlowMoment {
 public:
  /// The stepper must stay where it stands.
  FlowMoment(const Stepper& stepper, const FlowLog& ownLog, const Stages& ownStages, const UnwrittenBytes& unwritten,
             const MotionFocus& ownFocus);

  const FlowLog& log;
  const Stages& stages;
  const MotionFocus& focus;
  const Moment now;
  const int stage;  ///< The present one.

  /// The chosen thread's or, where that does nothing in this stage, another's.
  const ThreadWork& work() const { return work_; }
  bool isChosen(unsigned thread) const { return thread == focus.thread; }
  /// The one that the finding is about.
  std::optional<ArrayElement> faultyElement() const;
  /// The array that the picture should be about, where the user or a finding has named one.
  std::optional<size_t> namedArray() const;

  Tense tenseOf(int someStage) const;
  WriteId writeAt(ArrayElement element, Cut cut) const;
  MotionCell cellAt(ArrayElement element, Cut cut) const;
  /// The element as one write left it, or as the log found it.
  MotionCell cellOf(ArrayElement element, WriteId version) const;
  /// Gives a panel with its axes its cells.
  void fill(MotionPanel& panel, Cut cut) const;

 private:
  ThreadWork workOf(unsigned thread) const;
  std::optional<ThreadWork> workThatUses(ReadId read) const;
  ThreadWork workOn(WriteId write) const;
  void readFirstValue(ArrayElement element, MotionCell& cell) const;

  const Stepper* stepper_;
  const UnwrittenBytes* unwritten_;
  ThreadWork work_;
};

/// The indexes in ascending order, with short gaps filled in, and at most `most` of them: those nearest to `centre`.
std::vector<int64_t> axisThrough(std::vector<int64_t> indexes, int64_t centre, size_t most);
std::vector<int64_t> axisOver(IndexRange range);

/// A drawing, with the write whose stage names each panel.
struct LabelledDrawing {
  MotionDrawing drawing{};
  std::vector<WriteId> namers{};  ///< For each panel; kNoWrite where it has no label.
};

LabelledDrawing drawRows(const FlowMoment& moment);
/// Whether a matrix is among the arrays that matter now.
bool needsGrids(const FlowMoment& moment);
MotionDrawing drawGrids(const FlowMoment& moment);
MotionCloseUp drawCloseUp(const FlowMoment& moment);

}  // namespace warpdial::debug
