#include "engine/trace/pending_atomics.h"

namespace warpdial::trace {
namespace {

constexpr size_t kMostOfABatch = 1 << 13;
constexpr size_t kMostOfEndedBatches = 1 << 16;

void applyAll(const std::vector<Update>& updates) {
  for (const Update& update : updates)
    update.apply(*update.op, Space::Global, update.at, update.operands, update.lanes);
}

}  // namespace

void AtomicsQueue::waitForTurnOf(uint64_t block) {
  std::unique_lock lock(mutex_);
  movedOn_.wait(lock, [&] { return next_ == block; });
}

void AtomicsQueue::endBatch(uint64_t first, uint64_t end, std::vector<Update> updates) {
  std::unique_lock lock(mutex_);
  keptUpdates_ += updates.size();
  ended_[first] = {.end = end, .updates = std::move(updates)};
  while (!ended_.empty() && ended_.begin()->first == next_) {
    const Batch batch = std::move(ended_.extract(ended_.begin()).mapped());
    applyAll(batch.updates);
    keptUpdates_ -= batch.updates.size();
    next_ = batch.end;
  }
  movedOn_.notify_all();
  movedOn_.wait(lock, [&] { return keptUpdates_ <= kMostOfEndedBatches; });
}

bool PendingAtomics::mustWait() {
  if (updates_.size() == kMostOfABatch) queue_->waitForTurnOf(first_);
  if (!queue_->isTurnOf(first_)) return true;
  applyAll(updates_);
  updates_.clear();
  return false;
}

}  // namespace warpdial::trace
