#include "engine/estimate/sm_phases.h"

namespace warpdial::estimate {

void SmPhases::startBlock(int place, const BlockProgram& program) {
  std::vector<Phase>& phases = blocks_[place].phases;
  phases.clear();
  phases.reserve(program.phases.size());
  for (const BlockProgram::Phase& phase : program.phases) phases.push_back({.missing = phase.signals});
}

void SmPhases::signal(const SmWarp& warp, int32_t number, double now, double doneAt) {
  RunningBlock& block = blocks_[warp.block];
  Phase& phase = block.phases[number];
  phase.endsAt = std::max(phase.endsAt, doneAt);
  if (--phase.missing > 0) return;
  // The other blocks of the cluster keep step with this one, so they start their copies for it now.
  for (const int32_t copy : accesses_.programOf(warp).phases[number].copiesFromMates)
    phase.endsAt = std::max(phase.endsAt, accesses_.makeCopy(warp, now, copy));
  std::erase_if(block.waiters, [&](const Waiter& waiter) {
    if (waiter.phase == number) released.push_back({.warp = waiter.warp, .at = phase.endsAt});
    return waiter.phase == number;
  });
}

bool SmPhases::run(int index, SmWarp& warp, const WarpStepOfSm& step, double now) {
  using enum SyncEvent::Kind;
  const BlockProgram& program = accesses_.programOf(warp);
  int32_t awaited = kNoPhase;
  for (const BlockProgram::Event& event : std::span(program.events).subspan(step.event)) {
    const SyncEvent& traced = event.traced;
    double doneAt = now;
    if (traced.kind == RemoteArrival) doneAt += kClusterHopCycles;
    if (traced.kind == ArrivalOfCopies) doneAt = std::max(now, warp.copiesEndAt);
    if (traced.kind == Copy) doneAt = accesses_.makeCopy(warp, now, traced.copy);
    if (traced.kind == Wait) {
      awaited = traced.phase;
    } else if (traced.phase != kNoPhase) {
      signal(warp, traced.phase, now, doneAt);
    } else {
      warp.bulkStoresEndAt = std::max(warp.bulkStoresEndAt, doneAt);
    }
    if (event.isLast) break;
  }
  if (awaited == kNoPhase) return false;
  RunningBlock& block = blocks_[warp.block];
  if (const Phase& phase = block.phases[awaited]; phase.missing > 0) {
    block.waiters.push_back({.warp = index, .phase = awaited});
  } else {
    released.push_back({.warp = index, .at = phase.endsAt});
  }
  return true;
}

void SmPhases::releaseAll(double now) {
  for (RunningBlock& block : blocks_) {
    for (const Waiter& waiter : block.waiters) released.push_back({.warp = waiter.warp, .at = now});
    block.waiters.clear();
  }
}

}  // namespace warpdial::estimate
