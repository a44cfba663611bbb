// Sends the simulated warps' loads, stores and shuffles into the memory system.
#pragma once

#include "engine/estimate/memory_system.h"
#include "engine/estimate/sm_simulation.h"
#include "engine/estimate/sm_warp.h"

namespace warpdial::estimate {

class WarpAccesses {
 public:
  WarpAccesses(const SmJob& job, const SmCosts& costs, MemorySystem& memory);

  /// That place on the SM now holds a block that runs this one of the job's programs.
  void startBlock(int place, size_t program);
  /// Null for an instruction with no traced access.
  const TracedAccess* of(const SmWarp& warp, const WarpStepOfSm& step) const {
    if (step.access == kNoAccess) return nullptr;
    return &job_.programs[blocks_[warp.block].program].accesses[step.access];
  }
  /// For an instruction that uses the data path. It sets the cause of a wait for its result.
  AccessTimes make(SmWarp& warp, const WarpStepOfSm& step, double now, PendingResult& result);
  /// When that copy of the warp's block has landed, if it starts now.
  double makeCopy(const SmWarp& warp, double now, int32_t copy);
  const BlockProgram& programOf(const SmWarp& warp) const { return job_.programs[blocks_[warp.block].program]; }

 private:
  struct RunningBlock {
    size_t program = 0;
    std::vector<double> arrivals{};  ///< By access: when its data is in the L1, or 0 before it has been asked for.
  };

  AccessCost costOfAccess(TracedAccess access) const;
  std::vector<AccessCost> costsOfAccesses(const BlockProgram& program) const;
  AccessTimes accessCached(const SmWarp& warp, double now, int32_t index);
  AccessTimes accessSpill(const SmWarp& warp, double now, const MachineInstruction& instruction);

  const SmJob& job_;
  const SmCosts& costs_;
  MemorySystem& memory_;
  std::vector<std::vector<AccessCost>> accessCosts_;  ///< By program.
  std::vector<RunningBlock> blocks_;
  double spillMisses_ = 0;  ///< Owed so far: a reload misses each time that this reaches 1.
};

}  // namespace warpdial::estimate
