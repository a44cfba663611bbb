#include "engine/races/cluster_order.h"

#include <utility>

namespace warpdial::races {

ClusterOrder::ClusterOrder(size_t blocks, unsigned warpsPerBlock)
    : warpsPerBlock_(warpsPerBlock),
      actors_(static_cast<Actor>(blocks * warpsPerBlock * kWorks)),
      warps_(blocks * warpsPerBlock) {
  for (unsigned warp = 0; warp < warps_.size(); ++warp) learn(warp, {.actor = actorOf(warp, Work::Own), .time = 1});
}

Moment ClusterOrder::now(unsigned warp) {
  Warp& own = warps_[warp];
  const Actor actor = actorOf(warp, Work::Own);
  own.arrivalPosition = UINT32_MAX;
  if (std::exchange(own.isReleased, false)) own.clock.learn({.actor = actor, .time = own.clock.at(actor) + 1});
  return {.actor = actor, .time = own.clock.at(actor)};
}

Moment ClusterOrder::nowArriving(unsigned warp, uint32_t position) {
  Warp& own = warps_[warp];
  if (own.arrivalPosition == position) own.isReleased = false;
  const Moment moment = now(warp);
  own.arrivalPosition = position;
  return moment;
}

void ClusterOrder::release(unsigned warp, VectorClock& into) {
  into.join(warps_[warp].clock);
  warps_[warp].isReleased = true;
}

VectorClock ClusterOrder::clockOfBlock(unsigned rank) const {
  VectorClock all;
  for (unsigned warp = 0; warp < warpsPerBlock_; ++warp) all.join(clockOf(indexOf(rank, warp)));
  return all;
}

void ClusterOrder::syncBlock(unsigned rank) {
  const VectorClock all = clockOfBlock(rank);
  for (unsigned warp = 0; warp < warpsPerBlock_; ++warp) {
    Warp& own = warps_[indexOf(rank, warp)];
    own.clock = all;
    own.isReleased = true;
    own.arrivalPosition = UINT32_MAX;
  }
}

void ClusterOrder::arriveAtNamed(unsigned warp, uint64_t barrier) {
  now(warp);
  release(warp, named_[{warp / warpsPerBlock_, barrier}]);
}

void ClusterOrder::arriveAtCluster(unsigned warp, uint32_t phase) {
  now(warp);
  warps_[warp].clusterArrivals = phase + 1;
  release(warp, clusterPhases_[phase % 2]);
}

void ClusterOrder::passCluster(unsigned warp, uint32_t phase) {
  VectorClock& arrived = clusterPhases_[phase % 2];
  if (clusterPasses_ <= phase) {
    clusterPasses_ = phase + 1;
    // A warp that has not arrived has exited, which counts as an arrival.
    for (unsigned other = 0; other < warps_.size(); ++other) {
      if (warps_[other].clusterArrivals <= phase) release(other, arrived);
    }
  }
  acquire(warp, arrived);
}

void ClusterOrder::fenceProxy(unsigned warp) {
  Warp& own = warps_[warp];
  for (unsigned other = 0; other < warps_.size(); ++other) {
    if (const Time known = own.clock.at(actorOf(other, Work::Own)); known != 0)
      own.clock.learn({.actor = actorOf(other, Work::Fenced), .time = known});
  }
  own.isReleased = true;
}

bool ClusterOrder::knowsStart(unsigned warp, unsigned rank) const {
  for (unsigned other = 0; other < warpsPerBlock_; ++other) {
    if (clockOf(warp).at(actorOf(indexOf(rank, other), Work::Own)) != 0) return true;
  }
  return false;
}

ClusterOrder::Groups& ClusterOrder::groupsOf(unsigned warp, Work work) {
  if (work == Work::Copies) return warps_[warp].copies;
  if (work == Work::Products) return warps_[warp].products;
  return warps_[warp].bulk;
}

void ClusterOrder::Groups::commit(LaneMask lanes) {
  constexpr ptrdiff_t kKept = 128;
  if ((lanes & issuers) == 0) return;
  if (std::ssize(committed) == 2 * kKept) committed.erase(committed.begin(), committed.begin() + kKept);
  committed.push_back(open++);
}

Moment ClusterOrder::issue(unsigned warp, Work work, LaneMask lanes) {
  Groups& groups = groupsOf(warp, work);
  groups.issuers |= lanes;
  if (work != Work::Products) return {.actor = actorOf(warp, work), .time = groups.open};
  auto& clocks = warps_[leaderOf(warp)].atProducts;
  release(warp, clocks[groups.open % clocks.size()]);
  return {.actor = actorOf(leaderOf(warp), work), .time = groups.open};
}

/// A wgmma is one operation of four warps, so the wait of one stands for all. CUTLASS relies on that: one thread
/// releases a stage for its warpgroup, with no barrier.
void ClusterOrder::wait(unsigned warp, Work work, LaneMask lanes, unsigned groupsLeft) {
  const Groups& groups = groupsOf(warp, work);
  if ((lanes & groups.issuers) == 0 || groups.committed.size() <= groupsLeft) return;
  const Time done = groups.committed[groups.committed.size() - 1 - groupsLeft];
  if (work != Work::Products) {
    learn(warp, {.actor = actorOf(warp, work), .time = done});
    return;
  }
  const Actor actor = actorOf(leaderOf(warp), work);
  const auto& clocks = warps_[leaderOf(warp)].atProducts;
  const Time known = clockOf(warp).at(actor);
  for (Time group = done; group > known && done - group < clocks.size(); --group)
    acquire(warp, clocks[group % clocks.size()]);
  learn(warp, {.actor = actor, .time = done});
}

}  // namespace warpdial::races
