#include "engine/estimate/waiting_events.h"

namespace warpdial::estimate {

WaitingEvents::WaitingEvents(const MachineGraph& graph, const TracedSyncs& syncs) : syncs_(syncs) {
  landmarkOf_.reserve(graph.code().size());
  for (const MachineInstruction& made : graph.code())
    landmarkOf_.push_back(isSync(made.kind) ? graph.syncLandmarkOf(made.ptx, made.kind) : kNoLandmark);
}

void WaitingEvents::startWarp(size_t warp) {
  waiting_ = {};
  if (!syncs_.events.empty()) waiting_ = syncs_.events[warp];
}

/// ptxas keeps these instructions in their order, though it moves other landmarks past them.
std::span<const SyncEvent> WaitingEvents::take(uint32_t instruction, uint32_t before, uint32_t after) {
  constexpr uint32_t kMostMovedLandmarks = 8;
  const uint32_t landmark = landmarkOf_[instruction];
  if (landmark == kNoLandmark) return {};
  // An event that the path has gone by is given up.
  const auto first = std::ranges::find_if(
      waiting_, [&](const SyncEvent& event) { return event.landmark == landmark || event.pass >= before; });
  if (first == waiting_.end() || first->landmark != landmark || first->pass > after + kMostMovedLandmarks) return {};
  const auto end =
      std::find_if(first, waiting_.end(), [&](const SyncEvent& event) { return event.pass != first->pass; });
  waiting_ = {end, waiting_.end()};
  return {first, end};
}

int32_t addEvents(std::span<const SyncEvent> events, BlockProgram& program) {
  if (events.empty()) return kNoEvent;
  const auto first = static_cast<int32_t>(program.events.size());
  for (const SyncEvent& event : events) program.events.push_back({.traced = event, .isLast = &event == &events.back()});
  return first;
}

void addPhases(const FollowedBlock& block, BlockProgram& program) {
  const auto addCopy = [&](TracedCopy copy) {
    if (copy.access != kNoAccess) {
      program.accesses.push_back(block.accesses[copy.access]);
      copy.access = static_cast<int32_t>(program.accesses.size() - 1);
    }
    program.copies.push_back(copy);
    return static_cast<int32_t>(program.copies.size() - 1);
  };
  program.phases.resize(block.syncs.phases);
  for (BlockProgram::Event& event : program.events) {
    SyncEvent& traced = event.traced;
    if (traced.kind == SyncEvent::Kind::Copy) {
      traced.phase = block.syncs.copies[traced.copy].phase;
      traced.copy = addCopy(block.syncs.copies[traced.copy]);
    }
    if (traced.kind != SyncEvent::Kind::Wait && traced.phase != kNoPhase) ++program.phases[traced.phase].signals;
  }
  for (const TracedCopy& copy : block.syncs.copies) {
    if (copy.isFromMate && copy.phase != kNoPhase && program.phases[copy.phase].signals > 0)
      program.phases[copy.phase].copiesFromMates.push_back(addCopy(copy));
  }
}

}  // namespace warpdial::estimate
