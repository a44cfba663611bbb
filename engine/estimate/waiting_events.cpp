#include "engine/estimate/waiting_events.h"

namespace warpdial::estimate {

WaitingEvents::WaitingEvents(const MachineGraph& graph, const TracedSyncs& syncs)
    : syncs_(syncs), runs_(graph.places().size()) {
  landmarkOf_.reserve(graph.code().size());
  for (const MachineInstruction& made : graph.code())
    landmarkOf_.push_back(isSync(made.kind) ? graph.syncLandmarkOf(made.ptx, made.kind) : kNoLandmark);
}

void WaitingEvents::startWarp(size_t warp) {
  for (auto& runs : runs_) runs.clear();
  if (syncs_.events.empty()) return;
  const std::span<const SyncEvent> events = syncs_.events[warp];
  for (size_t end = events.size(); end > 0;) {
    size_t first = end - 1;
    while (first > 0 && events[first - 1].pass == events[first].pass) --first;
    runs_[events[first].landmark].push_back(events.subspan(first, end - first));
    end = first;
  }
}

std::span<const SyncEvent> WaitingEvents::take(uint32_t instruction, const StretchVisit& visit) {
  if (landmarkOf_[instruction] == kNoLandmark) return {};
  auto& runs = runs_[landmarkOf_[instruction]];
  // ptxas may have moved the landmark before it to a later stretch.
  if (runs.empty() || runs.back().front().pass > visit.passed + 1) return {};
  const std::span<const SyncEvent> taken = runs.back();
  runs.pop_back();
  return taken;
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
