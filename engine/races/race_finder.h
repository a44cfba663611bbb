// Finds the races among the blocks that one tracer runs.
#pragma once

#include <memory>

#include "engine/races/copies_in_flight.h"
#include "engine/races/grid_coverage.h"

namespace warpdial::races {

class RaceFinder {
 public:
  struct Setup {
    std::span<const AccessTraits> accesses;
    std::vector<uint16_t> spareThreads{};  ///< See findSpareThreads. It may be empty.
    const trace::GlobalMap* globals = nullptr;
    /// Null if global memory is not to be checked.
    GridCoverage* coverage = nullptr;
    /// Each block's global accesses are forgotten as it ends, but for what the coverage keeps. The blocks must not
    /// synchronise with each other.
    bool forgetsBlocks = false;
    /// No load or store touches a buffer that an atomic updates, so atomics can race only with each other.
    bool atomicsHaveOwnBuffers = false;
    std::optional<int> driverScratch{};  ///< A shared region that is CUDA's own, and is not checked.
  };

  explicit RaceFinder(const Setup& setup);
  RaceFinder(const RaceFinder&) = delete;
  RaceFinder& operator=(const RaceFinder&) = delete;

  // As for TraceObserver.
  void beginBlock(uint64_t block);
  void endBlock();
  void suspendBlock();
  void resumeBlock(uint64_t block);
  void touch(const Touch& touch);
  void touchRun(const Site& site, const WarpRun& run) {
    if (checksGlobalMemory()) global_.touchRun(site, run, judge_);
  }
  void syncWarp(unsigned warp, LaneMask lanes, bool ordersWrites) {
    running_->order.syncWarp(warp, lanes, ordersWrites);
  }
  void syncBlock(uint32_t position);
  void arrive(uint64_t object, unsigned warp) { running_->order.arrive(object, warp); }
  void pass(uint64_t object, unsigned warp);
  void fence(unsigned warp, LaneMask lanes, MemoryOrder order) { running_->order.fence(warp, lanes, order); }
  void commitCopies(unsigned warp, LaneMask lanes) { running_->copies.commit(warp, lanes); }
  void waitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft) {
    running_->copies.wait(warp, lanes, groupsLeft, running_->shared, running_->order);
  }
  void copiesArrive(uint64_t object, unsigned warp, LaneMask lanes) { running_->copies.arrive(object, warp, lanes); }

  /// Only these lines of global memory are checked. They must be ascending.
  void restrictTo(std::span<const uint64_t> lines) { global_.restrictTo(lines); }
  uint64_t racesBetweenBlocks() const { return judge_.racesBetweenBlocks(); }
  /// With `wantsCoverage`, it adds the accesses that it still holds to the coverage.
  void finish(bool wantsCoverage);

  HazardLog& log() { return log_; }
  /// From the start of shared memory to the last byte touched.
  uint64_t sharedExtentBytes() const { return sharedExtent_; }
  /// The line at which it ran out of room and stopped checking global memory, if it did.
  std::optional<int> gaveUpAt() const { return gaveUpAt_; }

 private:
  /// What is kept for a block until it ends.
  struct BlockState {
    BlockOrder order;
    SharedShadow shared{};
    CopiesInFlight copies{};
  };

  bool checksGlobalMemory() const { return setup_.coverage != nullptr && !gaveUpAt_; }
  void checkRoom(int line);
  void putAside();

  Setup setup_;
  bool skipsGlobalAtomics_;  ///< None of them can race.
  HazardLog log_;
  Judge judge_;
  GridOrder grid_;
  GlobalShadow global_;
  uint64_t block_ = 0;
  std::unique_ptr<BlockState> running_;
  std::map<uint64_t, std::unique_ptr<BlockState>> suspended_;
  std::vector<std::unique_ptr<BlockState>> spare_;
  uint64_t sharedExtent_ = 0;
  std::optional<int> gaveUpAt_;
};

}  // namespace warpdial::races
