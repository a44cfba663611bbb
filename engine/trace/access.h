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

  /// Sets the addresses, and calls `visit` once for each space that the lanes address, and in shared memory once for
  /// each block of the cluster.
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
      for (unsigned lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = (base[lane] + offset) & kept;
      remoteRank.reset();
      if (site.space == Space::Shared && warp_.memory->clusterBlocks() > 1) keepOneRank();
      request.step = Request::kUneven;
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
  /// Those that `locate` found at fault.
  LaneMask badLanes() const { return bad_; }

  /// Tells the observer of the request that the machine code makes, which ptxas may have widened or merged away.
  void report() const {
    if (!warp_.reports || (site.space == Space::Local && !warp_.code->hasStack)) return;
    if (remoteRank) {
      reportRemote();
    } else if (op_.merging == Merging::None) {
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
    if (remoteRank) {
      touchRemote(silent, sets, clears);
      return;
    }
    if (op_.order.isStrong() && warp_.code->waits) noteMeeting();
    if (!warp_.reports) return;
    const LaneMask lanes = std::exchange(request.lanes, request.lanes & ~bad_);
    warp_.observer->onTouch({.site = site, .request = request, .silent = silent, .sets = sets, .clears = clears});
    request.lanes = lanes;
  }

  Site site;
  Request request;
  alignas(64) LanePointers at;
  bool anyAlignment = false;
  std::optional<unsigned> remoteRank;  ///< Set where the shared memory is another block's.

 private:
  static LaneMask lanesIn(Space space, const Register& base, uint64_t offset, LaneMask lanes);
  void reportMerged() const;
  void keepOneRank();
  LaneMask locateRemote();
  void reportRemote() const;
  void touchRemote(LaneMask silent, LaneMask sets, LaneMask clears);
  bool isOnHeap() const { return warp_.memory->isOnHeap(site.region); }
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
