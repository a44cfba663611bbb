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
constexpr uint64_t kShortRunBytes = 128;

}  // namespace

Memory Memory::forAnotherThread() const {
  Memory copy = *this;
  copy.arenas_ = &device_->addArenas();
  return copy;
}

int Memory::variableNear(Location location) const {
  if (location.space == Space::Shared && location.address >> kRankShift < clusterBlocks_)
    location.address %= uint64_t{1} << kRankShift;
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

/// Null if it is out of bounds. It sets `known` if it can.
[[gnu::noinline]] std::byte* Memory::locateLane(uint64_t address, unsigned bytes, bool writes, unsigned lane,
                                                KnownPage& known) {
  uint64_t offset = address;
  const int buffer = globalAt(offset, bytes);
  if (buffer == kNoRegion) {
    const bool forgiven = forgivesWild_ && regionNear({.space = Space::Global, .address = address}) == kNoRegion;
    return forgiven ? zeros(lane) : nullptr;
  }
  std::byte* page = pageFor(buffer, offset, writes);
  if (page == nullptr) {
    std::byte* place = zeros(lane);
    global(buffer).initialBytes(offset, {place, bytes});
    return place;
  }
  if ((offset | (kPageBytes - 1)) < regions_[buffer].bytes)
    known = {.address = address / kPageBytes * kPageBytes, .start = page};
  return page + address % kPageBytes;
}

LaneMask Memory::locateGlobal(const LaneAddresses& addresses, LaneMask lanes, unsigned bytes, bool writes,
                              LanePointers& at) {
  LaneMask good = lanes;
  const uint64_t within = kPageBytes - std::bit_ceil(bytes);
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t page = addresses[lane] / kPageBytes * kPageBytes;
    KnownPage& known = knownPages_[page / kPageBytes * SplitMix::kStep >> std::countl_zero(knownPages_.size() - 1)];
    if (known.address == page) {
      at[lane] = known.start + (addresses[lane] & within);
      return;
    }
    at[lane] = locateLane(page + (addresses[lane] & within), bytes, writes, lane, known);
    if (at[lane] != nullptr) return;
    at[lane] = zeros(lane);
    good &= ~(LaneMask{1} << lane);
  });
  return good;
}

LaneMask Memory::locate(Space space, const Request& request, unsigned bytes, bool writes, LanePointers& at) {
  if (space == Space::Global) return locateGlobal(request.addresses, request.lanes, bytes, writes, at);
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

/// The window of a page that holds that offset. It is as much of the page as lies inside the buffer.
Window Memory::remember(int buffer, uint64_t offset, std::byte* page) {
  const Region& region = regions_[buffer];
  if (page == nullptr || offset >= region.bytes || isOnHeap(buffer)) return {};
  const uint64_t first = offset / kPageBytes * kPageBytes;
  Window window{.address = region.base + first, .bytes = std::min(kPageBytes, region.bytes - first), .start = page};
  if (global(buffer).isInPlace()) window = {.address = region.base, .bytes = region.bytes, .start = page - first};
  return recentWindows_[buffer % recentWindows_.size()] = window;
}

[[gnu::flatten]] Window Memory::findWindow(uint64_t address) {
  const int buffer = regionNear({.space = Space::Global, .address = address});
  if (buffer == kNoRegion) return {};
  const uint64_t offset = address - regions_[buffer].base;
  return remember(buffer, offset, global(buffer).findPage(offset));
}

Window Memory::makeWindowAt(uint64_t address, bool writes) {
  const int buffer = regionNear({.space = Space::Global, .address = address});
  if (buffer == kNoRegion) return {};
  const uint64_t offset = address - regions_[buffer].base;
  if (offset >= regions_[buffer].bytes || (!writes && residentBytes() > kRoomForReads)) return {};
  uses_[buffer].written |= writes;
  return remember(buffer, offset, uses_[buffer].buffer->makePage(offset, arenaFor(buffer)));
}

[[gnu::flatten]] std::byte* Memory::locateGlobalRun(uint64_t address, unsigned bytes, bool writes) {
  uint64_t offset = address;
  const int buffer = globalAt(offset, bytes);
  if (buffer == kNoRegion || isOnHeap(buffer)) return nullptr;
  const uint64_t within = address % kPageBytes;
  if (within + bytes > kPageBytes && !global(buffer).isInPlace()) return nullptr;
  std::byte* page = pageFor(buffer, offset, writes);
  // The rest of the page will soon be read too, and a page is filled faster than many short runs are.
  if (page == nullptr && bytes >= kShortRunBytes / 2 && bytes < kShortRunBytes && residentBytes() <= kRoomForReads)
    page = uses_[buffer].buffer->makePage(offset, arenaFor(buffer));
  if (page != nullptr) {
    remember(buffer, offset, page);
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
  block.local.assign(localBytes_ * threads_, std::byte{0});
  block.undefinedWords.clear();
  block.warpgroupMembers.clear();
}

void Memory::enterBlock(BlockMemory& block) {
  if (std::exchange(timesForgotten_, device_->timesForgotten()) != device_->timesForgotten()) {
    recentWindows_ = {};
    knownPages_ = {};
  }
  block_ = &block;
  shared_ = block.shared;
  local_ = block.local;
  rankBits_ = uint64_t{block.rank} << kRankShift;
}

}  // namespace warpdial::trace
