// The phases of the simulated blocks' barriers: what each still waits for, and which warps wait for it.
#pragma once

#include "engine/estimate/warp_accesses.h"

namespace warpdial::estimate {

class SmPhases {
 public:
  /// A warp whose wait is over, as of when its phase ends.
  struct Release {
    int warp = 0;
    double at = 0;
  };

  SmPhases(const SmJob& job, WarpAccesses& accesses) : accesses_(accesses), blocks_(job.residentBlocks) {}

  void startBlock(int place, const BlockProgram& program);
  /// Does the events of the step that the warp has issued. Returns whether the warp now waits, until it is released.
  bool run(int index, SmWarp& warp, const WarpStepOfSm& step, double now);
  /// For when no warp can go on. That happens only where an event was given to the wrong run of its instruction.
  void releaseAll(double now);

  /// The caller takes them out.
  std::vector<Release> released;

 private:
  struct Phase {
    int missing = 0;
    double endsAt = 0;
  };
  struct Waiter {
    int warp = 0;
    int32_t phase = 0;
  };
  struct RunningBlock {
    std::vector<Phase> phases{};
    std::vector<Waiter> waiters{};
  };

  void signal(const SmWarp& warp, int32_t number, double now, double doneAt);

  WarpAccesses& accesses_;
  std::vector<RunningBlock> blocks_;
};

}  // namespace warpdial::estimate
