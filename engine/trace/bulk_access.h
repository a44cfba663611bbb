// Finds the bytes of all of a warp's lanes at once. Nearly every access has no fault and is to one space, and that
// takes a few vector instructions to see. What this leaves over goes the long way, through Access::forEachSpace.
#pragma once

#include "engine/trace/access.h"

namespace warpdial::trace {

/// Whether each of those lanes has the address `zeroth + lane × step`.
inline bool areEvenlySpaced(const LaneAddresses& addresses, LaneMask lanes, uint64_t zeroth, uint64_t step) {
  uint64_t differs = 0;
  acrossLanes([&](unsigned lane) {
    differs |= (addresses[lane] ^ zeroth) & onesIfActive(lanes, lane);
    zeroth += step;
  });
  return differs == 0;
}

/// The lanes whose bytes, a power of 2, are aligned and lie in the window.
inline LaneMask lanesInside(const LaneAddresses& addresses, const Window& window, uint64_t bytes) {
  if (window.bytes < bytes) return 0;
  const uint64_t low = window.address;
  const uint64_t span = window.bytes - bytes;
  uint64_t inside = 0;
  acrossLanes([&](unsigned lane) {
    inside |= kLaneBits[lane] & onesIf(addresses[lane] - low <= span) & onesIf((addresses[lane] & (bytes - 1)) == 0);
  });
  return static_cast<LaneMask>(inside);
}

class BulkAccess : public Access {
 public:
  /// The address is in[0] plus the op's offset.
  BulkAccess(const Op& op, Warp& warp, Operation operation, unsigned bytes, LaneMask lanes)
      : Access(op, warp, operation, bytes), op_(op), memory_(*warp.memory), thread_(warp.thread(0)) {
    const Register& base = warp[op.in[0]];
    const unsigned lead = firstLane(lanes);
    uint64_t offset = op.offset;
    uint64_t kept = ~uint64_t{0};  // The bits of an address that count.
    if (op.space) {
      site.space = *op.space;
      if (site.space != Space::Global) kept = 0xFFFF'FFFF;
    } else {
      site.space = fromGeneric(base[lead] + offset).space;
      offset -= windowOf(site.space);
    }
    // Another block's shared memory then lies outside this one's, and goes the long way.
    offset -= memory_.rankBits(site.space);
    request.lanes = lanes;
    acrossLanes([&](unsigned lane) { request.addresses[lane] = (base[lane] + offset) & kept; });
    first_ = (base[lead] + offset) & kept;
    const unsigned last = std::bit_width(lanes) - 1;
    reach_ = ((base[last] + offset) & kept) - first_;
    uint64_t step = bytes;
    if (last != lead) step = ((base[lead + 1] + offset) & kept) - first_;
    if (step <= kLongestStep && reach_ == step * (last - lead) &&
        areEvenlySpaced(request.addresses, lanes, first_ - lead * step, step))
      step_ = static_cast<uint32_t>(step);
    if (lanes == kAllLanes) request.step = step_;
  }

  /// From one lane's address to the next one's, or Request::kUneven.
  uint32_t step() const { return step_; }

  /// Where the first active lane's bytes are, if the others follow at `step` and all is well; otherwise null.
  std::byte* locateRun() const {
    if (step_ == Request::kUneven || ((first_ | step_) & (site.bytes - 1)) != 0 ||
        op_.bounds.excludes(first_, reach_ + site.bytes))
      return nullptr;
    return memory_.locateRun(site.space, first_, static_cast<unsigned>(reach_) + site.bytes, writes());
  }

  /// Sets `at` for each active lane. False if any may be at fault.
  bool locateAll() {
    if (site.space == Space::Global) return locateInBuffers();
    Window window = memory_.flatWindow(site.space, thread_, writes());
    const uint64_t stride = site.space == Space::Local ? window.bytes : 0;
    if (op_.bounds.bytes != 0) window = window.within(op_.bounds);
    if ((request.lanes & ~lanesInside(request.addresses, window, site.bytes)) != 0) return false;
    uint64_t shift = window.shift();
    acrossLanes([&](unsigned lane) {
      at[lane] = std::bit_cast<std::byte*>(request.addresses[lane] + shift);
      shift += stride;
    });
    return true;
  }

  /// Only the observer needs it.
  void findRegion() {
    site.region = op_.array;
    if (site.region == kNoRegion) site.region = memory_.regionNear({.space = site.space, .address = first_});
  }

 private:
  static constexpr uint64_t kLongestStep = 1 << 24;

  bool writes() const { return site.operation != Operation::Load; }

  /// A window at a time, for as long as each serves many lanes, as it does for the rows of a 2-D block.
  bool locateInBuffers() {
    constexpr int kManyLanes = 8;
    if (op_.bounds.bytes != 0) return false;
    LaneMask left = request.lanes;
    acrossLanes([&](unsigned lane) { at[lane] = std::bit_cast<std::byte*>(request.addresses[lane]); });
    while (left != 0) {
      const uint64_t address = request.addresses[firstLane(left)];
      Window window = memory_.windowAt(address);
      if (window.bytes == 0) {
        const Window page{.address = address / LazyBuffer::kPageBytes * LazyBuffer::kPageBytes,
                          .bytes = LazyBuffer::kPageBytes};
        if (std::popcount(left & lanesInside(request.addresses, page, site.bytes)) < kManyLanes) break;
        window = memory_.makeWindowAt(address, writes());
      }
      const LaneMask inside = left & lanesInside(request.addresses, window, site.bytes);
      const uint64_t shift = window.shift();
      acrossLanes([&](unsigned lane) {
        at[lane] = std::bit_cast<std::byte*>(
            blend(onesIfActive(inside, lane), request.addresses[lane] + shift, std::bit_cast<uint64_t>(at[lane])));
      });
      left &= ~inside;
      if (std::popcount(inside) < kManyLanes) break;
    }
    if (left == 0) return true;
    if (memory_.isOnHeap(memory_.regionNear({.space = Space::Global, .address = first_}))) return false;
    const Window everything{.bytes = ~uint64_t{0}};
    return (left & ~lanesInside(request.addresses, everything, site.bytes)) == 0 &&
           memory_.locateGlobal(request.addresses, left, site.bytes, writes(), at) == left;
  }

  const Op& op_;
  Memory& memory_;
  unsigned thread_;
  uint32_t step_ = Request::kUneven;
  uint64_t first_ = 0;
  uint64_t reach_ = 0;  ///< From the first active lane's address to the last one's.
};

}  // namespace warpdial::trace
