// Chooses which block of a grid runs next. A block runs to its end, unless it waits for another, as at `grid.sync()` or
// on a flag. It is then suspended, and others are started or resumed until it can go on. A cluster is
// scheduled as one block.
#pragma once

#include <deque>
#include <set>

#include "engine/base/clusters.h"
#include "engine/trace/tracer.h"

namespace warpdial {

class GridScheduler {
 public:
  /// `blockBudget` is the warp instructions that each block may use, apart from its spinning.
  /// `residentBlocks` is how many the GPU holds at once, or 0 if that is not known.
  GridScheduler(Tracer& tracer, uint64_t blockBudget, uint64_t residentBlocks = 0)
      : tracer_(&tracer),
        grid_(tracer.launch()),
        budget_(std::min(blockBudget, UINT64_MAX / grid_.size()) * grid_.size()),
        residentClusters_(residentBlocks / grid_.size()) {}

  /// Runs that block to its end, with all the blocks that must run for that, unless it has run already as one of those.
  /// Returns false if any was cut short: by its own budget, by `groupBudget` for them all, or by the memory that
  /// suspended blocks take; or if they wait for each other for ever. The observer is told which.
  bool finish(uint64_t block, uint64_t groupBudget, const std::stop_token& stop = {});

  uint64_t startedBlocks() const { return startedBlocks_; }

 private:
  struct Resident {
    std::unique_ptr<trace::Block> block;
    uint64_t cluster = 0;
    uint64_t used = 0;  ///< How much of its budget the block has used.
  };
  /// What came of giving blocks a turn. The outcome of several turns is the greatest of theirs.
  enum class Outcome : uint8_t { Stalled, Progressed, OverBudget, CutShort };

  Outcome startCluster(uint64_t cluster, const std::stop_token& stop);
  Outcome startOthers(const std::stop_token& stop);
  Outcome resumeAll(const std::stop_token& stop);
  Outcome runOldestAlone(const std::stop_token& stop);
  Outcome runTurn(Resident resident, Tracer::OnWait onWait, const std::stop_token& stop);
  void giveUp(trace::Block& block, bool isCutShort);
  bool hasStarted(uint64_t cluster) const { return cluster < firstUnstarted_ || startedEarly_.contains(cluster); }
  bool isOverBudget() const { return tracer_->instructions() + setUpWork_ >= groupEnd_; }
  bool hasRoomForAnother() const;
  bool fillsGpu() const;
  Outcome runLanesAhead(const std::stop_token& stop);
  Outcome findHang();

  Tracer* tracer_;
  ClusterGrid grid_;
  uint64_t budget_;  ///< For each cluster.
  uint64_t residentClusters_;
  uint64_t groupEnd_ = 0;   ///< The count of instructions at which the present call of `finish` gives up.
  uint64_t setUpWork_ = 0;  ///< The cost of making blocks, in the units of a budget.
  std::deque<Resident> suspended_;
  std::vector<std::unique_ptr<trace::Block>> spare_;  ///< Blocks that have ended, whose registers can be used again.
  uint64_t startedBlocks_ = 0;
  // These two count clusters. They are kept only where a block may be started before it is asked for.
  uint64_t firstUnstarted_ = 0;
  std::set<uint64_t> startedEarly_;
};

}  // namespace warpdial
