// The RaceFinder's share of asynchronous work and of clusters. It hands each event to the ClusterChecker, and tells the
// checks of ordinary accesses what the event orders and what it writes.
#include "engine/races/race_finder.h"
#include "engine/trace/op.h"

namespace warpdial::races {
namespace {

/// The warps of a warpgroup meet at an object of their own, which is no named barrier's.
uint64_t objectOfWarpgroup(unsigned warp) {
  constexpr uint64_t kFirstObject = 256;
  return kFirstObject + warp / ClusterOrder::kGroupWarps;
}

}  // namespace

void RaceFinder::touchRemote(const Touch& touch, unsigned rank) {
  const AccessTraits& traits = judge_.traitsOf(touch.request.instruction);
  if (checker_ == nullptr || isOfMbarrier(traits)) return;
  const bool writesAnew = checker_->touchShared(touch, traits, rank);
  if (traits.order.isStrong()) checker_->synchronise(touch.request.warp, traits);
  BlockState* host = running_->cluster->members[rank];
  if (host == nullptr) return;
  if (writesAnew) {
    forEachLane(touch.request.lanes, [&](unsigned lane) {
      host->shared.noteForeignWrite(touch.request.addresses[lane], touch.site.bytes, host->order);
    });
  }
  if (traits.order.isStrong()) running_->order.synchronise(touch, traits, host->order);
}

void RaceFinder::onMbarrier(const MbarrierEvent& event) {
  if (checker_ == nullptr) return;
  checker_->onMbarrier(event);
  // An arrival at the block's own barrier is also told through `arrive`.
  const bool releases = event.kind == MbarrierEvent::Kind::Complete ||
                        (event.kind == MbarrierEvent::Kind::Arrive && event.barrier.rank != running_->rank);
  if (BlockState* host = running_->cluster->members[event.barrier.rank]; releases && host != nullptr)
    running_->order.arrive(event.barrier.address + event.phase % 2, event.issuer.warp, host->order);
}

/// In global memory, a copy counts as an access that its thread makes at once.
void RaceFinder::onBulkCopy(const BulkCopy& copy) {
  if (checker_ == nullptr) return;
  const bool writesAnew = checker_->onBulkCopy(copy);
  if (BlockState* host = running_->cluster->members[copy.to.rank]; writesAnew && host != nullptr)
    host->shared.noteForeignWrite(copy.to.address, copy.bytes, host->order);

  const bool stores = copy.direction == BulkCopy::Direction::SharedToGlobal;
  if (!checksGlobalMemory() || copy.repeats || copy.globalRegion == kNoRegion ||
      (!stores && !setup_.code->writtenRegions[copy.globalRegion]))
    return;
  const auto [entry, added] = bulkInstructions_.try_emplace(copy.issuer.position);
  if (added) {
    AccessTraits traits{.line = copy.issuer.line, .position = copy.issuer.position, .firstCopy = copy.issuer.position};
    if (stores) traits.operation = copy.reduces ? Operation::Atomic : Operation::Store;
    if (copy.reduces) traits.order.strength = Strength::Atomic;
    entry->second = judge_.addInstruction(traits);
  }
  const Stamp stamp = running_->order.stamp(entry->second, copy.issuer.warp * kWarpSize + firstLane(copy.issuer.lanes));
  for (const ByteRange range : copy.global) global_.touchRange(range, stamp, copy.isSilent, judge_);
  checkRoom(copy.issuer.line);
}

void RaceFinder::onProduct(const WarpgroupProduct& product) {
  if (checker_ == nullptr) return;
  checker_->onProduct(product);
  // A run of products, with no access between them, need be released only once.
  const uint32_t bit = uint32_t{1} << product.issuer.warp;
  if ((std::exchange(running_->multiplying, running_->multiplying | bit) & bit) == 0)
    running_->order.arrive(objectOfWarpgroup(product.issuer.warp), product.issuer.warp, running_->order);
}

void RaceFinder::onGroup(const GroupEvent& event) {
  if (checker_ == nullptr) return;
  checker_->onGroup(event);
  if (event.of == GroupEvent::Of::Products && event.kind != GroupEvent::Kind::Commit)
    running_->order.pass(objectOfWarpgroup(event.issuer.warp), event.issuer.warp, running_->order);
}

void RaceFinder::fenceProxy(const Issuer& issuer, Space space) {
  if (checker_ != nullptr && space == Space::Shared) checker_->fenceProxy(issuer.warp);
}

void RaceFinder::arriveAtCluster(const Issuer& issuer, uint32_t phase) {
  if (checker_ == nullptr) return;
  checker_->arriveAtCluster(issuer.warp, phase);
  running_->order.arrive(phase % 2, issuer.warp, running_->cluster->meeting);
}

void RaceFinder::passCluster(const Issuer& issuer, uint32_t phase) {
  if (checker_ == nullptr) return;
  checker_->passCluster(issuer.warp, phase);
  running_->order.pass(phase % 2, issuer.warp, running_->cluster->meeting);
}

}  // namespace warpdial::races
