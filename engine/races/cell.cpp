#include "engine/races/cell.h"

namespace warpdial::races {
namespace {

/// Whether two accesses, of which one writes, may be left unordered.
bool mayMeet(const AccessTraits& one, const AccessTraits& other, bool inOneBlock, bool isFlag) {
  const bool neitherStores = one.operation != Operation::Store && other.operation != Operation::Store;
  if (!one.order.isStrong() || !other.order.isStrong()) {
    // A loop round a compare-and-swap starts with a plain read, whose value it does not trust.
    return (one.swaps || other.swaps) && neitherStores;
  }
  if (!inOneBlock && (one.order.scope == MemoryScope::Block || other.order.scope == MemoryScope::Block)) return false;
  if (one.order.strength == Strength::Atomic && other.order.strength == Strength::Atomic) return true;
  // PTX gives a volatile access the promises of a relaxed atomic. That serves a flag, but leaves data unordered.
  return isFlag;
}

}  // namespace

void Judge::enterBlock(uint64_t block, BlockOrder& order) {
  order_ = &order;
  if (block > UINT32_MAX) largeBlocks_[static_cast<uint32_t>(block)] = block;
}

uint32_t Judge::addInstruction(const AccessTraits& traits) {
  accesses_.push_back(traits);
  if (!spareThreads_.empty()) spareThreads_.resize(accesses_.size());
  return static_cast<uint32_t>(accesses_.size() - 1);
}

Hazard::Side Judge::sideOf(const Stamp& stamp) const {
  Hazard::Side side{.block = stamp.block, .thread = stamp.thread, .access = traitsOf(stamp.instruction)};
  if (const auto large = largeBlocks_.find(stamp.block); large != largeBlocks_.end()) side.block = large->second;
  return side;
}

/// A racy kernel makes the same race millions of times.
bool Judge::isNews(const Stamp* earlier, const Visit& visit, bool inFlight) {
  constexpr size_t kRemembered = 8191;
  const Stamp& later = visit.stamp;
  uint64_t key = uint64_t{later.instruction} << 16 | static_cast<uint16_t>(visit.region);
  if (earlier != nullptr) {
    const uint64_t sort = uint64_t{inFlight} << 2 | uint64_t{earlier->block == later.block} << 1 |
                          uint64_t{earlier->warp() == later.warp()};
    key |= (uint64_t{earlier->instruction + 1U} << 3 | sort) << 37;
  }
  noted_.resize(kRemembered, UINT64_MAX);
  return std::exchange(noted_[key % kRemembered], key) != key;
}

void Judge::note(const Stamp* earlier, const Visit& visit, bool inFlight) {
  if (earlier != nullptr && earlier->block != visit.stamp.block) ++racesBetweenBlocks_;
  if (!isNews(earlier, visit, inFlight)) return;
  Hazard hazard{.later = sideOf(visit.stamp),
                .space = visit.space,
                .region = visit.region,
                .address = visit.address,
                .barrier = order_->barrierPosition(),
                .inFlight = inFlight};
  if (earlier != nullptr) hazard.earlier = sideOf(*earlier);

  if (!log_->wants(hazard)) return;
  if (earlier != nullptr) hazard.gap = order_->gapBefore(*earlier, visit.stamp.thread);
  log_->note(hazard);
}

void Judge::check(const Cell& cell, const History& history, const Visit& visit) {
  const AccessTraits& now = traitsOf(visit.stamp.instruction);
  Time dead = 1;
  if (visit.space == Space::Shared) dead = order_->lastBarrier();
  for (const Stamp& earlier : history) {
    if (earlier.time < dead) return;
    const AccessTraits& before = traitsOf(earlier.instruction);
    const bool inOneBlock = earlier.block == visit.stamp.block;
    if (mayMeet(before, now, inOneBlock, cell.isFlag) || isSpare(earlier)) continue;
    // A write that a thread has seen is over, as when the last block puts the counter back to 0.
    if (earlier.observed != 0 && (inOneBlock || before.order.scope == MemoryScope::Device)) continue;
    if (!order_->isOrdered(earlier, before.operation, visit.stamp.thread, now.order.isStrong())) note(&earlier, visit);
  }
}

void Judge::visit(Cell& cell, const Visit& visit) {
  if (isSpare(visit.stamp)) return;
  const AccessTraits& now = traitsOf(visit.stamp.instruction);
  const bool polls = now.order.isStrong() && now.polls(visit.space);
  cell.isFlag |= polls;
  // Threads may all store one value: the outcome is the same in any order.
  if (!visit.silent || now.operation != Operation::Store) check(cell, cell.stores, visit);
  check(cell, cell.atomics, visit);
  if (now.operation != Operation::Load) check(cell, cell.reads, visit);

  if (polls || (now.order.strength == Strength::Atomic && now.givesValue)) {
    for (History* history : {&cell.stores, &cell.atomics}) {
      for (Stamp& write : *history) write.observed = traitsOf(write.instruction).order.isStrong() ? 1 : 0;
    }
  }
  Time dead = 0;
  if (visit.space == Space::Shared) dead = order_->lastBarrier();
  remember(cell.historyOf(now.operation), visit.stamp, dead);
  if (now.operation != Operation::Load) cell.changed = visit.stamp.time;
}

}  // namespace warpdial::races
