#include "engine/program/runtime/allocations.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace warpdial::runtime {
namespace {

using Allocations = std::map<uint64_t, Allocation>;

ByteRange pagesOf(const Allocation& allocation) {
  const uint64_t page = getpagesize();
  const uint64_t end = allocation.address + allocation.bytes;
  return {.start = allocation.address / page * page, .end = (end + page - 1) / page * page};
}

void mapPages(const Allocation& allocation) {
  static const int file = open(welcome().memoryFile.c_str(), O_RDWR | O_CLOEXEC);
  const auto [start, end] = pagesOf(allocation);
  const auto offset = static_cast<off_t>(start - kFirstProgramAddress);
  if (mmap(pointerTo(start), end - start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, offset) == MAP_FAILED)
    refuse(cudaErrorMemoryAllocation, fmt::format("the memory cannot be mapped ({})", std::strerror(errno)));
}

void forget(const Allocation& allocation) {
  if (allocation.poolBytes) *allocation.poolBytes -= allocation.bytes;
  if (allocation.kind == protocol::MemoryKind::Device) return;
  const auto [start, end] = pagesOf(allocation);
  munmap(pointerTo(start), end - start);
}

void remember(const Allocation& allocation) {
  if (allocation.kind != protocol::MemoryKind::Device) mapPages(allocation);
  lasting<Allocations>()[allocation.address] = allocation;
}

}  // namespace

void* allocate(uint64_t bytes, protocol::MemoryKind kind) {
  if (bytes == 0) return nullptr;
  // The host writes the other kinds unseen.
  const bool countsAsData = kind != protocol::MemoryKind::Device;
  const auto made =
      ask(protocol::Allocate{.site = currentSite(), .bytes = bytes, .kind = kind, .isWritten = countsAsData});
  if (made.status != protocol::Status::Success)
    refuse(static_cast<cudaError_t>(made.status), fmt::format("there is no room for {} bytes", bytes));
  remember({.address = made.address, .bytes = bytes, .kind = kind});
  return pointerTo(made.address);
}

void release(const void* pointer, bool isPinned) {
  const Allocation* allocation = allocationAt(addressOf(pointer));
  if (pointer == nullptr || (allocation != nullptr && allocation->belongsToGraph)) return;
  check(ask(protocol::Free{.site = currentSite(), .address = addressOf(pointer), .isPinned = isPinned}).status);
  if (allocation != nullptr) forget(*allocation);
  lasting<Allocations>().erase(addressOf(pointer));
}

void adoptVariable(const protocol::Allocation& variable) {
  remember({.address = variable.address, .bytes = variable.bytes, .kind = variable.kind, .isVariable = true});
}

Allocation* allocationAt(uint64_t address) {
  auto& allocations = lasting<Allocations>();
  const auto after = allocations.upper_bound(address);
  if (after == allocations.begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address - allocation.address < allocation.bytes ? &allocation : nullptr;
}

bool isOnDevice(uint64_t address) {
  if (const Allocation* allocation = allocationAt(address)) return allocation->kind != protocol::MemoryKind::Pinned;
  return isProgramAddress(address);
}

void forgetAllocations() {
  std::erase_if(lasting<Allocations>(), [](const auto& entry) {
    if (!entry.second.isVariable) forget(entry.second);
    return !entry.second.isVariable;
  });
}

}  // namespace warpdial::runtime
