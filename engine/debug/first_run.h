// Runs a block from its start to its end, or to a limit, and notes its steps.
#pragma once

#include "engine/debug/block_player.h"
#include "engine/debug/stepper.h"

namespace warpdial::debug {

struct FirstRun {
  Timeline timeline;
  /// The threads of each step, as one mask for each warp. Steps that the same threads run share theirs.
  std::vector<LaneMask> masks;
  std::vector<uint32_t> firstMasks;  ///< For each step.
  /// By line and thread: the first step with a fault that involves them.
  std::map<std::pair<int, unsigned>, Moment> faults;

  bool runsIn(Moment step, unsigned thread) const {
    return hasLane(masks[firstMasks[step] + thread / kWarpSize], thread % kWarpSize);
  }
};

/// The player must not have started. The blocks before that one are run first, where they do not take too long.
FirstRun runFirstTime(BlockPlayer& player, const Plan& plan, uint64_t block, const StepLimits& limits,
                      const std::stop_token& stop);

}  // namespace warpdial::debug
