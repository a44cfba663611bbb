// Times one SM's blocks: its schedulers issue the warps' machine instructions, as ptxas has planned their waits.
#pragma once

#include "engine/estimate/block_program.h"
#include "engine/estimate/sm_costs.h"

namespace warpdial::estimate {

struct SmJob {
  std::span<const MachineInstruction> code;
  std::span<const BlockProgram> programs;  ///< The blocks take these in turn.
  std::vector<double> weights;  ///< For how many runs in the whole blocks each simulated run of an instruction stands.
  uint64_t blocks = 1;
  int residentWarps = 0;
  int residentBlocks = 0;
  double cyclesBetweenStarts = 0;  ///< The GPU starts its blocks at a limited rate.
  int lineWithoutConflict = 0;     ///< Its accesses are timed as if they had no bank conflict.
  bool hasNoQueues = false;        ///< Nothing waits for a part that is busy, so only latencies are left.
  bool hasPhases = false;          ///< As in MachineGraph.
  double spillMisses = 0;
  double conflictShare = 0;  ///< Of all passes of the data path. An access with no conflict waits behind those too.
};

struct SmRun {
  struct Start {
    double cycle = 0;
    double steps = 0;  ///< That the SM had issued by then.
  };

  std::vector<Start> starts;  ///< Of each block.
  double steps = 0;
  double cycles = 0;
  double stretch = 1;      ///< How many times longer the whole blocks take than what was simulated of them.
  InstructionTimes times;  ///< In cycles of the whole blocks' warps.
  /// By instruction: those of its cycles in which it waited for another, which is a load or a barrier.
  std::vector<std::vector<std::pair<uint32_t, double>>> waits;
};

/// The instruction at which a warp is seen while it waits at the mbarrier of that one: the first to need the outcome.
uint32_t placeOfWait(std::span<const MachineInstruction> code, uint32_t wait);

/// From the end of a warp to the first instruction of one that takes its place.
constexpr double kBlockTurnCycles = 250;

SmRun simulateSm(const SmJob& job, const SmCosts& costs);

}  // namespace warpdial::estimate
