// Hands the traced arrivals, waits and bulk copies to the machine instructions that they are of.
#pragma once

#include "engine/estimate/block_program.h"

namespace warpdial::estimate {

/// One warp's events that no machine instruction has taken yet.
class WaitingEvents {
 public:
  WaitingEvents(const MachineGraph& graph, const TracedSyncs& syncs);

  void startWarp(size_t warp);
  /// Those of this run of that instruction, which has none where its predicate is false or its wait finds no end.
  /// `before` and `after` are StretchVisit::passed of the last visit and of this one.
  std::span<const SyncEvent> take(uint32_t instruction, uint32_t before, uint32_t after);

 private:
  const TracedSyncs& syncs_;
  std::vector<uint32_t> landmarkOf_;  ///< By machine instruction.
  std::span<const SyncEvent> waiting_;
};

/// Returns WarpStepOfSm::event.
int32_t addEvents(std::span<const SyncEvent> events, BlockProgram& program);
/// Once all the events are there: adds their copies, and counts what each phase waits for.
void addPhases(const FollowedBlock& block, BlockProgram& program);

}  // namespace warpdial::estimate
