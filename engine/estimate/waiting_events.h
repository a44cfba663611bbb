// Hands the traced arrivals, waits and bulk copies to the machine instructions that they are of.
#pragma once

#include "engine/estimate/block_program.h"

namespace warpdial::estimate {

/// One warp's events that no machine instruction has taken yet.
class WaitingEvents {
 public:
  WaitingEvents(const MachineGraph& graph, const TracedSyncs& syncs);

  void startWarp(size_t warp);
  /// Those of the next run of that instruction, unless they lie further on in the trace than the visit does.
  std::span<const SyncEvent> take(uint32_t instruction, const StretchVisit& visit);

 private:
  const TracedSyncs& syncs_;
  std::vector<uint32_t> landmarkOf_;                           ///< By machine instruction.
  std::vector<std::vector<std::span<const SyncEvent>>> runs_;  ///< By landmark, the latest first.
};

/// Returns WarpStepOfSm::event.
int32_t addEvents(std::span<const SyncEvent> events, BlockProgram& program);
/// Once all the events are there: adds their copies, and counts what each phase waits for.
void addPhases(const FollowedBlock& block, BlockProgram& program);

}  // namespace warpdial::estimate
