#include "engine/trace/stalls.h"

#include <numeric>

#include "engine/trace/cluster_memory.h"
#include "engine/trace/warpgroups.h"

namespace warpdial::trace {
namespace {

using Path = WarpRunner::Path;

/// The outermost one that holds the op, or null.
const Loop* waitingLoopAt(const Code& code, uint32_t position) {
  const Loop* found = nullptr;
  for (const Loop& loop : code.loops) {
    if (loop.poll && loop.holds(position)) found = &loop;
  }
  return found;
}

/// For each thread: the waiting loop that it is in, or else the op at which it waits. Absent if any does neither.
std::optional<std::vector<const void*>> waitingPlaces(const Block& block, const Code& code) {
  std::vector<const void*> places(block.warps.size() * kWarpSize);
  for (const WarpRunner& runner : block.warps) {
    for (const Path& path : runner.paths()) {
      const void* place = waitingLoopAt(code, path.at);
      if (place == nullptr && !path.waiting) return std::nullopt;
      if (place == nullptr) place = &code.ops[path.at];
      forEachLane(path.lanes, [&](unsigned lane) { places[runner.warp().thread(lane)] = place; });
    }
  }
  return places;
}

bool allWait(const WarpRunner& runner, const Code& code) {
  return std::ranges::all_of(runner.paths(),
                             [&](const Path& path) { return path.waiting || waitingLoopAt(code, path.at) != nullptr; });
}

/// Lets every path go round its loop a few times. False as soon as one leaves it, or changes memory.
bool staysPut(Block& block, const Code& code, uint64_t& used) {
  constexpr unsigned kTurns = 4;
  const auto before = waitingPlaces(block, code);
  uint64_t slice = 1;
  for (const Loop& loop : code.loops) {
    if (loop.poll) slice = std::max<uint64_t>(slice, loop.latch - loop.head + 1);
  }
  std::vector<const Op*> arrivals;
  for (WarpRunner& runner : block.warps) {
    runner.warp().changedMemory = false;
    for (size_t turn = 0; turn < kTurns * runner.paths().size(); ++turn) {
      // A stretch at a time, or a thread could leave its loop and come back to it unseen.
      for (const uint64_t end = used + slice; used < end;) {
        const uint64_t ops = runner.runPath(turn / kTurns, 1, arrivals);
        used += ops;
        for (const Op* op : arrivals) block.barriers.arrive(runner, *op);
        if (!arrivals.empty() || runner.warp().changedMemory || !allWait(runner, code)) return false;
        if (ops == 0) break;
      }
    }
  }
  return waitingPlaces(block, code) == before;
}

Fault waitOf(const Op& poll, Warp& warp, unsigned lane) {
  const uint64_t address = warp[poll.in[0]][lane] + poll.offset;
  Location location = fromGeneric(address);
  if (poll.space) location = {.space = *poll.space, .address = address};
  if (location.space != Space::Global) location.address = static_cast<uint32_t>(address);
  std::optional<unsigned> rank;
  if (location.space == Space::Shared && warp.memory->clusterBlocks() > 1) {
    const ClusterAddress at = clusterAddressOf(address);
    location.address = at.address;
    if (at.rank != runningRank(warp)) rank = at.rank;
  }
  const bool isPhase = poll.role == Role::TestsPhase;
  return {.kind = isPhase ? Fault::Kind::EndlessPhase : Fault::Kind::EndlessWait,
          .site = {.line = poll.line,
                   .space = location.space,
                   .bytes = ptx::sizeOf(poll.type),
                   .region = warp.memory->regionNear(location)},
          .position = poll.position,
          .thread = warp.thread(lane),
          .address = location.address,
          .rank = rank};
}

/// The line of a loop's `for` or `while` is that of its last branch.
int lineOf(const Code& code, const Loop& loop) {
  for (uint32_t at = loop.latch; at > loop.head; --at) {
    if (code.ops[at].line != 0) return code.ops[at].line;
  }
  return code.ops[loop.head].line;
}

}  // namespace

uint64_t runLanesAhead(Block& block) {
  constexpr uint64_t kSlice = 512;
  uint64_t used = 0;
  std::vector<const Op*> arrivals;
  for (WarpRunner& runner : block.warps) {
    for (size_t rank = runner.paths().size(); rank-- > 1;) used += runner.runPath(rank, kSlice, arrivals);
    for (const Op* op : std::exchange(arrivals, {})) block.barriers.arrive(runner, *op);
  }
  return used;
}

std::optional<Fault> findEndlessWait(Block& block, const Code& code, uint64_t& used) {
  if (!code.hasWaitingLoop || !cannotGoOn(block, code, used)) return std::nullopt;
  return describeWait(block, code);
}

bool cannotGoOn(Block& block, const Code& code, uint64_t& used) {
  return std::ranges::all_of(block.warps, [&](const WarpRunner& runner) { return allWait(runner, code); }) &&
         staysPut(block, code, used);
}

std::optional<Fault> describeWait(Block& block, const Code& code) {
  std::vector<Fault> waits;
  std::optional<std::pair<unsigned, int>> atBarrier;  // A thread, with its line.
  for (WarpRunner& runner : block.warps) {
    for (const Path& path : runner.paths()) {
      if (const Loop* loop = waitingLoopAt(code, path.at)) {
        waits.push_back(waitOf(code.ops[loop->poll.value()], runner.warp(), firstLane(path.lanes)));
      } else if (!atBarrier) {
        atBarrier.emplace(runner.warp().thread(firstLane(path.lanes)), code.ops[path.at].line);
      }
    }
  }
  if (waits.empty()) return std::nullopt;
  Fault wait = *std::ranges::min_element(waits, {}, [](const Fault& one) { return one.site.space != Space::Global; });
  if (wait.site.space != Space::Global) {
    if (auto shortage = findRegisterShortage(block.warps)) return shortage;
  }
  const auto other = std::ranges::find_if(waits, [&](const Fault& one) { return one.position != wait.position; });
  if (atBarrier) std::tie(wait.otherThread, wait.otherLine) = *atBarrier;
  if (other != waits.end()) std::tie(wait.otherThread, wait.otherLine) = std::pair(other->thread, other->site.line);
  return wait;
}

bool seemsToWait(Block& block, const Code& code) {
  return std::ranges::all_of(block.warps, [&](WarpRunner& runner) {
    return runner.warp().yields || runner.spinDetector().isSpinning() || allWait(runner, code);
  });
}

bool meetsOtherBlocks(Block& block) {
  return std::ranges::any_of(block.warps, [](WarpRunner& runner) { return runner.warp().meetsIn == Space::Global; });
}

bool waitsForOtherBlocks(std::span<Block* const> blocks, unsigned& idleRounds, BlockTurn& turn) {
  // A wait loop with barriers in it polls only in some of its rounds, and a block must poll before it can be said to
  // wait.
  constexpr unsigned kIdleRoundsOfAWait = 4;
  bool progressed = false;
  bool spins = false;
  turn.meets = false;
  for (Block* block : blocks) {
    // Each warp is asked, so that none reports the same progress twice.
    for (WarpRunner& runner : block->warps) {
      progressed |= runner.spinDetector().takeProgress();
      spins |= !runner.finished() && runner.spinDetector().isSpinning();
    }
    turn.meets |= !block->hasEnded && meetsOtherBlocks(*block);
  }
  if (progressed) {
    turn.progressed = true;
    idleRounds = 0;
  } else if (spins && ++idleRounds == kIdleRoundsOfAWait) {
    turn.status = BlockStatus::Waiting;
  }
  // A look that finds nothing new lets no thread go on, so the block need not stop for it.
  if (turn.meets && turn.progressed) turn.status = BlockStatus::Waiting;
  return turn.status == BlockStatus::Waiting;
}

uint64_t mostResidentBytes(const Memory& memory) {
  constexpr uint64_t kMaxBytesForBlock = 128 << 20;
  // A running program needs all of a block's writes, and they are no more than the memory that it has.
  if (memory.device().map().keepsAddresses()) return UINT64_MAX;
  return memory.residentBytes() + kMaxBytesForBlock;
}

/// Of the loops around the thread, it names the one that has made the most passes each time that it was entered.
Fault describeCutShort(const Block& block, const Code& code, std::span<const int64_t> entries) {
  Fault fault{.kind = Fault::Kind::CutShort};
  bool found = false;
  for (const WarpRunner& runner : block.warps) {
    for (const Path& path : runner.paths()) {
      if (found) break;
      fault.position = path.at;
      fault.thread = runner.warp().thread(firstLane(path.lanes));
      found = !path.waiting;
    }
  }
  std::vector<int64_t> runs(entries.size());
  std::partial_sum(entries.begin(), entries.end(), runs.begin());
  fault.site.line = code.ops[fault.position].line;
  int64_t most = -1;
  for (const Loop& loop : code.loops) {
    const int64_t passes = runs[loop.latch] / std::max<int64_t>(runs[loop.head] - runs[loop.latch], 1);
    if (!loop.holds(fault.position) || passes <= most) continue;
    most = passes;
    fault.otherLine = fault.site.line = lineOf(code, loop);
  }
  return fault;
}

}  // namespace warpdial::trace
