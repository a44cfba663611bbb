// Follows a cluster's mbarriers. A wait counts only for the phase that it must see in any order of the warps, and
// arrivals and bytes are held against the phase that they were meant for.
#pragma once

#include "engine/races/async_hazards.h"
#include "engine/races/cluster_order.h"
#include "engine/trace/async_events.h"

namespace warpdial::races {

class MbarrierAudit {
 public:
  struct Wait {
    Party party;
    ClusterAddress barrier;
    uint32_t position = 0;
    Moment moment{};
    int64_t phase = 0;      ///< See AsyncHazard::phase.
    uint64_t arrivals = 0;  ///< How many its warp had made, at any barrier.
    bool repeats = false;   ///< Its warp has passed that phase already, and has arrived somewhere since.

    bool waitsForNothing() const { return repeats || phase < 0; }
  };

  MbarrierAudit(ClusterOrder& order, AsyncLog& log) : order_(&order), log_(&log) {}

  /// `blocks` are those of the cluster, by rank.
  void start(std::span<const uint64_t> blocks, size_t warps);
  /// `warp` is the cluster's number for that of the party. Returns the moment of the event.
  Moment onEvent(const MbarrierEvent& event, unsigned warp, const Party& party);
  /// The moment at which a copy that starts now will have landed. Its Complete must follow.
  Moment startCopy(ClusterAddress barrier, ByteRange destination);
  /// The warp has arrived at a barrier that is no mbarrier.
  void noteArrival(unsigned warp) { ++warps_[warp].arrivals; }

  const std::optional<Wait>& lastPassOf(unsigned warp) const { return warps_[warp].lastPass; }
  std::optional<uint64_t> addressOf(Actor barrier) const;
  /// Notes that the wait passes too soon for `other`.
  void blameParity(const Wait& wait, const Party& other);
  /// Notes the wait that is most likely to blame, now that no warp can go on. One at which nothing has arrived counts
  /// only with `blamesIdle`.
  void explainHang(bool blamesIdle);
  /// Whether the warp has tried its wait many times over, while nothing else has happened at any mbarrier.
  bool seemsStuck(unsigned warp) const;

 private:
  struct Phase {
    std::vector<Moment> arrivals{};
    uint64_t arrived = 0;
    uint64_t expectedBytes = 0;
    uint64_t broughtBytes = 0;
    std::vector<ByteRange> destinations{};
    Party lastArrival{};
    Party expecter{};
    int copyLine = 0;
    // What ended it, and that warp's last pass before.
    Party ender{};
    std::optional<Wait> endersPass{};
  };
  struct Barrier {
    Actor actor = 0;
    Time start = 0;  ///< The actor's time is this plus the phases that have ended. It runs on if it is set up again.
    std::optional<Moment> setUp{};
    Party setter{};
    std::optional<Party> earlyUser{};
    uint32_t count = 0;
    uint32_t phase = 0;
    uint32_t pendingArrivals = 0;
    std::array<Phase, 3> phases{};  ///< The present one and the two before it.
    VectorClock gathered{};
    VectorClock ended{};               ///< What had been gathered when the last phase ended.
    std::map<unsigned, Wait> waits{};  ///< Each warp's last pass.

    Phase& phaseAt(uint32_t number) { return phases[number % phases.size()]; }
  };
  struct Warp {
    uint64_t arrivals = 0;
    std::optional<Wait> lastPass{};
    std::optional<Wait> miss{};
    uint32_t missedPhase = 0;
    uint64_t misses = 0;  ///< Since `progress_` was `progressAtMiss`.
    uint64_t progressAtMiss = 0;
  };

  Barrier& at(ClusterAddress address);
  AsyncHazard hazardAt(ClusterAddress address, AsyncHazard::Cause cause, const Party& first, const Party& second) const;
  uint32_t knownPhases(Barrier& barrier, unsigned warp) const;
  void setUp(Barrier& barrier, const MbarrierEvent& event, Moment moment, const Party& party);
  void arrive(Barrier& barrier, const MbarrierEvent& event, Moment moment, const Party& party);
  void complete(Barrier& barrier, const MbarrierEvent& event, unsigned warp, const Party& party);
  void endPhase(Barrier& barrier, unsigned warp, const Party& party);
  void wait(Barrier& barrier, const MbarrierEvent& event, unsigned warp, Wait wait);
  void noteLap(const Wait& wait, const Phase& next);
  AsyncHazard describeStuck(const Wait& wait);

  ClusterOrder* order_;
  AsyncLog* log_;
  std::vector<uint64_t> blocks_;
  std::map<ClusterAddress, Barrier> barriers_;
  std::vector<Warp> warps_;
  std::optional<ByteRange> destination_;  ///< Of the copy whose Complete comes next.
  uint64_t progress_ = 0;                 ///< The events that were no misses.
};

}  // namespace warpdial::races
