// The way that a thread takes through a block's steps: which pass of each loop it is in, and what it has run in them.
#pragma once

#include "engine/debug/stepper.h"

namespace warpdial::debug {

class ThreadPath {
 public:
  /// With no thread, it is the path of the block as a whole.
  ThreadPath(const Stepper& stepper, std::optional<unsigned> thread);

  /// From 1, for each loop that the thread's next step is in. The outermost is first.
  std::vector<uint32_t> passesAt(Moment moment) const;
  /// Whether the thread runs that step in a loop, and its next one outside it.
  bool leavesLoopIn(Moment step) const;
  /// The latest few of the steps that have led the thread to that moment, ascending, with the one that it is about to
  /// run. Left out are earlier passes, loops that have ended, and calls that have returned.
  std::vector<Moment> stepsLeadingTo(Moment moment, size_t most) const;

 private:
  static constexpr uint32_t kNone = ~uint32_t{0};

  struct Visit {
    Moment step = 0;
    uint32_t earlier = kNone;  ///< The visit before it that still counts.
    uint32_t pass = kNone;     ///< That of its innermost loop.
  };
  struct Pass {
    uint32_t loop = 0;
    uint32_t number = 1;
    uint32_t outer = kNone;
  };

  void add(Moment step, const trace::Code& code);
  uint32_t nextVisit(Moment moment) const;

  std::shared_ptr<const Timeline> timeline_;
  std::vector<Visit> visits_;
  std::vector<Pass> passes_;
};

}  // namespace warpdial::debug
