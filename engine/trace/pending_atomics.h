// Sums of floats depend on their order. So where blocks run on several cores, each core keeps its atomics back until
// all earlier blocks have made theirs, and the result is that of one core. See AtomicsOrder::Deferred.
#pragma once

#include <condition_variable>

#include "engine/trace/op.h"

namespace warpdial::trace {

/// One warp's atomic, whose result is not used.
struct Update {
  void (*apply)(const Op& op, Space space, const LanePointers& at, const Register& operands, LaneMask lanes) = nullptr;
  const Op* op = nullptr;
  LaneMask lanes = 0;
  LanePointers at{};
  Register operands{};
};

/// What the cores share. Every block must be in one batch, from the first that is given here.
class AtomicsQueue {
 public:
  explicit AtomicsQueue(uint64_t firstBlock) : next_(firstBlock) {}

  /// Whether all blocks before that one have made their atomics. It then stays so until its batch has ended.
  bool isTurnOf(uint64_t block) const { return next_ == block; }
  void waitForTurnOf(uint64_t block);
  /// The blocks from `first` up to `end` have ended. It waits if too much is being kept.
  void endBatch(uint64_t first, uint64_t end, std::vector<Update> updates);

 private:
  struct Batch {
    uint64_t end = 0;
    std::vector<Update> updates;
  };

  std::atomic<uint64_t> next_;
  std::mutex mutex_;
  std::condition_variable movedOn_;
  std::map<uint64_t, Batch> ended_;  ///< By first block.
  size_t keptUpdates_ = 0;
};

/// The atomics of one batch of consecutive blocks, which one core runs.
class PendingAtomics {
 public:
  PendingAtomics(AtomicsQueue& queue, uint64_t first, uint64_t end) : queue_(&queue), first_(first), end_(end) {}
  PendingAtomics(const PendingAtomics&) = delete;
  PendingAtomics& operator=(const PendingAtomics&) = delete;
  ~PendingAtomics() { queue_->endBatch(first_, end_, std::move(updates_)); }

  /// Whether the next atomic must be kept back. If not, those that were kept have now been made.
  bool mustWait();
  void add(const Update& update) { updates_.push_back(update); }

 private:
  AtomicsQueue* queue_;
  uint64_t first_;
  uint64_t end_;
  std::vector<Update> updates_;
};

}  // namespace warpdial::trace
