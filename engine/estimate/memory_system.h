// The queues between an SM's warps and DRAM, as the simulated SM meets them. Times are in its cycles.
#pragma once

#include <random>

#include "engine/estimate/sm_costs.h"

namespace warpdial::estimate {

/// Serves one thing at a time, in the order of asking.
struct Server {
  double freeAt = 0;
  double busyCycles = 0;

  /// Returns when the work starts.
  double take(double now, double cycles) {
    const double start = std::max(now, freeAt);
    freeAt = start + cycles;
    busyCycles += cycles;
    return start;
  }
};

/// Where instructions wait for the L1's data path. A warp cannot issue one while it is full.
class RequestQueue {
 public:
  explicit RequestQueue(size_t length) : leaves_(length) {}

  double roomAt() const { return leaves_[oldest_]; }
  void add(double leavesAt) {
    leaves_[oldest_] = leavesAt;
    if (++oldest_ == leaves_.size()) oldest_ = 0;
  }

 private:
  std::vector<double> leaves_;
  size_t oldest_ = 0;
};

struct AccessTimes {
  double accepted = 0;  ///< When the L1 had read its registers.
  double done = 0;
};

/// What the copy engine can put into shared memory.
constexpr double kBulkBytesInCycle = 96;
/// For a message from one SM of a cluster to another.
constexpr double kClusterHopCycles = 85;

class MemorySystem {
 public:
  MemorySystem(const SmCosts& costs, int schedulers);

  double roomForLocalAt(int scheduler) const { return sharedQueues_[scheduler].roomAt(); }
  double roomForCachedAt(int scheduler) const { return globalQueues_[scheduler].roomAt(); }
  /// Returns when its turn comes.
  double takeDataPath(double now, double cycles) { return dataPath_.take(now, cycles); }

  /// An access to shared memory, or a shuffle.
  AccessTimes local(double now, int scheduler, double passCycles);
  AccessTimes cached(double now, int scheduler, const TracedAccess& access, const AccessCost& cost);
  /// When the data is back, for a request that leaves the L1 at `now`.
  double beyondL1(double now, const TracedAccess& access, const AccessCost& cost);
  /// When a bulk copy has landed. `access` is null for one between the shared memories of two blocks.
  double bulk(double now, const TracedAccess* access, AccessCost cost, double sharedBytes);
  /// When an access to another block's shared memory is back, if it leaves this SM at `now`.
  double remote(double now, double linkCycles);
  double constant(double now, double passes);
  /// When all that was stored has been written.
  double idleAt() const { return std::max({storeLink_.freeAt, l2_.freeAt, dram_.freeAt}); }

 private:
  AccessTimes throughL1(RequestQueue& queue, double now, double earliest, double passCycles);
  double randomShare() { return static_cast<double>(random_() - 1) / std::minstd_rand::max(); }

  const SmCosts& costs_;
  std::vector<RequestQueue> sharedQueues_;
  std::vector<RequestQueue> globalQueues_;
  Server dataPath_;
  Server constants_;
  Server copyEngine_;
  Server clusterLink_;
  Server loadLink_;
  Server storeLink_;
  Server l2_;
  Server dram_;
  double cachedFreeAt_ = 0;
  std::minstd_rand random_{1};  // NOLINT(bugprone-random-generator-seed): an estimate must be the same each time.
};

}  // namespace warpdial::estimate
