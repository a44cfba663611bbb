#include "engine/trace/barriers.h"

#include "engine/trace/stalls.h"
#include "engine/trace/warpgroups.h"

namespace warpdial::trace {
namespace {

/// The barrier of the block at which all the warp's lanes wait, if there is one.
const Op* blockBarrierOf(const WarpRunner& runner, const Code& code) {
  const auto waitsForCluster = [&](const WarpRunner::Path& path) { return isClusterWait(code.ops[path.at]); };
  if (code.hasClusterBarrier && std::ranges::any_of(runner.paths(), waitsForCluster)) return nullptr;
  return runner.barrier();
}

}  // namespace

void Barriers::startBlock(Warps warps) {
  arrived_.fill(0);
  for (WarpRunner& runner : warps) present_[runner.warp().index] = runner.warp().live;
}

unsigned Barriers::numberOf(WarpRunner& runner, const Op& op) {
  return runner.warp()[op.in[0]][firstLane(runner.warp().live) % kWarpSize] % kBarriers;
}

void Barriers::arrive(WarpRunner& runner, const Op& op) { ++arrived_[numberOf(runner, op)]; }

/// Warps that have exited count as arrived at a barrier of the whole block, as on the hardware.
bool Barriers::releaseFull(Warps warps) {
  size_t liveWarps = 0;
  bool released = false;
  for (WarpRunner& runner : warps) {
    if (!runner.finished()) ++liveWarps;
    const Op* op = blockBarrierOf(runner, *code_);
    if (op == nullptr) continue;
    if (isWarpgroupWait(*op)) {
      released |= passWarpgroupWait(runner, warps);
    } else {
      waiting_[numberOf(runner, *op)].push_back(&runner);
    }
  }
  for (unsigned barrier = 0; barrier < kBarriers; ++barrier) {
    Waiting& waiting = waiting_[barrier];
    if (waiting.empty()) continue;
    Warp& warp = waiting.front()->warp();
    const auto threads = static_cast<uint32_t>(warp[waiting.front()->barrier()->in[1]][firstLane(warp.live)]);
    size_t expectedWarps = threads / kWarpSize;
    if (threads == 0) expectedWarps = liveWarps;
    if (waiting.size() + arrived_[barrier] >= expectedWarps) {
      if (threads == 0 && arrived_[barrier] == 0) {
        checkMeeting(waiting, warps);
        observer_->onBlockSync(waiting.front()->barrier()->position);
      } else {
        for (WarpRunner* runner : waiting) observer_->onArrive(barrier, runner->warp().index);
        for (WarpRunner* runner : waiting) observer_->onPass(barrier, runner->warp().index);
      }
      release(waiting);
      arrived_[barrier] = 0;
      released = true;
    }
    waiting.clear();
  }
  return released;
}

/// Every thread must wait at the same `__syncthreads`, or have exited. A thread that exited after a store that lies
/// beyond the barrier did not merely return early: it skipped the barrier.
void Barriers::checkMeeting(const Waiting& waiting, Warps warps) {
  const WarpRunner::Path& first = waiting.front()->paths().front();
  const Op& op = code_->ops[first.at];
  const auto report = [&](Fault::Kind kind, unsigned otherThread, int otherLine) {
    observer_->onFault({.kind = kind,
                        .site = {.line = op.line},
                        .position = op.position,
                        .thread = waiting.front()->warp().thread(firstLane(first.lanes)),
                        .otherThread = otherThread,
                        .otherLine = otherLine});
  };
  // A named barrier is how specialised warps meet, each at its own instruction. Only a warp's lanes must then agree.
  const bool isNamed = numberOf(*waiting.front(), op) != 0;
  for (WarpRunner* runner : waiting) {
    const uint32_t shared = isNamed ? runner->paths().front().at : first.at;
    for (const WarpRunner::Path& path : runner->paths()) {
      const Op& other = code_->ops[path.at];
      if (path.at == shared || op.count != kAligned || other.count != kAligned) continue;
      report(Fault::Kind::SplitBarrier, runner->warp().thread(firstLane(path.lanes)), other.line);
      return;
    }
  }
  bool reported = op.line > code_->firstReturnAfterWork;
  for (WarpRunner& runner : warps) {
    const Warp& warp = runner.warp();
    forEachLane(std::exchange(present_[warp.index], warp.live) & ~warp.live, [&](unsigned lane) {
      if (reported || warp.lastStores[lane] == 0) return;
      const Op& store = code_->ops[warp.lastStores[lane] - 1];
      if (!storesAfter(first.at).contains(store.place)) return;
      report(Fault::Kind::SkippedBarrier, warp.thread(lane), store.line);
      reported = true;
    });
  }
}

/// The places in the source of the stores that can follow the barrier, and cannot come before it.
const std::set<uint64_t>& Barriers::storesAfter(uint32_t barrier) {
  const auto [entry, added] = storesAfter_.try_emplace(barrier);
  if (!added) return entry->second;
  const std::vector<Op>& ops = code_->ops;
  std::vector<std::vector<uint32_t>> after(ops.size());
  std::vector<std::vector<uint32_t>> before(ops.size());
  for (uint32_t at = 0; at < ops.size(); ++at) {
    const Op& op = ops[at];
    const bool stops =
        op.guard == kNoSlot && (op.flow == Flow::Branch || op.flow == Flow::Exit || op.flow == Flow::Trap);
    if (!stops && at + 1 < ops.size()) after[at].push_back(at + 1);
    if (op.flow == Flow::Branch) after[at].push_back(op.target);
    for (const uint32_t next : after[at]) before[next].push_back(at);
  }
  const auto walk = [&](const std::vector<std::vector<uint32_t>>& edges, auto visit) {
    std::vector<bool> seen(ops.size());
    for (std::vector<uint32_t> open{barrier}; !open.empty();) {
      const uint32_t at = open.back();
      open.pop_back();
      if (seen[at]) continue;
      seen[at] = true;
      visit(ops[at].place);
      open.insert(open.end(), edges[at].begin(), edges[at].end());
    }
  };
  std::set<uint64_t>& places = entry->second;
  walk(after, [&](uint64_t place) { places.insert(place); });
  walk(before, [&](uint64_t place) { places.erase(place); });
  return places;
}

void Barriers::release(const Waiting& waiting) {
  const auto forEachReduction = [&](auto visit) {
    for (WarpRunner* runner : waiting) {
      for (const WarpRunner::Path& path : runner->paths()) {
        const Op& op = code_->ops[path.at];
        if (static_cast<Reduction>(op.variant) != Reduction::None) visit(op, runner->warp(), path.lanes);
      }
    }
  };
  uint64_t voters = 0;
  uint64_t trueVotes = 0;
  forEachReduction([&](const Op& op, Warp& warp, LaneMask lanes) {
    voters += std::popcount(lanes);
    trueVotes += std::popcount(lanes & warp.lanesWhere(op.in[2]));
  });
  const auto give = [&](const Op& op, Warp& warp, LaneMask lanes) {
    const auto reduction = static_cast<Reduction>(op.variant);
    uint64_t result = trueVotes;
    if (reduction == Reduction::All) result = static_cast<uint64_t>(trueVotes == voters);
    if (reduction == Reduction::Any) result = static_cast<uint64_t>(trueVotes > 0);
    forEachLane(lanes, [&](unsigned lane) { warp[op.out[0]][lane] = result; });
  };
  if (voters > 0) forEachReduction(give);
  for (WarpRunner* runner : waiting) runner->leaveBarrier();
}

void Barriers::breakDeadlock(Warps warps) {
  if (breakWarpgroupWaits(warps)) return;
  Waiting waiting;
  for (WarpRunner& runner : warps) {
    if (runner.barrier() != nullptr) waiting.push_back(&runner);
  }
  if (waiting.empty()) return;
  Warp& warp = waiting.front()->warp();
  const Op& op = *waiting.front()->barrier();
  Fault fault{.kind = Fault::Kind::Deadlock,
              .site = {.line = op.line},
              .position = op.position,
              .thread = warp.thread(firstLane(warp.live)),
              .barrier = numberOf(*waiting.front(), op),
              .expected = static_cast<unsigned>(warp[op.in[1]][firstLane(warp.live)])};
  if (fault.expected == 0) fault.expected = static_cast<unsigned>(waiting.size()) * kWarpSize;
  fault.arrived = arrived_[fault.barrier] * kWarpSize;
  for (WarpRunner* runner : waiting) {
    if (numberOf(*runner, *runner->barrier()) == fault.barrier) {
      fault.arrived += kWarpSize;
    } else if (!fault.otherThread) {
      fault.otherThread = runner->warp().thread(firstLane(runner->warp().live));
      fault.otherLine = runner->barrier()->line;
    }
  }
  observer_->onFault(fault);
  observer_->onBlockSync(op.position);
  release(waiting);
}

}  // namespace warpdial::trace
