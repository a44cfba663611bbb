// Checks the blocks that a picture's sample left out, in the background and with no claim on the cores.
#pragma once

#include <atomic>

#include "engine/plan/plan.h"
#include "engine/schedule/latest_worker.h"

namespace warpdial {

/// How a check stands. It is sent when the check is asked for, when it starts, and when it has ended.
struct GridCheck {
  std::shared_ptr<const std::atomic<uint64_t>> finishedBlocks{};  ///< Null unless it is running.
  uint64_t plannedBlocks = 0;  ///< 0 until it starts. Fewer than the grid has, if that is huge.
  /// In place of the sample's findings and verdict. It has no accesses: the pictures stay those of the sample.
  std::shared_ptr<const TraceReport> report{};
  std::string problem{};  ///< Why it gave no report.

  bool isRunning() const { return finishedBlocks != nullptr; }
};

/// What one check may cost.
struct CheckLimits {
  uint64_t instructions = 1'000'000'000;  ///< Warp instructions for each thread.
  uint64_t touchedBytes = 512 << 20;      ///< The checker keeps state for the global memory that is touched.
  unsigned threads = 1;
};

/// The whole grid if the sample shows that it is within the limits. Otherwise as many blocks as are, from both ends of
/// the grid, together with the sample.
TraceOptions checkOptionsFor(const Result& sample, const CheckLimits& limits);

/// What the sample and the check found together. A check that was cut short may not have reached the sample's blocks.
TraceReport combineFindings(const TraceReport& sample, TraceReport check);

class GridChecker {
 public:
  /// It is called at once, and then on the checker's own thread.
  using Listener = std::function<void(const GridCheck&)>;

  /// Replaces any earlier check. It does nothing if the sample was the whole grid, or was cut short. Tracing begins
  /// once the controls have rested for a moment, and `mustWait` is false.
  void start(std::shared_ptr<const Result> sample, std::function<bool()> mustWait, Listener listener);
  void stop() { worker_.submit(nullptr); }

 private:
  /// The last check that ended. A request that changes only the view need not have it made again.
  struct Finished {
    std::shared_ptr<const Manifest> manifest;
    std::string launch;
    GridCheck check;
  };

  std::mutex mutex_;
  Finished finished_;
  LatestWorker worker_;
};

}  // namespace warpdial
