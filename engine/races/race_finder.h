// Finds the races among the blocks that one tracer runs.
#pragma once

#include <memory>

#include "engine/races/cluster_checker.h"
#include "engine/races/copies_in_flight.h"
#include "engine/races/grid_coverage.h"

namespace warpdial::trace {
struct Code;
}  // namespace warpdial::trace

namespace warpdial::races {

class RaceFinder {
 public:
  struct Setup {
    const trace::Code* code = nullptr;
    Launch launch{};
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
  void beginCluster(std::span<const uint64_t> blocks);
  void beginBlock(uint64_t block);
  void endBlock();
  void suspendBlock();
  void resumeBlock(uint64_t block);
  void touch(const Touch& touch);
  void touchRun(const Site& site, const WarpRun& run) {
    if (checksGlobalMemory()) global_.touchRun(site, run, judge_);
    if (checker_ != nullptr) checker_->touchRun(site, run);
  }
  void syncWarp(unsigned warp, LaneMask lanes, bool ordersWrites) {
    running_->order.syncWarp(warp, lanes, ordersWrites);
  }
  void syncBlock(uint32_t position);
  void arrive(uint64_t object, unsigned warp);
  void pass(uint64_t object, unsigned warp);
  void fence(unsigned warp, LaneMask lanes, MemoryOrder order) { running_->order.fence(warp, lanes, order); }
  void commitCopies(unsigned warp, LaneMask lanes);
  void waitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft);
  void copiesArrive(uint64_t object, unsigned warp, LaneMask lanes) { running_->copies.arrive(object, warp, lanes); }
  void onFault(const Fault& fault) {
    if (checker_ != nullptr) checker_->onFault(fault);
  }
  // These are in race_finder_async.cpp.
  void touchRemote(const Touch& touch, unsigned rank);
  void onMbarrier(const MbarrierEvent& event);
  void onBulkCopy(const BulkCopy& copy);
  void onProduct(const WarpgroupProduct& product);
  void onGroup(const GroupEvent& event);
  void fenceProxy(const Issuer& issuer, Space space);
  void arriveAtCluster(const Issuer& issuer, uint32_t phase);
  void passCluster(const Issuer& issuer, uint32_t phase);

  /// Only these lines of global memory are checked. They must be ascending.
  void restrictTo(std::span<const uint64_t> lines) { global_.restrictTo(lines); }
  uint64_t racesBetweenBlocks() const { return judge_.racesBetweenBlocks(); }
  /// With `wantsCoverage`, it adds the accesses that it still holds to the coverage.
  void finish(bool wantsCoverage);

  HazardLog& log() { return log_; }
  AsyncLog& asyncLog() { return asyncLog_; }
  /// From the start of shared memory to the last byte touched.
  uint64_t sharedExtentBytes() const { return sharedExtent_; }
  /// The line at which it ran out of room and stopped checking global memory, if it did.
  std::optional<int> gaveUpAt() const { return gaveUpAt_; }

 private:
  struct Cluster;
  /// What is kept for a block until it ends.
  struct BlockState {
    BlockOrder order;
    SharedShadow shared{};
    CopiesInFlight copies{};
    Cluster* cluster = nullptr;  ///< Null unless the kernel needs a ClusterChecker.
    unsigned rank = 0;
    uint32_t multiplying = 0;  ///< A bit for each warp that has made no access since its last wgmma.
  };
  /// A block that is in no cluster has one to itself.
  struct Cluster {
    Cluster(const ClusterChecker::Setup& setup, AsyncLog& log, GridOrder& grid) : checker(setup, log), meeting(grid) {}

    ClusterChecker checker;
    BlockOrder meeting;  ///< It has no threads, and only holds what is released to `barrier.cluster`.
    std::vector<uint64_t> blocks;
    std::vector<BlockState*> members;  ///< By rank. Null for a block that is over.
    size_t unended = 0;

    bool isOver() const { return std::ranges::count(members, nullptr) == std::ssize(members); }
  };

  bool checksGlobalMemory() const { return setup_.coverage != nullptr && !gaveUpAt_; }
  void checkRoom(int line);
  void putAside();
  void enter(uint64_t block);
  void joinCluster(uint64_t block);
  bool isOfMbarrier(const AccessTraits& traits) const;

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

  std::optional<ClusterChecker::Setup> checkerSetup_;  ///< Absent for most kernels, which need none.
  AsyncLog asyncLog_;
  std::vector<std::unique_ptr<Cluster>> clusters_;
  Cluster* starting_ = nullptr;                    ///< Some of its blocks have yet to begin.
  ClusterChecker* checker_ = nullptr;              ///< That of the running block.
  std::map<uint32_t, uint32_t> bulkInstructions_;  ///< The judge's numbers, by position.
};

}  // namespace warpdial::races
