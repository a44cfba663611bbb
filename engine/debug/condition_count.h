// Counts the threads for which the condition of an `if` or a `while` holds, as one step is replayed.
#pragma once

#include "engine/debug/stepper.h"

namespace warpdial::debug {

class ConditionCount {
 public:
  /// The stepper must be of a debug build, and stand at a step that begins such a line, and that the thread runs.
  ConditionCount(const Stepper& stepper, unsigned thread);

  void beforeOp(const trace::Op& op, unsigned warp, LaneMask lanes);
  /// "true in 4 of 16". Empty unless all the step's threads have been tested, as when the condition calls a function.
  std::string text() const;

 private:
  const Stepper* stepper_;
  Moment step_;
  unsigned thread_;
  const ptx::Instruction* branch_;
  std::map<unsigned, LaneMask> falseLanes_;  ///< For each warp that has made the test.
};

}  // namespace warpdial::debug
