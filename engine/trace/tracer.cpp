#include "engine/trace/tracer.h"

#include "engine/base/error.h"
#include "engine/trace/decoder.h"

namespace warpdial {
namespace {

using trace::Op;
using trace::Reduction;
using trace::Special;
using trace::WarpRunner;

// Warps take turns, so that one may wait for another's write, and a block cut short has begun every warp.
constexpr uint64_t kSliceOps = 512;

constexpr uint64_t kKeptWrittenBytes = 128 << 20;
constexpr uint64_t kMaxWrittenBytes = 192 << 20;

}  // namespace

Tracer::Tracer(const Experiment& experiment, const CompiledKernel& kernel, TraceObserver& observer)
    : launch_(experiment.launch),
      observer_(&observer),
      memory_(experiment, kernel),
      code_(trace::decode(experiment, kernel, memory_)) {
  for (unsigned index = 0; index < launch_.warpsPerBlock(); ++index) {
    trace::Warp& warp = warps_.emplace_back(code_, trace::Warp{{}, index, 0, &memory_, observer_}).warp();
    warp[slotOf(Special::WarpId)].fill(index);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Dim3 thread = launch_.block.position(warp.thread(lane));
      for (unsigned axis = 0; axis < 3; ++axis) warp[slotOf(Special::TidX, axis)][lane] = thread[axis];
      warp[slotOf(Special::LaneId)][lane] = lane;
    }
  }
}

void Tracer::startBlock(uint64_t block) {
  if (memory_.writtenBytes() > kKeptWrittenBytes) {
    memory_.forgetWrites();
    forgotWrites_ = true;
  }
  memory_.startBlock();
  observer_->beginBlock(block);
  arrived_.fill(0);
  const Dim3 position = launch_.grid.position(block);
  for (WarpRunner& runner : warps_) {
    for (unsigned axis = 0; axis < 3; ++axis) runner.warp()[slotOf(Special::CtaidX, axis)].fill(position[axis]);
    runner.start(firstLanes(launch_.block.count() - runner.warp().thread(0)));
  }
}

bool Tracer::runBlock(uint64_t block, uint64_t budget, const std::stop_token& stop) {
  startBlock(block);
  std::vector<const Op*> arrivals;
  for (uint64_t used = 0; !std::ranges::all_of(warps_, &WarpRunner::finished);) {
    throwIfCancelled(stop);
    if (used >= budget || memory_.writtenBytes() > kMaxWrittenBytes) return false;
    uint64_t round = 0;
    for (WarpRunner& runner : warps_) {
      round += runner.run(kSliceOps, arrivals);
      for (const Op* op : arrivals) ++arrived_[barrierOf(runner, *op)];
      arrivals.clear();
    }
    used += round;
    instructions_ += round;
    if (!releaseBarriers() && round == 0) breakDeadlock();
  }
  return true;
}

unsigned Tracer::barrierOf(WarpRunner& runner, const Op& op) const {
  return runner.warp()[op.in[0]][firstLane(runner.warp().live) % kWarpSize] % arrived_.size();
}

/// Warps that have exited count as arrived at a barrier of the whole block, as on the hardware.
bool Tracer::releaseBarriers() {
  std::array<std::vector<WarpRunner*>, kBarriers> waiting;
  size_t liveWarps = 0;
  for (WarpRunner& runner : warps_) {
    if (!runner.finished()) ++liveWarps;
    if (const Op* op = runner.barrier()) waiting[barrierOf(runner, *op)].push_back(&runner);
  }
  bool released = false;
  for (unsigned barrier = 0; barrier < kBarriers; ++barrier) {
    if (waiting[barrier].empty()) continue;
    trace::Warp& warp = waiting[barrier].front()->warp();
    const auto threads = static_cast<uint32_t>(warp[waiting[barrier].front()->barrier()->in[1]][firstLane(warp.live)]);
    if (waiting[barrier].size() + arrived_[barrier] < (threads == 0 ? liveWarps : threads / kWarpSize)) continue;
    release(waiting[barrier]);
    arrived_[barrier] = 0;
    released = true;
  }
  return released;
}

void Tracer::release(const std::vector<WarpRunner*>& waiting) {
  const auto forEachReduction = [&](auto visit) {
    for (WarpRunner* runner : waiting) {
      for (const WarpRunner::Path& path : runner->paths()) {
        const Op& op = code_.ops[path.at];
        if (static_cast<Reduction>(op.variant) != Reduction::None) visit(op, runner->warp(), path.lanes);
      }
    }
  };
  uint64_t voters = 0;
  uint64_t ayes = 0;
  forEachReduction([&](const Op& op, trace::Warp& warp, LaneMask lanes) {
    voters += std::popcount(lanes);
    ayes += std::popcount(lanes & warp.lanesWhere(op.in[2]));
  });
  forEachReduction([&](const Op& op, trace::Warp& warp, LaneMask lanes) {
    const auto reduction = static_cast<Reduction>(op.variant);
    const uint64_t passed = (reduction == Reduction::All ? ayes == voters : ayes > 0) ? 1 : 0;
    forEachLane(lanes, [&](unsigned lane) { warp[op.out[0]][lane] = reduction == Reduction::Count ? ayes : passed; });
  });
  for (WarpRunner* runner : waiting) runner->leaveBarrier();
}

void Tracer::breakDeadlock() {
  std::vector<WarpRunner*> waiting;
  for (WarpRunner& runner : warps_) {
    const Op* op = runner.barrier();
    if (op == nullptr) continue;
    observer_->onFault(
        {Fault::Kind::Deadlock, {.line = op->line}, runner.warp().thread(firstLane(runner.warp().live))});
    waiting.push_back(&runner);
  }
  release(waiting);
}

void Tracer::readBuffer(size_t buffer, uint64_t offset, std::span<std::byte> out) const {
  memory_.global(buffer).read(offset, out);
}

}  // namespace warpdial
