// What every instruction that touches memory has in common: addresses, bounds, faults and reports.
#pragma once

#include <cstring>

#include "engine/trace/builder.h"

namespace warpdial::trace {

/// One warp's access to one space.
class Access {
 public:
  Access(const Op& op, Warp& warp, Operation operation, unsigned bytes)
      : site{.line = op.line, .space = Space::Global, .operation = operation, .bytes = bytes}, op_(op), warp_(warp) {
    request.warp = warp.index;
    request.instruction = op.target;
  }

  /// Sets the addresses, and calls `visit` once for each space that the lanes address.
  template <typename Visit>
  void forEachSpace(const Register& base, uint64_t offset, std::optional<Space> space, LaneMask lanes, Visit visit) {
    while (lanes != 0) {
      if (space) {
        site.space = *space;
        request.lanes = lanes;
      } else {
        site.space = fromGeneric(base[firstLane(lanes)] + offset).space;
        request.lanes = lanesIn(site.space, base, offset, lanes);
      }
      uint64_t kept = ~uint64_t{0};  // The bits of an address that count: only the low 32 outside global memory.
      if (site.space != Space::Global) kept = 0xFFFF'FFFF;
      const uint64_t step = base[1] - base[0];
      uint64_t expected = base[0];
      uint64_t differs = request.lanes ^ kAllLanes;
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 8
#endif
      for (unsigned lane = 0; lane < kWarpSize; ++lane, expected += step) {
        differs |= base[lane] ^ expected;
        request.addresses[lane] = (base[lane] + offset) & kept;
      }
      const uint64_t first = (base[0] + offset) & kept;
      const bool even = differs == 0 && step <= kLongestStep && first + step * kWarpSize <= kept;
      request.step = Request::kUneven;
      if (even) request.step = static_cast<uint32_t>(step);
      site.region = op_.array;
      if (site.region == kNoRegion) {
        const uint64_t address = request.addresses[firstLane(request.lanes)];
        site.region = warp_.memory->regionNear({.space = site.space, .address = address});
      }
      lanes &= ~request.lanes;
      bad_ = 0;
      visit();
    }
  }

  /// Sets `at` for each active lane, and reports the lanes that are at fault.
  void locate();
  /// Where the first lane's bytes are, if the others follow at `request.step` and all is well; otherwise null.
  std::byte* locateRun() {
    const uint64_t first = request.addresses[0];
    const uint32_t step = request.step;
    if (step == Request::kUneven || ((first | step) & (site.bytes - 1)) != 0) return nullptr;
    const uint32_t reach = step * (kWarpSize - 1);
    if (op_.bounds.excludes(first, reach + site.bytes) || isOnHeap()) return nullptr;
    return warp_.memory->locateRun(site.space, first, reach + site.bytes, site.operation != Operation::Load);
  }

  /// For a whole warp with no fault, where the lanes of each half stay within one array or page, as the rows of a 2-D
  /// block do. Calls `visit` with each lane and where its bytes are. If it returns false, it may have visited some.
  template <typename Visit>
  bool visitNearby(Visit visit) {
    constexpr unsigned kHalf = kWarpSize / 2;
    if (request.lanes != kAllLanes || site.region == kNoRegion || isOnHeap()) return false;
    const Region& around = warp_.memory->regions()[site.region];
    Bounds region = op_.bounds;
    if (region.bytes == 0) region = {.base = around.base, .bytes = around.bytes};
    const bool global = site.space == Space::Global;
    if (!global && region.bytes < site.bytes) return false;
    for (unsigned start = 0; start < kWarpSize; start += kHalf) {
      const uint64_t* addresses = &request.addresses[start];
      uint64_t low = region.base;
      uint64_t high = region.base + region.bytes - site.bytes;
      if (global) {
        low = addresses[0];
        high = addresses[kHalf - 1];
      }
      uint64_t outside = 0;
      uint64_t all = 0;
      for (unsigned i = 0; i < kHalf; ++i) {
        outside |= (addresses[i] - low) | (high - addresses[i]);
        all |= addresses[i];
      }
      if (outside >> 63 != 0 || (all & (site.bytes - 1)) != 0 || high - low > kLongestStep) return false;
      std::byte* run = warp_.memory->locateRun(site.space, low, static_cast<unsigned>(high - low) + site.bytes,
                                               site.operation != Operation::Load);
      if (run == nullptr) return false;
#pragma GCC unroll 4
      for (unsigned i = 0; i < kHalf; ++i) visit(start + i, run + (addresses[i] - low));
    }
    return true;
  }

  /// Tells the observer of the request that the machine code makes, which ptxas may have widened or merged away.
  void report() const {
    if (site.space == Space::Local && !warp_.code->hasStack) return;
    if (op_.merging == Merging::None) {
      warp_.observer->onRequest(site, request);
    } else {
      reportMerged();
    }
  }
  /// Tells the observer of the access as the program wrote it, to find races. Touch explains the arguments.
  void touch(LaneMask silent = 0, LaneMask sets = 0, LaneMask clears = 0) {
    const bool mayRace = site.space == Space::Shared || (site.space == Space::Global && site.region != kNoRegion &&
                                                         warp_.code->writtenRegions[site.region]);
    if (!mayRace || request.lanes == bad_) return;
    if (op_.order.isStrong() && warp_.code->waits) noteMeeting();
    const LaneMask lanes = std::exchange(request.lanes, request.lanes & ~bad_);
    warp_.observer->onTouch({.site = site, .request = request, .silent = silent, .sets = sets, .clears = clears});
    request.lanes = lanes;
  }

  Site site;
  Request request;
  LanePointers at;
  bool anyAlignment = false;

 private:
  static constexpr uint64_t kLongestStep = 1 << 24;

  static LaneMask lanesIn(Space space, const Register& base, uint64_t offset, LaneMask lanes);
  void reportMerged() const;
  bool isOnHeap() const { return warp_.code->allocates && site.region == warp_.memory->device().heapRegion(); }
  void checkHeap();
  void noteMeeting();
  Fault faultOf(unsigned lane, Fault::Kind kind) const;

  const Op& op_;
  Warp& warp_;
  LaneMask bad_ = 0;
};

inline uint64_t elementAt(const std::byte* data, ptx::Type type, size_t index = 0) {
  uint64_t bits = 0;
  std::memcpy(&bits, data + index * ptx::sizeOf(type), ptx::sizeOf(type));
  return extend(bits, ptx::sizeOf(type), ptx::isSigned(type));
}

/// The memory order that the instruction's modifiers state. It takes none of them.
MemoryOrder memoryOrderOf(const ptx::Instruction& instruction);

/// Takes the state space, and the ordering and cache hints, which change no address and, in a serial run, no value.
std::optional<Space> takeAddressSpace(Builder& b, const ptx::Operand& address);

/// The slot of an address, with its offset added.
Slot addressOf(Builder& b, const ptx::Operand& address);

}  // namespace warpdial::trace
