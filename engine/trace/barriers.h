// The barriers of one block: who waits, when they may go on, and whether they met as CUDA demands.
#pragma once

#include <map>
#include <set>

#include "engine/trace/warp_runner.h"

namespace warpdial::trace {

class Barriers {
 public:
  using Warps = std::span<WarpRunner>;

  Barriers(const Code& code, TraceObserver& observer) : code_(&code), observer_(&observer) {}

  void startBlock(Warps warps);
  /// A warp passes `op` without waiting.
  void arrive(WarpRunner& runner, const Op& op);
  /// Lets the warps of each full barrier go on. False if there is none.
  bool releaseFull(Warps warps);
  /// Nothing else can run: reports those that wait, and lets them go on.
  void breakDeadlock(Warps warps);

 private:
  static constexpr unsigned kBarriers = 16;
  using Waiting = std::vector<WarpRunner*>;

  static unsigned numberOf(WarpRunner& runner, const Op& op);
  void checkMeeting(const Waiting& waiting, Warps warps);
  const std::set<uint64_t>& storesAfter(uint32_t barrier);
  void release(const Waiting& waiting);

  const Code* code_;

  TraceObserver* observer_;
  std::array<Waiting, kBarriers> waiting_;     ///< Empty between calls.
  std::array<unsigned, kBarriers> arrived_{};  ///< Warps that arrived without waiting.
  std::array<LaneMask, 32> present_{};         ///< Each warp's live lanes, at the last barrier of the whole block.
  std::map<uint32_t, std::set<uint64_t>> storesAfter_;
};

}  // namespace warpdial::trace
