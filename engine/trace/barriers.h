// The barriers of one block: who waits, when they may go on, and whether they met as CUDA demands.
#pragma once

#include <map>
#include <set>

#include "engine/trace/warp_runner.h"

namespace warpdial::trace {

class Barriers {
 public:
  Barriers(const Code& code, std::vector<WarpRunner>& warps, TraceObserver& observer)
      : code_(&code), warps_(&warps), observer_(&observer) {}

  void startBlock();
  /// A warp passes `op` without waiting.
  void arrive(WarpRunner& runner, const Op& op);
  /// Lets the warps of each full barrier go on. False if there is none.
  bool releaseFull();
  /// Nothing else can run: reports those that wait, and lets them go on.
  void breakDeadlock();

 private:
  static constexpr unsigned kBarriers = 16;
  using Waiting = std::vector<WarpRunner*>;

  static unsigned numberOf(WarpRunner& runner, const Op& op);
  void checkMeeting(const Waiting& waiting);
  const std::set<uint64_t>& storesAfter(uint32_t barrier);
  void release(const Waiting& waiting);

  const Code* code_;
  std::vector<WarpRunner>* warps_;
  TraceObserver* observer_;
  std::array<Waiting, kBarriers> waiting_;
  std::array<unsigned, kBarriers> arrived_{};  ///< Warps that arrived without waiting.
  std::array<LaneMask, 32> present_{};         ///< Each warp's live lanes, at the last barrier of the whole block.
  std::map<uint32_t, std::set<uint64_t>> storesAfter_;
};

}  // namespace warpdial::trace
