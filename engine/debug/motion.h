// Memory in motion: what a block's arrays hold from stage to stage, and which elements each written one was made from.
#pragma once

#include "engine/debug/motion_picture.h"
#include "engine/debug/stepper.h"

namespace warpdial::debug {

/// What the user has chosen to see.
struct MotionFocus {
  unsigned thread = 0;
  std::optional<int> region{};  ///< Absent: the array that the present step is about.
  /// A race or another fault, with the accesses that the stepper found for it.
  std::optional<Finding> finding{};
  std::vector<ThreadAccess> accesses{};
};

class MotionTracker {
 public:
  explicit MotionTracker(Stepper& stepper);
  MotionTracker(const MotionTracker&) = delete;
  MotionTracker& operator=(const MotionTracker&) = delete;
  ~MotionTracker();

  /// It leaves the stepper at that moment.
  Motion at(Moment moment, const MotionFocus& focus);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdial::debug
