// One block with its memory, which can be taken to any moment that it has once been at. It keeps snapshots along the
// way, and replays from the nearest.
#pragma once

#include <deque>

#include "engine/debug/block_watcher.h"
#include "engine/trace/tracer.h"

namespace warpdial::debug {

class BlockPlayer {
 public:
  /// `device` holds what the steps before the shown launch have left.
  BlockPlayer(trace::DeviceMemory& device, Job job);
  BlockPlayer(const BlockPlayer&) = delete;
  BlockPlayer& operator=(const BlockPlayer&) = delete;

  /// From now on, nothing else may change the device's memory.
  void start(uint64_t block);
  StepOutcome advance();

  // Only while the block runs for the first time.
  void endChapter();
  /// `work` changes global memory, and tells the journal first. A replay only repeats those changes.
  void addChapterOfOthers(const std::function<void(MemoryJournal&)>& work);

  void seek(Moment target);
  /// For after a step that was broken off.
  void restoreAndSeek(Moment target);
  /// The latest moment, up to that one, from which a replay can start at once.
  Moment snapshotBefore(Moment moment) const { return nearest(moment).moment; }

  Moment moment() const { return moment_; }
  Tracer& tracer() { return tracer_; }
  const SteppingCode& code() const { return code_; }
  SteppedBlock& state() { return *state_; }
  Lockstep& lockstep() { return *lockstep_; }
  BlockWatcher& watcher() { return watcher_; }
  const MemoryJournal& journal() const { return journal_; }

 private:
  struct ChapterEnd {
    Moment moment = 0;
    bool othersFollow = false;
    std::optional<trace::Heap::State> heap{};  ///< As the others leave it.
  };
  struct Snapshot {
    Moment moment = 0;
    size_t chapterEnds = 0;
    size_t chapter = 0;
    SteppedBlock state;
    std::optional<trace::Heap::State> heap;
  };

  std::optional<trace::Heap::State> heapState() const;
  Snapshot snapshot() const;
  void keepSnapshotIfDue();
  void keepRecentSnapshot();
  const Snapshot& nearest(Moment moment) const;
  void runTo(Moment target);

  trace::DeviceMemory& device_;
  BlockWatcher watcher_;
  trace::CallMap calls_;
  Tracer tracer_;
  SteppingCode code_;
  MemoryJournal journal_;
  std::unique_ptr<SteppedBlock> state_;
  std::unique_ptr<Lockstep> lockstep_;
  Moment moment_ = 0;
  std::vector<ChapterEnd> chapterEnds_;
  size_t passedEnds_ = 0;
  std::vector<Snapshot> snapshots_;  ///< One at every `spacing_` chapter ends.
  size_t spacing_ = 1;
  std::deque<Snapshot> recent_;  ///< Shortly before where seeks have led, so that stepping back from there is quick.
};

}  // namespace warpdial::debug
