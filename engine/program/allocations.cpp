#include "engine/program/allocations.h"

#include "engine/base/error.h"
#include "engine/trace/lazy_buffer.h"

namespace warpdial {
namespace {

uint64_t granulesFor(uint64_t bytes) { return divideUp(bytes, kGranuleBytes) + 1; }

}  // namespace

Allocation* Allocations::place(uint64_t bytes, protocol::MemoryKind kind) {
  const uint64_t granules = granulesFor(bytes);
  const auto gap = gaps_.find(granules);
  uint64_t first = nextGranule_;
  if (gap != gaps_.end()) first = gap->second;
  // The last granules are left for what the tracer itself adds.
  if ((first + granules) * kGranuleBytes > kProgramAddressBytes / 8 * 7) return nullptr;
  const uint64_t offset = first * kGranuleBytes + kGranuleBytes / 2;
  const uint64_t padded = roundUp(std::max<uint64_t>(bytes, 1), trace::LazyBuffer::kPageBytes);
  MappedMemory memory;
  try {
    memory = kind == protocol::MemoryKind::Device ? MappedMemory(padded) : MappedMemory(file_, offset, padded);
  } catch (const Error&) {
    return nullptr;
  }
  if (gap == gaps_.end()) {
    nextGranule_ += granules;
  } else {
    gaps_.erase(gap);
  }
  Allocation& allocation = all_[kFirstProgramAddress + offset];
  allocation.buffer.name = fmt::format("allocation{}", ++count_);
  allocation.buffer.rule = {.type = ElementType::U8, .fill = Fill::Zeros, .count = bytes};
  allocation.buffer.recordedAddress = kFirstProgramAddress + offset;
  allocation.buffer.live = memory.data();
  allocation.kind = kind;
  allocation.memory = std::move(memory);
  return &allocation;
}

Allocation* Allocations::allocate(uint64_t bytes, protocol::MemoryKind kind, uint32_t site) {
  if (bytes > freeBytes()) return nullptr;
  Allocation* allocation = place(bytes, kind);
  if (allocation == nullptr) return nullptr;
  usedBytes_ += bytes;
  allocation->site = site;
  return allocation;
}

Allocation* Allocations::reserve(uint64_t bytes) {
  Allocation* allocation = place(bytes, protocol::MemoryKind::Device);
  if (allocation != nullptr) allocation->isCudas = true;
  return allocation;
}

void Allocations::release(Allocation& allocation, uint32_t site) {
  usedBytes_ -= std::min(usedBytes_, allocation.bytes());
  allocation.buffer.freed = true;
  allocation.buffer.live = nullptr;
  allocation.buffer.unwritten.clear();
  allocation.memory = {};
  allocation.freedAt = site;
  freed_.push_back(allocation.address());
  if (freed_.size() <= kMostFreed) return;
  const auto oldest = all_.find(freed_.front());
  gaps_.emplace(granulesFor(oldest->second.bytes()), (oldest->first - kFirstProgramAddress) / kGranuleBytes);
  all_.erase(oldest);
  freed_.pop_front();
}

Allocation* Allocations::near(uint64_t address) {
  if (!isProgramAddress(address)) return nullptr;
  const auto after = all_.upper_bound(address + kGranuleBytes / 2);
  if (after == all_.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  const uint64_t start = allocation.address() - kGranuleBytes / 2;
  if (address - start >= granulesFor(allocation.bytes()) * kGranuleBytes) return nullptr;
  return &allocation;
}

}  // namespace warpdial
