// The rest of the grid, for a block that is stepped. The blocks before it run first, and later ones when it waits.
// Its own cluster is not among them, and each other cluster runs as one block.
#pragma once

#include <list>

#include "engine/base/clusters.h"
#include "engine/debug/memory_journal.h"
#include "engine/trace/tracer.h"

namespace warpdial::debug {

class OtherBlocks : private trace::WriteWatcher {
 public:
  /// `tracer` must still run the ordinary code. `budget` is in warp instructions, for all the blocks together.
  OtherBlocks(const Tracer& tracer, uint64_t stepped, uint64_t residentBlocks, uint64_t budget);

  /// False if they would take more than `budget`, or too much memory, and so were not all run.
  bool runEarlier(uint64_t budget, const std::stop_token& stop);
  /// Runs blocks until one of those words holds something else, or until none can go on. The kernel must
  /// poll. False if none of them has changed.
  bool runUntilChanged(const PolledWords& words, MemoryJournal& journal, const std::stop_token& stop);
  /// Whether some were left out, or cut short, for the time or the memory that they would take.
  bool gaveUp() const { return gaveUp_; }

 private:
  void onWrite(const trace::PendingWrite& write) override;
  bool mayGoOn();
  bool canStart() const;
  trace::BlockTurn startNext(const std::stop_token& stop);
  trace::BlockTurn runTurn(std::list<trace::Block>::iterator block, const std::stop_token& stop);
  bool resumeAll(const std::stop_token& stop);

  Tracer tracer_;
  ClusterGrid grid_;
  uint64_t stepped_;  ///< A cluster, as `next_` is.
  uint64_t residentClusters_;
  uint64_t budget_;
  uint64_t mostBytes_;
  uint64_t next_ = 0;  ///< The first that has not started.
  std::list<trace::Block> waiting_;
  std::list<trace::Block> spare_;
  MemoryJournal* journal_ = nullptr;
  bool gaveUp_ = false;
};

}  // namespace warpdial::debug
