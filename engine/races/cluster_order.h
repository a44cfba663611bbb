// What happens before what among the warps of a cluster and their asynchronous work. A warp counts as one: what a lane
// has waited for or fenced holds for all its lanes. That can hide a race, and never invents one.
#pragma once

#include <map>

#include "engine/races/vector_clock.h"

namespace warpdial::races {

/// Warps are numbered through the cluster: see `indexOf`.
class ClusterOrder {
 public:
  /// The actors of one warp.
  enum class Work : uint8_t {
    Own,
    Fenced,      ///< Its own stores, as far as a proxy fence has followed them.
    Copies,      ///< `cp.async`.
    BulkReads,   ///< Its bulk stores, until they have read shared memory,
    BulkWrites,  ///< and until they have written global memory.
    Products,    ///< The first warp of a warpgroup has these for all four.
  };
  static constexpr unsigned kWorks = 6;
  static constexpr unsigned kGroupWarps = 4;

  static Actor actorOf(unsigned warp, Work work) { return warp * kWorks + static_cast<Actor>(work); }
  static unsigned warpOf(Actor actor) { return actor / kWorks; }

  ClusterOrder() = default;
  ClusterOrder(size_t blocks, unsigned warpsPerBlock);

  unsigned indexOf(unsigned rank, unsigned warp) const { return rank * warpsPerBlock_ + warp; }
  Actor addActor() { return actors_++; }
  const VectorClock& clockOf(unsigned warp) const { return warps_[warp].clock; }

  /// The moment of what the warp does now. No other warp knows of it yet.
  Moment now(unsigned warp);
  /// As `now`, but the lanes of one instruction all arrive at one moment, at however many barriers.
  Moment nowArriving(unsigned warp, uint32_t position);
  void release(unsigned warp, VectorClock& into);
  void acquire(unsigned warp, const VectorClock& from) { warps_[warp].clock.join(from); }
  void learn(unsigned warp, Moment moment) { warps_[warp].clock.learn(moment); }

  void syncBlock(unsigned rank);
  void arriveAtNamed(unsigned warp, uint64_t barrier);
  void passNamed(unsigned warp, uint64_t barrier) { acquire(warp, named_[{warp / warpsPerBlock_, barrier}]); }
  void arriveAtCluster(unsigned warp, uint32_t phase);
  void passCluster(unsigned warp, uint32_t phase);
  // All flags and locks count as one.
  void writeFlag(unsigned warp) { release(warp, flags_); }
  void readFlag(unsigned warp) { acquire(warp, flags_); }
  /// It covers every store that the warp knows of, so it may stand before a barrier or after it.
  void fenceProxy(unsigned warp);

  /// The moment at which the work that those lanes start now will be done.
  Moment issue(unsigned warp, Work work, LaneMask lanes);
  void commit(unsigned warp, Work work, LaneMask lanes) { groupsOf(warp, work).commit(lanes); }
  void wait(unsigned warp, Work work, LaneMask lanes, unsigned groupsLeft);
  /// The moment at which all the warp's `cp.async` copies so far will have landed.
  Moment closeCopies(unsigned warp) {
    return {.actor = actorOf(warp, Work::Copies), .time = groupsOf(warp, Work::Copies).open++};
  }

  bool knowsStart(unsigned warp, unsigned rank) const;
  /// All that any warp of that block knows.
  VectorClock clockOfBlock(unsigned rank) const;

 private:
  /// The groups of one sort of work, numbered from 1.
  struct Groups {
    Time open = 1;
    LaneMask issuers = 0;           ///< Another lane's commit or wait does not concern them.
    std::vector<Time> committed{};  ///< The latest few.

    void commit(LaneMask lanes);
  };
  struct Warp {
    VectorClock clock;
    bool isReleased = false;  ///< Its present time has been told to others.
    uint32_t arrivalPosition = UINT32_MAX;
    uint32_t clusterArrivals = 0;
    Groups copies;
    Groups bulk;
    Groups products;
    /// What the warpgroup's warps knew as they issued each of the latest groups of products.
    std::array<VectorClock, 8> atProducts;
  };

  Groups& groupsOf(unsigned warp, Work work);
  unsigned leaderOf(unsigned warp) const { return warp - warp % warpsPerBlock_ % kGroupWarps; }

  unsigned warpsPerBlock_ = 1;
  Actor actors_ = 0;
  std::vector<Warp> warps_;
  std::map<std::pair<unsigned, uint64_t>, VectorClock> named_;  ///< By rank and number.
  std::array<VectorClock, 2> clusterPhases_;
  uint32_t clusterPasses_ = 0;
  VectorClock flags_;
};

}  // namespace warpdial::races
