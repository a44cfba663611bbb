// Reading and writing. Where things lie is settled in layout.cpp.
#include "engine/trace/memory.h"

#include <cstring>

namespace warpdial::trace {
namespace {

constexpr uint64_t kPageBytes = LazyBuffer::kPageBytes;
constexpr uint64_t kReach = LazyBuffer::kReach;

// Reading makes a page only where it is likely to be read again, and while there is room.
constexpr uint64_t kRereadBytes = 16 << 20;
constexpr uint64_t kRoomForReads = 48 << 20;

}  // namespace

Memory Memory::forAnotherThread() const {
  Memory copy = *this;
  copy.arenas_ = &device_->addArenas();
  return copy;
}

int Memory::variableNear(Location location) const {
  int best = kNoRegion;
  for (size_t i = uses_.size(); i < regions_.size(); ++i) {
    if (regions_[i].space == location.space && (best == kNoRegion || regions_[i].base <= location.address)) {
      best = static_cast<int>(i);
    }
  }
  return best;
}

/// The buffer that holds the bytes, if any does. `address` becomes the offset in it.
int Memory::globalAt(uint64_t& address, size_t bytes) {
  const int slot = regionNear({.space = Space::Global, .address = address});
  if (slot == kNoRegion) return kNoRegion;
  Region& region = regions_[slot];
  address -= region.base;
  if (address <= region.bytes && bytes <= region.bytes - address) return slot;
  if (!uses_[slot].grows) return kNoRegion;
  if (address < kReach) {
    region.bytes = address + bytes;
  } else {
    region.leadBytes = std::max(region.leadBytes, 0 - address);
  }
  return slot;
}

/// Null for a page that is not worth making for a read.
std::byte* Memory::pageFor(int buffer, uint64_t offset, bool writes) {
  Use& use = uses_[buffer];
  if (std::byte* page = use.buffer->findPage(offset)) return page;
  use.written |= writes;
  const bool worthIt = use.written || regions_[buffer].bytes <= kRereadBytes;
  if (!writes && (!worthIt || residentBytes() > kRoomForReads)) return nullptr;
  return use.buffer->makePage(offset, arenaFor(buffer));
}

std::byte* Memory::zeros(unsigned lane) {
  constexpr size_t kBytes = sizeof scratch_ / kWarpSize;
  return static_cast<std::byte*>(std::memset(&scratch_[lane * kBytes], 0, kBytes));
}

[[gnu::flatten]] LaneMask Memory::locateGlobal(const Request& request, unsigned bytes, bool writes, LanePointers& at) {
  LaneMask good = request.lanes;
  uint64_t known = 1;  // The address of a page that lies wholly inside its buffer.
  std::byte* page = nullptr;
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t address = request.addresses[lane] & ~uint64_t{bytes - 1};
    if (address / kPageBytes * kPageBytes == known) {
      at[lane] = page + address % kPageBytes;
      return;
    }
    known = 1;
    uint64_t offset = address;
    const int buffer = globalAt(offset, bytes);
    page = nullptr;
    if (buffer != kNoRegion) page = pageFor(buffer, offset, writes);
    if (page == nullptr) {
      at[lane] = zeros(lane);
    } else {
      at[lane] = page + address % kPageBytes;
    }
    if (buffer == kNoRegion) {
      if (!forgivesWild_ || regionNear({.space = Space::Global, .address = address}) != kNoRegion)
        good &= ~(LaneMask{1} << lane);
    } else if (page == nullptr) {
      global(buffer).initialBytes(offset, {at[lane], bytes});
    } else if ((offset | (kPageBytes - 1)) < regions_[buffer].bytes) {
      known = address / kPageBytes * kPageBytes;
    }
  });
  return good;
}

LaneMask Memory::locate(Space space, const Request& request, unsigned bytes, bool writes, LanePointers& at) {
  if (space == Space::Global) return locateGlobal(request, bytes, writes, at);
  std::span<std::byte> all = shared_;
  if (space == Space::Constant) all = constant_;
  if (space == Space::Constant && writes) all = {};
  uint64_t size = all.size();
  uint64_t step = 0;
  if (space == Space::Local) {
    all = local_;
    size = step = localBytes_;
  }
  uint64_t end = 0;  // The first offset at which the access no longer fits.
  if (size >= bytes) end = size - bytes + 1;
  std::byte* first = all.data() + step * request.warp * kWarpSize;
  LaneMask good = request.lanes;
  forEachLane(request.lanes, [&](unsigned lane) {
    const uint64_t offset = request.addresses[lane] - kFlatBase;
    if (offset < end) {
      at[lane] = first + step * lane + offset;
    } else {
      at[lane] = zeros(lane);
      good &= ~(LaneMask{1} << lane);
    }
  });
  return good;
}

[[gnu::flatten]] std::byte* Memory::locateGlobalRun(uint64_t address, unsigned bytes, bool writes) {
  const uint64_t within = address % kPageBytes;
  if (within + bytes > kPageBytes) return nullptr;
  uint64_t offset = address;
  const int buffer = globalAt(offset, bytes);
  if (buffer == kNoRegion) return nullptr;
  if (std::byte* page = pageFor(buffer, offset, writes)) {
    if (offset < kReach)
      recentPageFor(address) = {.address = address - within,
                                .bytes = std::min(kPageBytes, regions_[buffer].bytes - (offset - within)),
                                .start = page};
    return page + within;
  }
  global(buffer).initialBytes(offset, {scratch_.data(), bytes});
  return scratch_.data();
}

bool Memory::read(Location location, unsigned thread, std::span<std::byte> out) {
  if (location.space == Space::Global) {
    const int buffer = globalAt(location.address, out.size());
    if (buffer != kNoRegion) global(buffer).read(location.address, out);
    return buffer != kNoRegion;
  }
  const std::byte* bytes = flatAt(location, thread, out.size());
  if (bytes != nullptr) std::ranges::copy(std::span(bytes, out.size()), out.begin());
  return bytes != nullptr;
}

bool Memory::write(Location location, unsigned thread, std::span<const std::byte> in) {
  if (location.space == Space::Global) {
    const int buffer = globalAt(location.address, in.size());
    if (buffer == kNoRegion) return false;
    uses_[buffer].buffer->write(location.address, in, arenaFor(buffer));
    return true;
  }
  if (location.space == Space::Constant) return false;
  std::byte* bytes = flatAt(location, thread, in.size());
  if (bytes != nullptr) std::ranges::copy(in, bytes);
  return bytes != nullptr;
}

void Memory::startBlock(BlockMemory& block) const {
  block.shared.assign(sharedBytes_, std::byte{0});
  block.local.resize(localBytes_ * threads_);
  block.undefinedWords.clear();
}

void Memory::enterBlock(BlockMemory& block) {
  recentPages_ = {};
  block_ = &block;
  shared_ = block.shared;
  local_ = block.local;
}

}  // namespace warpdial::trace
