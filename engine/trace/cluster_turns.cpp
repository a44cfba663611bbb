#include "engine/trace/cluster_turns.h"

#include "engine/base/clusters.h"
#include "engine/base/error.h"
#include "engine/trace/async_events.h"
#include "engine/trace/stalls.h"
#include "engine/trace/warpgroups.h"

namespace warpdial::trace {
namespace {

/// A block that does not seem to wait gives way all the same, since it may be counting its tries.
constexpr unsigned kRoundsInTurn = 8;

bool hasEnded(const Block* block) { return block->hasEnded; }

/// What was computed once from the addresses of shared variables must follow the rank.
void giveRank(Block& block, unsigned rank) {
  block.hasEnded = false;
  block.memory.clusterPhase = 0;
  block.memory.atClusterBarrier = block.memory.mayPassClusterBarrier = {};
  if (std::exchange(block.memory.rank, rank) == rank) return;
  for (WarpRunner& runner : block.warps) {
    Warp& warp = runner.warp();
    warp[slotOf(Special::RankBits)].fill(uint64_t{rank} << kRankShift);
    for (const Op& op : warp.code->prologue) op.run(op, warp, kAllLanes);
  }
}

/// A thread, and the op that it stands at.
struct StandingThread {
  unsigned thread = 0;
  const Op* op = nullptr;
};

/// The first thread of the lanes that `choose` picks from a warp's path.
std::optional<StandingThread> findThread(const Block& block, auto choose) {
  for (const WarpRunner& runner : block.warps) {
    for (const WarpRunner::Path& path : runner.paths()) {
      const Warp& warp = runner.warp();
      if (const LaneMask lanes = choose(warp, path))
        return StandingThread{.thread = warp.thread(firstLane(lanes)), .op = &warp.code->ops[path.at]};
    }
  }
  return std::nullopt;
}

std::optional<StandingThread> findThreadAtClusterBarrier(const Block& block) {
  return findThread(block, [](const Warp& warp, const WarpRunner::Path& path) {
    return path.waiting && isClusterWait(warp.code->ops[path.at]) ? path.lanes : 0;
  });
}

}  // namespace

const Block& runningBlockOf(const Block& head) {
  for (const Block& mate : head.mates) {
    if (mate.memory.rank == head.runningRank) return mate;
  }
  return head;  // NOLINT(bugprone-return-const-ref-from-parameter): no block is a temporary.
}

void ClusterTurns::start(Tracer& tracer, Block& head, uint64_t index) {
  const ClusterGrid grid(tracer.launch());
  const unsigned own = grid.rankOf(index);
  giveRank(head, own);
  for (unsigned mate = 0; mate < head.mates.size(); ++mate) giveRank(head.mates[mate], mate < own ? mate : mate + 1);
  std::array<uint64_t, kMostClusterBlocks> indices{};
  for (unsigned rank = 0; rank < grid.size(); ++rank) indices[rank] = grid.blockOf(grid.clusterOf(index), rank);
  if (grid.size() > 1) tracer.observer_->beginCluster(std::span(indices).first(grid.size()));
  const ClusterTurns turns(tracer, head);
  for (unsigned rank = 0; rank < grid.size(); ++rank) {
    if (rank > 0) tracer.suspend();
    tracer.startOneBlock(*turns.blocks_[rank], indices[rank]);
    head.runningRank = rank;
  }
}

ClusterTurns::ClusterTurns(Tracer& tracer, Block& head) : tracer_(tracer), head_(head) {
  blocks_[head.memory.rank] = &head;
  for (Block& mate : head.mates) blocks_[mate.memory.rank] = &mate;
  for (Block* block : blocks()) tracer.memory_.joinCluster(block->memory);
}

void ClusterTurns::switchTo(Block& block) {
  tracer_.memory_.enterBlock(block.memory);
  const Block& before = *blocks_[std::exchange(head_.runningRank, block.memory.rank)];
  if (&before == &block) return;
  if (!before.hasEnded) tracer_.suspend();
  tracer_.observer_->resumeBlock(block.index);
}

/// Threads that have exited count as arrived.
void ClusterTurns::openBarrierIfFull() {
  LaneMask arrived = 0;
  for (const Block* block : blocks()) {
    for (const WarpRunner& runner : block->warps) {
      const LaneMask lanes = block->memory.atClusterBarrier[runner.warp().index];
      if ((runner.warp().live & ~lanes) != 0) return;
      arrived |= lanes;
    }
  }
  if (arrived == 0) return;
  for (Block* block : blocks()) {
    BlockMemory& memory = block->memory;
    ++memory.clusterPhase;
    for (size_t warp = 0; warp < block->warps.size(); ++warp)
      memory.mayPassClusterBarrier[warp] |= std::exchange(memory.atClusterBarrier[warp], 0);
  }
}

bool ClusterTurns::passBarrier(Block& block) {
  if (!tracer_.code().hasClusterBarrier) return false;
  openBarrierIfFull();
  bool passed = false;
  for (WarpRunner& runner : block.warps) {
    const Warp& warp = runner.warp();
    LaneMask& mayPass = block.memory.mayPassClusterBarrier[warp.index];
    LaneMask passing = 0;
    for (const WarpRunner::Path& path : runner.paths()) {
      const Op& op = warp.code->ops[path.at];
      if (!path.waiting || !isClusterWait(op) || (path.lanes & ~mayPass) != 0) continue;
      passing |= path.lanes;
      warp.observer->onClusterPass({.warp = warp.index, .lanes = path.lanes, .line = op.line, .position = op.position},
                                   block.memory.clusterPhase - 1);
    }
    mayPass &= ~passing;
    passed |= passing != 0 && runner.leaveClusterBarrier(~passing);
  }
  return passed;
}

/// `end` is the tracer's count of instructions at which the turn ends at the latest.
ClusterTurns::Turn ClusterTurns::giveTurn(Block& block, uint64_t end) {
  switchTo(block);
  const bool passed = passBarrier(block);
  for (unsigned round = 0; round < kRoundsInTurn && tracer_.instructions_ < end; ++round) {
    const uint64_t used = tracer_.runRound(block);
    if (std::ranges::all_of(block.warps, &WarpRunner::finished)) {
      block.hasEnded = true;
      tracer_.observer_->endBlock();
      break;
    }
    const bool released = block.barriers.releaseFull(block.warps);
    if (passBarrier(block) || released) continue;
    if (used == 0 && !findThreadAtClusterBarrier(block)) {
      block.barriers.breakDeadlock(block.warps);
    } else if (seemsToWait(block, *tracer_.running_)) {
      return round == 0 && !passed ? Turn::Idle : Turn::Waits;
    }
    if (meetsOtherBlocks(block)) break;
  }
  return Turn::Busy;
}

/// It starts after the block that ran last, so that calls with a small budget reach them all.
ClusterTurns::Turn ClusterTurns::giveEachATurn(uint64_t end) {
  Turn busiest = Turn::Idle;
  const size_t last = head_.runningRank;
  for (size_t step = 1; step <= blocks().size(); ++step) {
    Block& block = *blocks_[(last + step) % blocks().size()];
    if (block.hasEnded) continue;
    if (tracer_.instructions_ >= end) return Turn::Busy;
    busiest = std::max(busiest, giveTurn(block, end));
  }
  return busiest;
}

BlockTurn ClusterTurns::run(uint64_t budget, Tracer::OnWait onWait, const std::stop_token& stop) {
  const uint64_t before = tracer_.instructions_;
  const uint64_t end = before + std::min(budget, UINT64_MAX - before);
  const uint64_t mostBytes = mostResidentBytes(tracer_.memory_);
  BlockTurn turn{.status = BlockStatus::OutOfBudget};
  for (unsigned idleRounds = 0; tracer_.instructions_ < end && tracer_.residentBytes() <= mostBytes;) {
    throwIfCancelled(stop);
    const Turn busiest = giveEachATurn(end);
    if (std::ranges::all_of(blocks(), hasEnded)) {
      if (!head_.mates.empty()) tracer_.observer_->endCluster();
      turn = {.status = BlockStatus::Finished, .progressed = true};
      break;
    }
    const std::optional<Fault> wait = busiest == Turn::Idle ? findEndlessWait() : std::nullopt;
    if (wait && wait->site.space != Space::Global) {
      tracer_.reportFault(*wait);
      turn.status = BlockStatus::Hung;
      break;
    }
    if (tracer_.polls() && onWait == Tracer::OnWait::Return && waitsForOtherBlocks(blocks(), idleRounds, turn)) break;
  }
  // The caller may suspend the running block, so that must be one that has not ended.
  const auto unfinished = std::ranges::find_if_not(blocks(), hasEnded);
  if (blocks_[head_.runningRank]->hasEnded && unfinished != blocks().end()) switchTo(**unfinished);
  turn.instructions = tracer_.instructions_ - before;
  return turn;
}

void ClusterTurns::runLanesAhead() {
  for (Block* block : blocks()) {
    if (block->hasEnded) continue;
    switchTo(*block);
    tracer_.instructions_ += trace::runLanesAhead(*block);
  }
}

bool ClusterTurns::isStuck(Block& block) {
  if (block.hasEnded) return true;
  switchTo(block);
  return !passBarrier(block) && cannotGoOn(block, *tracer_.running_, tracer_.instructions_) &&
         !block.barriers.releaseFull(block.warps);
}

/// The block that the fault is of becomes the running one.
std::optional<Fault> ClusterTurns::findEndlessWait() {
  if (!std::ranges::all_of(blocks(), [&](Block* block) { return isStuck(*block); })) return std::nullopt;
  std::optional<Fault> chosen;
  for (Block* block : blocks()) {
    const std::optional<Fault> wait = describeWait(*block, *tracer_.running_);
    // A wait for global memory comes first, as another cluster may yet end it.
    if (!wait || (chosen && (chosen->site.space == Space::Global || wait->site.space != Space::Global))) continue;
    chosen = wait;
    switchTo(*block);
  }
  if (chosen) return chosen;
  for (Block* block : blocks()) {
    auto shortage = findRegisterShortage(block->warps);
    if (!shortage) continue;
    switchTo(*block);
    return shortage;
  }
  return describeDeadlock();
}

std::optional<Fault> ClusterTurns::describeDeadlock() {
  Fault fault{.kind = Fault::Kind::ClusterDeadlock};
  Block* waiting = nullptr;
  for (Block* block : blocks()) {
    const auto& arrived = block->memory.atClusterBarrier;
    for (const WarpRunner& runner : block->warps) {
      fault.expected += std::popcount(runner.warp().live);
      fault.arrived += std::popcount(runner.warp().live & arrived[runner.warp().index]);
    }
    const auto absent = findThread(
        *block, [&](const Warp& warp, const WarpRunner::Path& path) { return path.lanes & ~arrived[warp.index]; });
    if (absent && !fault.otherThread) {
      fault.otherThread = absent->thread;
      fault.otherLine = absent->op->line;
      fault.rank = block->memory.rank;
    }
    const auto waiter = findThreadAtClusterBarrier(*block);
    if (!waiter || waiting != nullptr) continue;
    waiting = block;
    fault.site = {.line = waiter->op->line, .space = Space::Shared};
    fault.position = waiter->op->position;
    fault.thread = waiter->thread;
  }
  if (waiting == nullptr) return std::nullopt;
  switchTo(*waiting);
  return fault;
}

void ClusterTurns::switchToBusyBlock() {
  const auto busy =
      std::ranges::find_if_not(blocks(), [&](Block* one) { return seemsToWait(*one, *tracer_.running_); });
  if (busy != blocks().end()) switchTo(**busy);
}

void ClusterTurns::abandon() {
  if (head_.mates.empty()) return;
  for (const Block* block : blocks()) {
    if (!block->hasEnded && block->memory.rank != head_.runningRank) tracer_.observer_->resumeBlock(block->index);
  }
  tracer_.observer_->endCluster();
}

bool ClusterTurns::runMates() {
  Turn busiest = Turn::Idle;
  for (Block& mate : head_.mates) {
    if (!mate.hasEnded) busiest = std::max(busiest, giveTurn(mate, UINT64_MAX));
  }
  switchTo(head_);
  return busiest == Turn::Busy;
}

bool ClusterTurns::areMatesStuck() {
  const bool stuck = std::ranges::all_of(head_.mates, [&](Block& mate) { return isStuck(mate); });
  switchTo(head_);
  return stuck;
}

}  // namespace warpdial::trace
