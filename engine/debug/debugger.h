// All that it takes to show one block at any moment: its debug build, stepper, variables and memory.
#pragma once

#include "engine/debug/debug_plan.h"
#include "engine/debug/line_notes.h"
#include "engine/debug/step_frame.h"

namespace warpdial::debug {

/// What a frame is to have.
struct FrameChoices {
  MotionFocus focus{};
  std::vector<std::string> watches{};
  // The rows of the table.
  unsigned firstThread = 0;
  unsigned threadCount = 64;
};

/// For one thread of the program at a time.
class Debugger {
 public:
  /// Runs the block once.
  Debugger(DebugPlan plan, uint64_t block, const std::stop_token& stop = {});

  Stepper& stepper() { return stepper_; }
  /// A moment or a thread past the last is taken as the last.
  StepFrame frameAt(Moment moment, FrameChoices choices);

 private:
  ThreadTable tableOf(const StepFrame& frame, const FrameChoices& choices) const;
  std::vector<CallPlace> callsOf(unsigned thread) const;
  std::vector<uint32_t> passesAt(const StepFrame& frame, const ThreadPath& ofThread);

  DebugPlan plan_;
  Stepper stepper_;
  Variables variables_;
  MotionTracker motion_;
  SourceLines lines_;
  std::optional<LineNotes> notes_;
  std::optional<ThreadPath> blockPath_;
};

}  // namespace warpdial::debug
