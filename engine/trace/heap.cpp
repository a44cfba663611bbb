#include "engine/trace/heap.h"

namespace warpdial::trace {
namespace {

constexpr uint64_t kAlignment = 16;
constexpr uint64_t kLeastGapBytes = 128;

/// The unused bytes on each side of a block.
uint64_t gapAround(uint64_t bytes) { return roundUp(std::max(bytes, kLeastGapBytes), kAlignment); }

}  // namespace

uint64_t Heap::allocate(uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  bytes = std::max<uint64_t>(bytes, 1);
  if (bytes > bytes_ - state_.usedBytes || 3 * gapAround(bytes) > end_ - state_.next) return 0;
  state_.usedBytes += bytes;
  const uint64_t base = state_.next + gapAround(bytes);
  state_.next = roundUp(base + bytes, kAlignment) + gapAround(bytes);
  state_.allocations.push_back({.bounds = {.base = base, .bytes = bytes}});
  return base;
}

size_t Heap::indexNear(uint64_t address) const {
  const auto startsBefore = [&](const Allocation& one) {
    return one.bounds.base - gapAround(one.bounds.bytes) <= address;
  };
  return std::ranges::partition_point(state_.allocations.begin() + 1, state_.allocations.end(), startsBefore) -
         state_.allocations.begin() - 1;
}

bool Heap::release(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  if (state_.allocations.empty()) return false;
  Allocation& allocation = state_.allocations[indexNear(address)];
  if (allocation.freed || allocation.bounds.base != address) return false;
  allocation.freed = true;
  state_.usedBytes -= allocation.bounds.bytes;
  return true;
}

Heap::Allocation Heap::nearest(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  if (state_.allocations.empty()) return {};
  return state_.allocations[indexNear(address)];
}

}  // namespace warpdial::trace
