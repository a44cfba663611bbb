// Steps one warp through the code, with its lanes on one path or several.
#pragma once

#include <functional>
#include <vector>

#include "engine/trace/spin_detector.h"

namespace warpdial::trace {

class WarpRunner {
 public:
  /// Lanes that are at the same place.
  struct Path {
    uint32_t at = 0;
    LaneMask lanes = 0;
    bool waiting = false;
  };

  /// `entries` counts the ops that are run: see Tracer.
  WarpRunner(const Code& code, unsigned index, Memory& memory, TraceObserver& observer, std::span<int64_t> entries);

  void start(LaneMask lanes, bool reportsSteps);

  /// Runs until the warp has finished, waits at a barrier, or has used about `slice` ops. Returns the ops used. The
  /// barriers that it passed without waiting are added to `arrivals`.
  uint64_t run(uint64_t slice, std::vector<const Op*>& arrivals);

  /// The same, but the path that is that many after the first goes first.
  uint64_t runPath(size_t rank, uint64_t slice, std::vector<const Op*>& arrivals);

  /// Hears of an op that is about to run, with the lanes that have passed its guard.
  using BeforeOp = std::function<void(const Op& op, const Warp& warp, LaneMask lanes)>;
  /// For the debugger, which chooses the order itself. Runs one of the paths up to the op `end`, or through the next op
  /// that directs the flow. No other path may stand in between. `beforeOp` may be empty.
  void runUpTo(size_t index, uint32_t end, std::vector<const Op*>& arrivals, const BeforeOp& beforeOp);
  /// For when every path waits. False if none does so at a shuffle, a vote or a `__syncwarp`.
  bool releaseCollectives();

  bool finished() const { return paths_.empty(); }

  /// The barrier at which every live lane waits, if there is one.
  const Op* barrier() const {
    for (const Path& path : paths_) {
      if (!path.waiting || code_->ops[path.at].flow != Flow::Barrier) return nullptr;
    }
    return finished() ? nullptr : &code_->ops[paths_.front().at];
  }
  void leaveBarrier();
  /// The lanes that wait at the cluster's barrier go on, but for those in `held`. False if there are none.
  bool leaveClusterBarrier(LaneMask held);

  const std::vector<Path>& paths() const { return paths_; }
  Warp& warp() { return warp_; }
  const Warp& warp() const { return warp_; }
  SpinDetector& spinDetector() { return spinDetector_; }

 private:
  LaneMask members(const Op& op, LaneMask lanes);
  void noteStep(const Op& op, LaneMask lanes);
  void add(Path path);
  void follow(const Op& op, Path path, std::vector<const Op*>& arrivals);
  std::vector<Path>::iterator readyPath(size_t& rank);
  void runSteps(uint32_t first, uint32_t end, LaneMask lanes);
  void runAndWatch(uint32_t start, uint32_t end, LaneMask lanes);
  [[gnu::always_inline]] inline bool runUnbroken(std::vector<Path>::iterator path, uint64_t slice, uint64_t& used);
  bool namesWholeWarp(const Op& op, LaneMask lanes);
  void runTogether(std::span<const Path> paths);
  void noteSync(const Op& op, LaneMask lanes);
  void checkMasks(const Op& op, LaneMask lanes);
  void reportAbsentLane(const Path& leader, LaneMask absent);

  const Code* code_;
  Warp warp_;
  SpinDetector spinDetector_;
  std::vector<Path> paths_;  ///< Ordered by place.
  std::span<int64_t> entries_;
  uint64_t clock_ = 0;
  uint32_t slices_ = 0;
  uint32_t turn_ = 0;
  uint32_t othersTurns_ = 0;
  bool reportsSteps_ = false;
};

}  // namespace warpdial::trace
