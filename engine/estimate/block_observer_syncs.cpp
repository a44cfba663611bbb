// What a BlockObserver makes of bulk copies, and of barriers other than the whole block's.
#include "engine/analysis/banks.h"
#include "engine/analysis/sectors.h"
#include "engine/estimate/block_observer.h"

namespace warpdial::estimate {
namespace {

constexpr double kListedBytesOfFlow = 512 << 10;  // Enough to show the shape of the tiles, and who shares them.

uint64_t unitsTouched(const ByteRange& range, uint64_t unit) { return divideUp(range.end, unit) - range.start / unit; }

uint16_t asCount(double count) { return static_cast<uint16_t>(std::min<double>(count, UINT16_MAX)); }

}  // namespace

void BlockObserver::listLinesOfCopy(FlowKey flow, double bytes) {
  if (!copiedFrom_.insert(told_.global.front().start | (flow.second ? 1 : 0)).second) return;
  CopiedBytes& copied = block_.copiedBytes[flow];
  copied.all += bytes;
  if (copied.listed >= kListedBytesOfFlow) return;
  copied.listed += bytes;
  for (const ByteRange& range : told_.global) {
    for (uint64_t at = range.start; at < range.end;) {
      const uint64_t end = std::min(range.end, (at / kLineBytes + 1) * kLineBytes);
      const uint32_t line = indexOfLine(at / kLineBytes, flow.first);
      const uint64_t words = unitsTouched({.start = at, .end = end}, kWordBytes);
      block_.lines[line].words[flow.second ? 1 : 0] |= firstLanes(words) << (at % kLineBytes / kWordBytes);
      allowance -= 2;
      at = end;
    }
  }
}

void BlockObserver::addBulkAccess(const BulkCopy& copy) {
  if (told_.access != kNoAccess || told_.global.empty()) return;
  double bytes = 0;
  double sectors = 0;
  double lines = 0;
  for (const ByteRange& range : told_.global) {
    bytes += static_cast<double>(range.end - range.start);
    sectors += static_cast<double>(unitsTouched(range, kSectorBytes));
    lines += static_cast<double>(unitsTouched(range, kLineBytes));
  }
  TracedAccess& access = told_.whole;
  access = {.line = copy.issuer.line,
            .region = told_.region,
            .isBulk = true,
            .askedBytes = static_cast<float>(bytes),
            .lines = asCount(lines),
            .sectors = asCount(sectors)};
  if (copy.direction == BulkCopy::Direction::SharedToGlobal) {
    access.operation = copy.reduces ? Operation::Atomic : Operation::Store;
    access.packets = access.sectors;
    if (copy.reduces) access.atomicPasses = access.sectors;
  }
  block_.askedBytes += bytes;
  block_.usedBytes[access.flow()] += bytes;
  listLinesOfCopy(access.flow(), bytes);
  told_.access = static_cast<int32_t>(block_.accesses.size());
  block_.accesses.push_back(access);
}

void BlockObserver::onBulkCopy(const BulkCopy& copy) {
  if (allowance < 0) throw Enough();
  if (!copy.repeats) {
    told_.region = copy.globalRegion;
    told_.global.assign(copy.global.begin(), copy.global.end());
    told_.blocks = 0;
    told_.access = kNoAccess;
  }
  ++told_.blocks;
  const bool stores = copy.direction == BulkCopy::Direction::SharedToGlobal;
  if (stores ? isFollowed_ : copy.to.rank == rank_) {
    addBulkAccess(copy);
    if (recordsSyncs() && isFollowed_) syncs_.onOwnCopy(copy, told_.access);
    if (recordsSyncs() && !isFollowed_) syncs_.onCopyFromMate(copy, told_.access);
  }
  if (told_.access == kNoAccess) return;
  // The blocks of a multicast share its one read of the L2.
  TracedAccess& access = block_.accesses[told_.access];
  access.lines = asCount(static_cast<double>(divideUp(told_.whole.lines, told_.blocks)));
  access.sectors = asCount(static_cast<double>(divideUp(told_.whole.sectors, told_.blocks)));
}

void BlockObserver::onMbarrier(const MbarrierEvent& event) {
  if (!recordsSyncs()) return;
  if (event.kind == MbarrierEvent::Kind::Complete) {
    syncs_.onBytesLanded(event);
  } else if (isFollowed_) {
    syncs_.onMbarrier(event);
  }
}

void BlockObserver::onArrive(uint64_t object, unsigned warp) {
  if (isFollowed_ && recordsSyncs()) syncs_.onNamedArrival(object, warp);
}

void BlockObserver::onPass(uint64_t object, unsigned warp) {
  if (isFollowed_ && recordsSyncs()) syncs_.onNamedPass(object, warp);
}

void BlockObserver::onClusterArrive(const Issuer& issuer, uint32_t phase, bool /*releases*/) {
  if (isFollowed_ && recordsSyncs()) syncs_.onClusterArrival(issuer.warp, phase);
}

void BlockObserver::onClusterPass(const Issuer& issuer, uint32_t phase) {
  if (isFollowed_ && recordsSyncs()) syncs_.onClusterPass(issuer.warp, phase);
}

}  // namespace warpdial::estimate
