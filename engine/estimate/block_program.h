// A block as the simulated SM runs it: each warp's machine instructions in order, with the accesses that they make.
#pragma once

#include "engine/estimate/workload.h"

namespace warpdial::estimate {

constexpr int32_t kNoEvent = -1;

struct WarpStepOfSm {
  uint32_t instruction = 0;
  int32_t access = kNoAccess;  ///< In BlockProgram::accesses. It has none where no lane is active.
  int32_t event = kNoEvent;    ///< The first of its BlockProgram::events.
};

struct BlockProgram {
  std::vector<std::vector<WarpStepOfSm>> warps;
  std::vector<TracedAccess> accesses;  ///< Their `fetchedBy` are indices into this list.
  /// For each access. It is under 1 where more of its instruction was kept than of the whole block.
  std::vector<float> weights;

  // For a kernel with phases.
  struct Event {
    SyncEvent traced{};
    bool isLast = false;  ///< Of its instruction.
  };
  struct Phase {
    int signals = 0;  ///< The arrivals and the block's own copies that were kept.
    std::vector<int32_t> copiesFromMates{};
  };
  std::vector<Event> events;
  std::vector<TracedCopy> copies;  ///< Their `access` are indices into this program's list.
  std::vector<Phase> phases;
};

/// Of a block with more than `mostSteps` in all, a few spans are kept from its start to its end, and all code that
/// seldom runs. Every warp keeps the same barriers, and a phase waits only for what is kept.
BlockProgram programOf(const FollowedBlock& block, const MachineGraph& graph, double mostSteps);

}  // namespace warpdial::estimate
