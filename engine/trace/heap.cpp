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
  if (bytes > bytes_ - usedBytes_ || 3 * gapAround(bytes) > end_ - next_) return 0;
  usedBytes_ += bytes;
  const uint64_t base = next_ + gapAround(bytes);
  next_ = roundUp(base + bytes, kAlignment) + gapAround(bytes);
  allocations_.push_back({.bounds = {.base = base, .bytes = bytes}});
  return base;
}

size_t Heap::indexNear(uint64_t address) const {
  const auto startsBefore = [&](const Allocation& one) {
    return one.bounds.base - gapAround(one.bounds.bytes) <= address;
  };
  return std::ranges::partition_point(allocations_.begin() + 1, allocations_.end(), startsBefore) -
         allocations_.begin() - 1;
}

bool Heap::release(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  if (allocations_.empty()) return false;
  Allocation& allocation = allocations_[indexNear(address)];
  if (allocation.freed || allocation.bounds.base != address) return false;
  allocation.freed = true;
  usedBytes_ -= allocation.bounds.bytes;
  return true;
}

Heap::Allocation Heap::nearest(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  if (allocations_.empty()) return {};
  return allocations_[indexNear(address)];
}

}  // namespace warpdial::trace
