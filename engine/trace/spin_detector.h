// Tells when a warp is waiting for another block: it reads the same value from the same global address again and again,
// and touches no other global memory between. A wrong answer changes only the order in which blocks run.
#pragma once

#include <span>
#include <utility>

#include "engine/trace/op.h"

namespace warpdial::trace {

class SpinDetector {
 public:
  /// The warp has just run these ops on those lanes.
  void note(std::span<const Op> ops, Warp& warp, LaneMask lanes);

  bool isSpinning() const { return repeats_ >= kRepeatsOfASpin; }
  /// Whether the warp has done work on global memory, or has polled a new value, since this was last asked.
  bool takeProgress() { return std::exchange(progressed_, false); }

 private:
  static constexpr unsigned kRepeatsOfASpin = 4;

  /// A hash of what each polling op last read, and of where. A loop may poll several flags.
  std::vector<std::pair<const Op*, uint64_t>> lastPolls_;
  unsigned repeats_ = 0;
  bool progressed_ = false;
};

}  // namespace warpdial::trace
