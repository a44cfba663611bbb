#include "engine/estimate/sync_recorder.h"

namespace warpdial::estimate {
namespace {

constexpr uint64_t kBarrierOfCluster = ~uint64_t{0};  // In place of an address.

}  // namespace

void SyncRecorder::startBlock(unsigned warps, unsigned rank) {
  rank_ = rank;
  clock_ = 0;
  warps_.assign(warps, {});
  phases_.clear();
  namedPhases_.clear();
  landingCopy_ = kNoCopy;
  block_.syncs.events.resize(warps);
  block_.syncs.clocks.resize(warps);
}

SyncRecorder::Phase& SyncRecorder::phaseOf(uint64_t barrier, uint32_t count) {
  const auto [found, isNew] = phases_.try_emplace({barrier, count});
  if (isNew) found->second.number = block_.syncs.phases++;
  return found->second;
}

/// An event with neither a phase nor a copy only shows where the warp is.
void SyncRecorder::add(unsigned warp, MachineKind made, SyncEvent event) {
  WarpState& state = warps_[warp];
  state.missed.reset();
  event.landmark = graph_.syncLandmarkOf(state.instruction, made);
  if (event.landmark == kNoLandmark) return;
  std::vector<LandmarkPass>& passes = block_.passes[warp];
  if (!std::exchange(state.hasPassed, true)) {
    passes.push_back({.landmark = event.landmark});
    notePass(warp);
  }
  event.pass = static_cast<uint32_t>(passes.size() - 1);
  if (event.phase != kNoPhase || event.copy != kNoCopy) block_.syncs.events[warp].push_back(event);
}

void SyncRecorder::onMbarrier(const MbarrierEvent& event) {
  using enum MbarrierEvent::Kind;
  if (event.kind == Arrive || event.kind == Expect) onArrival(event);
  if (event.kind == Pass || event.kind == Miss) onWait(event);
  if (event.kind != Init) return;
  // A barrier that is used again counts its phases from 0 again.
  const uint64_t address = event.barrier.address;
  phases_.erase(phases_.lower_bound({address, 0}), phases_.lower_bound({address + 1, 0}));
  add(event.issuer.warp, MachineKind::Mbarrier, {});
}

void SyncRecorder::onArrival(const MbarrierEvent& event) {
  const Phase& phase = phaseOf(event.barrier.address, event.phase);
  SyncEvent arrival{.phase = phase.number};
  if (event.ofCopies) arrival.kind = SyncEvent::Kind::ArrivalOfCopies;
  if (event.barrier.rank != rank_) arrival.kind = SyncEvent::Kind::RemoteArrival;
  // Where blocks hand work on from one to the next, this one must not come to wait for itself.
  if (phase.wasPassed) arrival.phase = kNoPhase;
  add(event.issuer.warp, MachineKind::Mbarrier, arrival);
}

void SyncRecorder::onWait(const MbarrierEvent& event) {
  const unsigned warp = event.issuer.warp;
  std::optional<Miss>& missed = warps_[warp].missed;
  if (missed && missed->position == event.issuer.position) {
    // How often the tracer spins says nothing of the GPU.
    block_.passes[warp].resize(missed->passes);
    block_.syncs.clocks[warp].resize(missed->passes);
  }
  if (event.kind == MbarrierEvent::Kind::Miss) {
    missed = Miss{.position = event.issuer.position, .passes = block_.passes[warp].size()};
    return;
  }
  SyncEvent wait{.kind = SyncEvent::Kind::Wait};
  if (event.phase > 0) {
    Phase& phase = phaseOf(event.barrier.address, event.phase - 1);
    phase.wasPassed = true;
    wait.phase = phase.number;
  }
  add(warp, MachineKind::WaitAtMbarrier, wait);
}

void SyncRecorder::onOwnCopy(const BulkCopy& copy, int32_t access) {
  std::vector<TracedCopy>& copies = block_.syncs.copies;
  const auto index = static_cast<int32_t>(copies.size());
  copies.push_back({.access = access, .sharedBytes = static_cast<float>(copy.bytes)});
  landingCopy_ = copy.barrier ? index : kNoCopy;
  add(copy.issuer.warp, MachineKind::BulkCopy, {.kind = SyncEvent::Kind::Copy, .copy = index});
}

void SyncRecorder::onCopyFromMate(const BulkCopy& copy, int32_t access) {
  std::vector<TracedCopy>& copies = block_.syncs.copies;
  landingCopy_ = static_cast<int32_t>(copies.size());
  copies.push_back({.access = access, .sharedBytes = static_cast<float>(copy.bytes), .isFromMate = true});
}

void SyncRecorder::onBytesLanded(const MbarrierEvent& event) {
  const int32_t copy = std::exchange(landingCopy_, kNoCopy);
  if (copy == kNoCopy || event.barrier.rank != rank_) return;
  block_.syncs.copies[copy].phase = phaseOf(event.barrier.address, event.phase).number;
}

/// Those that have exited stand at no barrier, and so have no landmark to pass.
void SyncRecorder::onBlockSync() {
  const int32_t phase = block_.syncs.phases++;
  for (unsigned warp = 0; warp < warps_.size(); ++warp) {
    if (warps_[warp].hasPassed) continue;
    add(warp, MachineKind::Barrier, {.phase = phase});
    add(warp, MachineKind::Barrier, {.kind = SyncEvent::Kind::Wait, .phase = phase});
  }
}

void SyncRecorder::onNamedArrival(uint64_t barrier, unsigned warp) {
  const ptx::Instruction* instruction = warps_[warp].instruction;
  if (instruction == nullptr || !instruction->opcode.starts_with("bar")) return;
  const auto [found, isNew] = namedPhases_.try_emplace(barrier);
  Phase& phase = found->second;
  if (isNew || phase.wasPassed) phase = {.number = block_.syncs.phases++};
  add(warp, instruction->has("arrive") ? MachineKind::ArriveAtBarrier : MachineKind::Barrier, {.phase = phase.number});
}

void SyncRecorder::onNamedPass(uint64_t barrier, unsigned warp) {
  const auto found = namedPhases_.find(barrier);
  if (found == namedPhases_.end()) return;
  found->second.wasPassed = true;
  add(warp, MachineKind::Barrier, {.kind = SyncEvent::Kind::Wait, .phase = found->second.number});
}

void SyncRecorder::onClusterArrival(unsigned warp, uint32_t phase) {
  add(warp, MachineKind::ArriveAtCluster,
      {.kind = SyncEvent::Kind::RemoteArrival, .phase = phaseOf(kBarrierOfCluster, phase).number});
}

void SyncRecorder::onClusterPass(unsigned warp, uint32_t phase) {
  add(warp, MachineKind::WaitForCluster,
      {.kind = SyncEvent::Kind::Wait, .phase = phaseOf(kBarrierOfCluster, phase).number});
}

}  // namespace warpdial::estimate
