// Checks the asynchronous work of one cluster, or of one block where there are no clusters, by what happens before
// what. The tracer does such work as it is issued, so the order of the trace says nothing.
#pragma once

#include "engine/races/async_shadow.h"
#include "engine/races/mbarrier_audit.h"
#include "engine/races/stores_in_flight.h"
#include "engine/trace/observer.h"

namespace warpdial::races {

class ClusterChecker {
 public:
  struct Setup {
    unsigned warpsPerBlock = 1;
    bool followsMemory = false;  ///< Otherwise only the mbarriers are checked.
    bool hasFlags = false;       ///< Some branch depends on an atomic or a volatile load.
  };

  ClusterChecker(const Setup& setup, AsyncLog& log) : setup_(setup), log_(&log), audit_(order_, log) {}
  ClusterChecker(const ClusterChecker&) = delete;
  ClusterChecker& operator=(const ClusterChecker&) = delete;

  /// Forgets the last cluster. The blocks are in the order of their ranks.
  void start(std::span<const uint64_t> blocks);
  /// What follows comes from the block of that rank.
  void enter(unsigned rank);
  void endBlock();

  // As for TraceObserver. `rank` is that of the block whose shared memory is touched.
  /// True if it writes some byte there for the first time.
  bool touchShared(const Touch& touch, const AccessTraits& traits, unsigned rank);
  void touchGlobal(const Touch& touch);
  void touchRun(const Site& site, const WarpRun& run);
  void synchronise(unsigned warp, const AccessTraits& traits);
  void syncBlock();
  void arriveAtNamed(uint64_t barrier, unsigned warp);
  void passNamed(uint64_t barrier, unsigned warp) { order_.passNamed(indexOf(warp), barrier); }
  void commitCopies(unsigned warp, LaneMask lanes) { order_.commit(indexOf(warp), Work::Copies, lanes); }
  void waitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft) {
    order_.wait(indexOf(warp), Work::Copies, lanes, groupsLeft);
  }
  void onMbarrier(const MbarrierEvent& event);
  /// True if it writes some byte of shared memory for the first time.
  bool onBulkCopy(const BulkCopy& copy);
  void onProduct(const WarpgroupProduct& product);
  void onGroup(const GroupEvent& event);
  void fenceProxy(unsigned warp) { order_.fenceProxy(indexOf(warp)); }
  void arriveAtCluster(unsigned warp, uint32_t phase) { order_.arriveAtCluster(indexOf(warp), phase); }
  void passCluster(unsigned warp, uint32_t phase) { order_.passCluster(indexOf(warp), phase); }
  void onFault(const Fault& fault);

 private:
  using Work = ClusterOrder::Work;

  /// A use of a block's shared memory that the block must outlive.
  struct Guest {
    Moment done;
    Party party;
    uint64_t address = 0;
  };
  struct Member {
    uint64_t block = 0;
    AsyncShadow shadow;
    std::map<Actor, Guest> guests;  ///< The latest of each actor.
    bool waitsForPhases = false;    ///< It has passed a wait at some mbarrier.
    bool hasExited = false;
  };

  unsigned indexOf(unsigned warp) const { return order_.indexOf(rank_, warp); }
  unsigned warpOf(const MemoryUse& use) const { return order_.indexOf(use.rank, use.thread / kWarpSize); }
  Party partyOf(const Issuer& issuer, Means means, Operation operation) const;
  Party partyOf(const MemoryUse& use) const;
  /// Its `done` is the moment of its issue.
  MemoryUse useOf(const Issuer& issuer, Means means, Operation operation);
  AsyncShadow::Outcome addUse(std::span<const ByteRange> addresses, const MemoryUse& use, unsigned rank);
  void noteClash(const AsyncShadow::Clash& clash, const MemoryUse& use, unsigned rank);
  void noteReadAndWrite(AsyncHazard hazard, const MemoryUse& reader, const MemoryUse& writer, bool readsEarly);
  void noteUnwritten(const MemoryUse& use, unsigned rank, uint64_t address);
  void admit(const Guest& guest, unsigned rank);
  void noteExit(const Guest& guest, unsigned rank);

  Setup setup_;
  AsyncLog* log_;
  ClusterOrder order_;
  MbarrierAudit audit_;
  StoresInFlight stores_;
  std::vector<Member> members_;
  unsigned rank_ = 0;
};

}  // namespace warpdial::races
