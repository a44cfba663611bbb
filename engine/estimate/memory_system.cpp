#include "engine/estimate/memory_system.h"

#include <cmath>

namespace warpdial::estimate {
namespace {

// For each scheduler, in instructions.
constexpr size_t kSharedQueue = 10;
constexpr size_t kGlobalQueue = 12;
constexpr double kTextureLatency = 60;  // On top of the L1's.
// The L1 takes no further miss, or no further store, while what lies beyond it is this many cycles behind.
constexpr double kLoadBacklog = 1500;
constexpr double kStoreBacklog = 400;
// An SM may use more than its share of the L2 and DRAM for this long, as the others are not all in step with it.
constexpr double kBurstCycles = 200;
constexpr double kCyclesOfCopy = 30;  // The least between two bulk copies.
constexpr double kCopyStartCycles = 70;
constexpr uint16_t kLastLinesOfCopy = 4;
constexpr double kPartOfMoving = 0.5;  // Of a copy's time on the link, which the rest spends while it waits anyway.

/// A latency has a fixed part, a random one, and one that grows as the whole GPU's queues fill.
struct LatencyShape {
  double randomPart = 0;
  double queuePart = 0;
  double fullest = 0;  ///< Beyond this load, the SM's own queue says how long the wait is.
};
constexpr LatencyShape kOfDram{.randomPart = 0.16, .queuePart = 0.23, .fullest = 0.8};
constexpr LatencyShape kOfL2{.randomPart = 0.2, .queuePart = 0.22, .fullest = 0.7};
constexpr double kRandomPartOfQueue = 0.4;
constexpr double kPartOfMoreLines = 0.5;
constexpr double kFarL2Factor = 1.3;  // The calibrated latency is of a small table, which the SM's own half holds.
constexpr double kSettlingCycles = 1500;

}  // namespace

MemorySystem::MemorySystem(const SmCosts& costs, int schedulers)
    : costs_(costs),
      sharedQueues_(schedulers, RequestQueue(kSharedQueue)),
      globalQueues_(schedulers, RequestQueue(kGlobalQueue)) {}

AccessTimes MemorySystem::throughL1(RequestQueue& queue, double now, double earliest, double passCycles) {
  // The data path is booked from the moment of asking, so that one who waits for memory holds up nobody else.
  const double start = std::max(dataPath_.take(now, passCycles), earliest);
  queue.add(start);
  return {.accepted = start + passCycles};
}

AccessTimes MemorySystem::local(double now, int scheduler, double passCycles) {
  AccessTimes times = throughL1(sharedQueues_[scheduler], now, now, passCycles);
  times.done = times.accepted + costs_.design.sharedLatency;
  return times;
}

AccessTimes MemorySystem::cached(double now, int scheduler, const TracedAccess& access, const AccessCost& cost) {
  double earliest = cachedFreeAt_;
  if (access.sectors > 0) {
    const bool loads = access.operation == Operation::Load;
    const Server& link = loads ? loadLink_ : storeLink_;
    const double backlog = loads ? kLoadBacklog : kStoreBacklog;
    earliest = std::max({earliest, link.freeAt - backlog, l2_.freeAt - kBurstCycles - backlog,
                         dram_.freeAt - kBurstCycles - kLoadBacklog});
  }
  AccessTimes times = throughL1(globalQueues_[scheduler], now, earliest, cost.passCycles);
  cachedFreeAt_ = times.accepted;
  times.done = times.accepted + costs_.design.l1Latency;
  if (access.sectors > 0)
    times.done = std::max(times.done, beyondL1(times.accepted - cost.passCycles, access, cost) + cost.passCycles);
  if (access.space == Space::Texture || access.space == Space::Image) times.done += kTextureLatency;
  return times;
}

double MemorySystem::beyondL1(double now, const TracedAccess& access, const AccessCost& cost) {
  Server& link = access.operation == Operation::Load ? loadLink_ : storeLink_;
  double served = link.take(now, cost.linkCycles);
  served = std::max(served, l2_.take(now, cost.l2Cycles) + cost.l2Cycles - kBurstCycles);
  const double fromDram = dram_.take(now, cost.dramCycles) + cost.dramCycles - kBurstCycles;
  if (access.operation == Operation::Store) return served;

  // The slowest of a request's lines decides.
  const double draw = kPartOfMoreLines * std::log(access.lines) - std::log(1 - randomShare());
  const auto latencyOf = [&](const Server& server, double idle, const LatencyShape& shape) {
    const double load = std::min(shape.fullest, server.busyCycles / std::max(now, kSettlingCycles));
    const double queued = shape.queuePart * load / (1 - load) * std::lerp(1.0, draw, kRandomPartOfQueue);
    return idle * (std::lerp(1.0, draw, shape.randomPart) + queued);
  };
  if (randomShare() >= cost.dramChance) return served + latencyOf(l2_, kFarL2Factor * costs_.l2Latency, kOfL2);
  return std::max(served, fromDram) + latencyOf(dram_, costs_.dramLatency, kOfDram);
}

double MemorySystem::bulk(double now, const TracedAccess* access, AccessCost cost, double sharedBytes) {
  const double moving = sharedBytes / kBulkBytesInCycle;
  const double start = copyEngine_.take(now, sharedBytes > 0 ? kCyclesOfCopy : 0);
  if (access == nullptr) return clusterLink_.take(start, moving) + moving + kCopyStartCycles + kClusterHopCycles;
  if (access->operation != Operation::Load) {
    // It has read its tile once the link has taken that, and the queues beyond have room.
    beyondL1(start, *access, cost);
    return kCopyStartCycles + std::max({storeLink_.freeAt, l2_.freeAt - kBurstCycles - kStoreBacklog,
                                        dram_.freeAt - kBurstCycles - kLoadBacklog});
  }
  // A multicast fills the link of each SM that it reaches.
  cost.linkCycles = static_cast<float>(moving);
  // The lines stream in, so only a slow one among the last few holds up the end.
  TracedAccess last = *access;
  last.lines = std::min(last.lines, kLastLinesOfCopy);
  return std::max(beyondL1(start, last, cost) + kPartOfMoving * moving, loadLink_.freeAt + costs_.bulkLatency);
}

double MemorySystem::remote(double now, double linkCycles) {
  return clusterLink_.take(now, linkCycles) + linkCycles + 2 * kClusterHopCycles;
}

double MemorySystem::constant(double now, double passes) {
  constants_.take(now, kConstantCycles * passes);
  return constants_.freeAt;
}

}  // namespace warpdial::estimate
