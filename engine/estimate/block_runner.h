// Traces one block of a launch at a time, with the rest of its cluster.
#pragma once

#include "engine/base/error.h"
#include "engine/estimate/block_observer.h"
#include "engine/plan/plan.h"
#include "engine/trace/tracer.h"

namespace warpdial::estimate {

/// Most kernels take the same paths on any data, so a large launch that is timed before this one is run only if needed.
enum class EarlierLaunches : uint8_t { Small, All };

class FaultInSample : public Error {
 public:
  FaultInSample() : Error("the kernel faults at these settings") {}
};

class BlockRunner {
 public:
  BlockRunner(const Plan& plan, const MachineGraph& graph, EarlierLaunches earlier, const std::stop_token& stop);

  /// Within that many warp instructions for each block of the cluster, and that BlockObserver::allowance.
  TracedBlock run(Dim3 block, uint64_t budget, uint64_t allowance);
  TracedBlock run(Dim3 block, uint64_t budget) { return run(block, budget, budget); }
  /// By the last run: the larger of its instructions and of the allowance that it used.
  uint64_t spent() const { return spent_; }

  void setFollowsWarps(bool follows) { observer_.followsWarps = follows; }
  const std::vector<Region>& regions() const { return tracer_.regions(); }
  trace::DeviceMemory& deviceMemory() { return deviceMemory_; }

 private:
  const Launch& launch_;
  const std::stop_token& stop_;
  BlockObserver observer_;
  trace::DeviceMemory deviceMemory_;
  Tracer tracer_;
  trace::Block block_;
  uint64_t spent_ = 0;
};

}  // namespace warpdial::estimate
