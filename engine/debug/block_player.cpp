#include "engine/debug/block_player.h"

namespace warpdial::debug {
namespace {

constexpr uint64_t kBytesForSnapshots = 32 << 20;
constexpr uint64_t kBytesForRecentSnapshots = 12 << 20;
constexpr size_t kMostRecentSnapshots = 6;

}  // namespace

BlockPlayer::BlockPlayer(trace::DeviceMemory& device, Job job)
    : device_(device),
      tracer_(device, job, job.experiment.shownStep, watcher_, &calls_),
      code_(tracer_.code(), std::move(calls_), job.shownKernel()),
      journal_(device) {
  watcher_.setDecodedCode(tracer_.code());
}

void BlockPlayer::start(uint64_t block) {
  tracer_.setRunningCode(code_.running());
  trace::Block started = tracer_.makeBlock();
  tracer_.start(started, block);
  state_ = std::make_unique<SteppedBlock>(std::move(started), code_, tracer_.memory());
  watcher_.attach(*state_, tracer_.memory(), journal_);
  lockstep_ = std::make_unique<Lockstep>(code_, *state_, tracer_);
  lockstep_->begin();
  journal_.endChapter();
  snapshots_.push_back(snapshot());
}

StepOutcome BlockPlayer::advance() {
  const StepOutcome outcome = lockstep_->step();
  ++moment_;
  if (passedEnds_ == chapterEnds_.size() || chapterEnds_[passedEnds_].moment != moment_) return outcome;
  const ChapterEnd& end = chapterEnds_[passedEnds_++];
  journal_.endChapter();
  if (end.othersFollow) journal_.turnTo(journal_.chapter() + 1);
  if (end.heap) device_.heap()->restore(*end.heap);
  return outcome;
}

std::optional<trace::Heap::State> BlockPlayer::heapState() const {
  if (device_.heap() == nullptr) return std::nullopt;
  return device_.heap()->state();
}

BlockPlayer::Snapshot BlockPlayer::snapshot() const {
  return {.moment = moment_,
          .chapterEnds = passedEnds_,
          .chapter = journal_.chapter(),
          .state = *state_,
          .heap = heapState()};
}

void BlockPlayer::endChapter() {
  journal_.endChapter();
  chapterEnds_.push_back({.moment = moment_});
  keepSnapshotIfDue();
}

void BlockPlayer::addChapterOfOthers(const std::function<void(MemoryJournal&)>& work) {
  journal_.endChapter();
  work(journal_);
  journal_.endChapter();
  chapterEnds_.push_back({.moment = moment_, .othersFollow = true, .heap = heapState()});
  keepSnapshotIfDue();
}

/// When they take too much room, every other one is dropped.
void BlockPlayer::keepSnapshotIfDue() {
  passedEnds_ = chapterEnds_.size();
  if (passedEnds_ % spacing_ != 0) return;
  uint64_t bytes = state_->bytes();
  if (const trace::Heap* heap = device_.heap())
    bytes += heap->state().allocations.size() * sizeof(trace::Heap::Allocation);
  if ((snapshots_.size() + 1) * bytes > kBytesForSnapshots) {
    spacing_ *= 2;
    std::erase_if(snapshots_, [&](const Snapshot& one) { return one.chapterEnds % spacing_ != 0; });
  }
  if (passedEnds_ % spacing_ == 0 && 2 * bytes <= kBytesForSnapshots) snapshots_.push_back(snapshot());
}

void BlockPlayer::keepRecentSnapshot() {
  const size_t room = std::min<size_t>(kMostRecentSnapshots, kBytesForRecentSnapshots / state_->bytes());
  if (room == 0 || nearest(moment_).moment == moment_) return;
  while (recent_.size() >= room) recent_.pop_front();
  recent_.push_back(snapshot());
}

const BlockPlayer::Snapshot& BlockPlayer::nearest(Moment moment) const {
  const Snapshot* found = &*std::prev(std::ranges::upper_bound(snapshots_, moment, {}, &Snapshot::moment));
  for (const Snapshot& one : recent_) {
    if (found->moment < one.moment && one.moment <= moment) found = &one;
  }
  return *found;
}

/// It leaves snapshots behind it, 1, 2, 4 and 8 chapters before the target.
void BlockPlayer::runTo(Moment target) {
  constexpr size_t kFurthest = 8;
  const auto endsBefore = static_cast<size_t>(std::ranges::upper_bound(chapterEnds_, target, {}, &ChapterEnd::moment) -
                                              chapterEnds_.begin());
  while (moment_ < target) {
    const size_t passed = passedEnds_;
    advance();
    const size_t distance = endsBefore - passedEnds_ + 1;
    if (passedEnds_ != passed && std::has_single_bit(distance) && distance <= kFurthest) keepRecentSnapshot();
  }
}

void BlockPlayer::seek(Moment target) {
  if (moment_ <= target && nearest(target).moment <= moment_) {
    runTo(target);
  } else {
    restoreAndSeek(target);
  }
}

void BlockPlayer::restoreAndSeek(Moment target) {
  const Snapshot& from = nearest(target);
  *state_ = from.state;
  journal_.turnTo(from.chapter);
  if (from.heap) device_.heap()->restore(*from.heap);
  moment_ = from.moment;
  passedEnds_ = from.chapterEnds;
  lockstep_->resume();
  watcher_.listenFor(BlockWatcher::Wanted::Nothing);
  runTo(target);
}

}  // namespace warpdial::debug
