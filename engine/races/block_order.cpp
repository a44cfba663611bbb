#include "engine/races/block_order.h"

namespace warpdial::races {
namespace {

constexpr auto kBlock = static_cast<size_t>(MemoryScope::Block);
constexpr auto kDevice = static_cast<size_t>(MemoryScope::Device);
constexpr uint64_t kFlagBytes = 4;

ReleaseGraph::Node nodeAt(const std::unordered_map<uint64_t, ReleaseGraph::Node>& flags, uint64_t word) {
  const auto found = flags.find(word);
  if (found == flags.end()) return ReleaseGraph::kEmpty;
  return found->second;
}

}  // namespace

void BlockOrder::beginBlock(uint32_t block) {
  block_ = block;
  blockStart_ = lastBarrier_ = ++now_;
  barrierPosition_ = 0;
  if (!std::exchange(hasKnowledge_, false)) return;
  for (WarpOrder& warp : warps_) {
    warp.knowledge = {};
    warp.lock.reset();
  }
  objects_.clear();
  flags_.clear();
}

void BlockOrder::merge(Knowledge& into, const Knowledge& other) {
  ReleaseGraph& graph = grid_->graph;
  into.acquired = graph.join(into.acquired, other.acquired);
  into.seen = graph.join(into.seen, other.seen);
  for (const size_t scope : {kBlock, kDevice}) {
    into.pending[scope] = graph.join(into.pending[scope], other.pending[scope]);
    into.released[scope] = graph.join(into.released[scope], other.released[scope]);
  }
  into.waited |= other.waited;
}

/// Sharing `released` lets one thread raise the flag for all that fenced before the barrier, as is usual.
void BlockOrder::syncBlock(uint32_t position) {
  lastBarrier_ = ++now_;
  barrierPosition_ = position;
  if (!hasKnowledge_) return;
  Knowledge all;
  const Knowledge* last = nullptr;
  for (const WarpOrder& warp : warps_) {
    if (last == nullptr || warp.knowledge != *last) merge(all, warp.knowledge);
    last = &warp.knowledge;
  }
  for (WarpOrder& warp : warps_) warp.knowledge = all;
}

void BlockOrder::syncWarp(unsigned warp, LaneMask lanes, bool ordersWrites) {
  warps_[warp].lastSync = ++now_;
  const auto synchronise = [&](LaneOrder& order) {
    if (lanes == kAllLanes) {
      order.all = now_;
      return;
    }
    order.known.resize(kWarpSize);
    Clock joint{};
    forEachLane(lanes, [&](unsigned lane) {
      for (unsigned i = 0; i < kWarpSize; ++i) joint[i] = std::max(joint[i], order.known[lane][i]);
      joint[lane] = now_;
    });
    forEachLane(lanes, [&](unsigned lane) { order.known[lane] = joint; });
  };
  synchronise(warps_[warp].reads);
  if (ordersWrites) synchronise(warps_[warp].writes);
}

BlockOrder::Node BlockOrder::release(unsigned warp, LaneMask lanes, Node earlier) {
  hasKnowledge_ = true;
  ReleaseGraph& graph = grid_->graph;
  const WarpOrder& own = warps_[warp];
  const Node before = graph.join(earlier, graph.join(own.knowledge.acquired, own.knowledge.seen));
  return graph.add({.block = block_,
                    .warp = warp,
                    .lanes = lanes,
                    .time = ++now_,
                    .warpTime = own.lastSync,
                    .blockTime = lastBarrier_},
                   before);
}

void BlockOrder::arrive(uint64_t object, unsigned warp, BlockOrder& home) {
  home.hasKnowledge_ = true;
  Knowledge given = warps_[warp].knowledge;
  Knowledge& held = home.objects_[object];
  given.acquired = held.acquired = release(warp, kAllLanes, held.acquired);
  merge(held, given);
}

void BlockOrder::pass(uint64_t object, unsigned warp, const BlockOrder& home) {
  const auto found = home.objects_.find(object);
  if (found == home.objects_.end()) return;
  hasKnowledge_ = true;
  merge(warps_[warp].knowledge, found->second);
}

void BlockOrder::fence(unsigned warp, LaneMask lanes, MemoryOrder order) {
  Knowledge& knowledge = warps_[warp].knowledge;
  const auto scope = static_cast<size_t>(order.scope);
  if (order.acquires) knowledge.acquired = grid_->graph.join(knowledge.acquired, knowledge.pending[scope]);
  if (order.releases) {
    knowledge.released[kBlock] = knowledge.released[scope] = release(warp, lanes, knowledge.released[kBlock]);
  } else {
    ++now_;
  }
  std::optional<Lock>& lock = warps_[warp].lock;
  for (size_t each = kBlock; lock && order.acquires && each <= scope; ++each) {
    if (lock->fenced[each] == 0) lock->fenced[each] = now_;
  }
}

/// A thread that takes a lock may have to wait for another, so it must fence before it uses what the lock guards. It
/// would get away without in a trace where it happens to come first. To show that too, what it did before that fence
/// is left out of what it hands over.
BlockOrder::Node BlockOrder::withoutUnfencedPart(const WarpOrder& warp, Node released, size_t scope) {
  const Release* last = grid_->graph.releaseOf(released);
  if (!warp.lock || last == nullptr || &warps_[last->warp] != &warp || last->time <= warp.lock->taken ||
      last->blockTime > warp.lock->taken)
    return released;
  Release cut = *last;
  cut.gapStart = warp.lock->taken;
  cut.gapEnd = warp.lock->fenced[scope];
  return grid_->graph.add(cut, warp.knowledge.acquired);
}

void BlockOrder::handOver(uint64_t word, Space space, MemoryScope scope, ByScope released) {
  const auto add = [&](auto& flags, Node node) {
    if (node != ReleaseGraph::kEmpty) flags[word] = grid_->graph.join(nodeAt(flags, word), node);
  };
  hasKnowledge_ = true;
  add(flags_, released[kBlock]);
  if (space == Space::Global && scope == MemoryScope::Device) add(grid_->flags, released[kDevice]);
}

void BlockOrder::take(uint64_t word, const Touch& touch, const AccessTraits& traits, unsigned lane,
                      const BlockOrder& home) {
  ReleaseGraph& graph = grid_->graph;
  WarpOrder& warp = warps_[touch.request.warp];
  Knowledge& knowledge = warp.knowledge;
  const bool takesLock = traits.waits && hasLane(touch.sets, lane) && !traits.order.acquires;
  if (takesLock) warp.lock = {.word = word, .taken = ++now_};
  knowledge.waited |= traits.polls(touch.site.space);
  if (traits.waits) warp.lastWait = now_;
  hasKnowledge_ |= takesLock || knowledge.waited;

  const Node fromBlock = nodeAt(home.flags_, word);
  Node fromDevice = ReleaseGraph::kEmpty;
  if (touch.site.space == Space::Global && traits.order.scope == MemoryScope::Device)
    fromDevice = nodeAt(grid_->flags, word);
  if (fromBlock == ReleaseGraph::kEmpty && fromDevice == ReleaseGraph::kEmpty) return;
  hasKnowledge_ = true;
  const auto learn = [&](Node& into) { into = graph.join(graph.join(into, fromBlock), fromDevice); };
  // The block that draws the last ticket from a counter reads the others' results with no fence, in CUDA's own sample.
  const bool drawsTicket = traits.operation == Operation::Atomic && !traits.order.isStated && !traits.waits &&
                           !traits.swaps && !hasLane(touch.silent, lane);
  if (traits.order.acquires || drawsTicket) {
    learn(knowledge.acquired);
    return;
  }
  knowledge.pending[kBlock] = graph.join(knowledge.pending[kBlock], fromBlock);
  learn(knowledge.pending[kDevice]);
  if (!takesLock) learn(knowledge.seen);
}

void BlockOrder::synchronise(const Touch& touch, const AccessTraits& traits, BlockOrder& home) {
  const Request& request = touch.request;
  WarpOrder& warp = warps_[request.warp];
  const auto forEachWord = [&](auto visit) {
    std::optional<uint64_t> last;  // Lanes mostly poll one word together.
    forEachLane(request.lanes, [&](unsigned lane) {
      const uint64_t start = request.addresses[lane] / kFlagBytes;
      if (std::exchange(last, start) == start && !hasLane(touch.sets, lane)) return;
      for (uint64_t i = 0; i < divideUp(touch.site.bytes, kFlagBytes); ++i) visit(start + i, lane);
    });
  };
  ByScope released = warp.knowledge.released;
  // A compare-and-swap that fails writes nothing.
  const bool writes = traits.operation != Operation::Load && (!traits.swaps || touch.silent != request.lanes);
  if (writes && traits.order.releases) released.fill(release(request.warp, request.lanes, released[kBlock]));
  // Handing over comes first, since the lanes of one atomic instruction may be telling each other.
  if (writes && released[kBlock] != ReleaseGraph::kEmpty) {
    forEachWord([&](uint64_t word, unsigned lane) {
      ByScope given = released;
      if (warp.lock && warp.lock->word == word && hasLane(touch.clears, lane)) {
        for (const size_t scope : {kBlock, kDevice}) given[scope] = withoutUnfencedPart(warp, released[scope], scope);
        warp.lock.reset();
      }
      home.handOver(word, touch.site.space, traits.order.scope, given);
    });
  }
  const bool mayLearn = traits.givesValue || traits.order.acquires;
  if (mayLearn && (traits.polls(touch.site.space) || !home.flags_.empty() || !grid_->flags.empty()))
    forEachWord([&](uint64_t word, unsigned lane) { take(word, touch, traits, lane, home); });
}

bool BlockOrder::isOrderedBySync(const Stamp& earlier, Operation operation, unsigned thread, bool isStrong) {
  WarpOrder& warp = warps_[thread / kWarpSize];
  const bool isOwnBlock = earlier.block == block_;
  if (isOwnBlock && earlier.warp() == thread / kWarpSize) {
    const LaneOrder& lanes = operation == Operation::Load ? warp.reads : warp.writes;
    if (earlier.time < lanes.all ||
        (!lanes.known.empty() && earlier.time < lanes.known[thread % kWarpSize][earlier.lane()]))
      return true;
  }
  if (!hasKnowledge_) return false;
  if (isOwnBlock && earlier.time < warp.warps[earlier.warp()]) return true;
  if (const Release* cover = grid_->graph.findCover(warp.knowledge.acquired, earlier)) {
    if (isOwnBlock && cover->lanes == kAllLanes && cover->gapEnd == 0)
      warp.warps[cover->warp] = std::max(warp.warps[cover->warp], cover->time);
    return true;
  }
  return isStrong && grid_->graph.findCover(warp.knowledge.seen, earlier) != nullptr;
}

Gap BlockOrder::gapBefore(const Stamp& earlier, unsigned thread) {
  const WarpOrder& warp = warps_[thread / kWarpSize];
  const Knowledge& knowledge = warp.knowledge;
  if (grid_->graph.findCover(knowledge.pending[kDevice], earlier) != nullptr) return Gap::NoAcquire;
  if (earlier.block != block_) return knowledge.waited ? Gap::NoRelease : Gap::NoSync;
  // Within a block, and still more within a warp, a loop on a volatile word is often no wait for this access.
  const bool isOtherWarp = earlier.warp() != thread / kWarpSize;
  if (warp.lastWait >= lastBarrier_ && (isOtherWarp || warp.lock)) return Gap::NoRelease;
  return Gap::NoSync;
}

}  // namespace warpdial::races
