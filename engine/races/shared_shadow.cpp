#include "engine/races/shared_shadow.h"

#include <algorithm>

#include "engine/base/wide.h"
#include "engine/trace/addresses.h"

namespace warpdial::races {
namespace {

/// The first loop has a length that suits vectors.
LaneMask sameAsNext(const LaneAddresses& addresses) {
  uint64_t same = 0;
  for (uint64_t lane = 0; lane < kWarpSize - 4; ++lane)
    same |= uint64_t{addresses[lane] == addresses[lane + 1]} << lane;
  for (uint64_t lane = kWarpSize - 4; lane + 1 < kWarpSize; ++lane)
    same |= uint64_t{addresses[lane] == addresses[lane + 1]} << lane;
  return static_cast<LaneMask>(same);
}

/// Sets the offsets in shared memory, and says whether all are from 0 to `last`.
bool offsetsUpTo(const LaneAddresses& addresses, uint64_t last, std::array<uint32_t, kWarpSize>& offsets) {
  uint64_t outside = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t offset = addresses[lane] - trace::kFlatBase;
    outside |= offset | (last - offset);
    offsets[lane] = static_cast<uint32_t>(offset);
  }
  return outside >> 63 == 0;
}

const auto kSameAsNext = widest<sameAsNext>();
const auto kOffsetsUpTo = widest<offsetsUpTo>();

}  // namespace

void SharedShadow::beginBlock() {
  written_ = deferred_ = 0;
  onlyReads_ = true;
}

void SharedShadow::syncBlock(const BlockOrder& order) {
  deferred_ = 0;
  onlyReads_ = true;
  size_t cell = written_ >> cellShift_;
  while (cell < cells_.size() && cells_[cell].changed >= order.blockStart()) ++cell;
  written_ = cell << cellShift_;
}

/// The common case: each lane has a cell of its own, which nothing has touched since the last barrier. Returns the
/// lanes that need a closer look.
LaneMask SharedShadow::touchQuietCells(const Touch& touch, Stamp stamp, const BlockOrder& order) {
  const auto& [site, request] = std::tie(touch.site, touch.request);
  if (request.lanes != kAllLanes || request.step == Request::kUneven || request.step == 0 ||
      site.bytes != 1U << cellShift_ || request.step % site.bytes != 0 || site.operation == Operation::Atomic)
    return request.lanes;
  const uint64_t end = request.addresses.back() - trace::kFlatBase + site.bytes;
  if (end >> cellShift_ > cells_.size()) return request.lanes;
  extent_ = std::max(extent_, end);
  const bool loads = site.operation == Operation::Load;
  const Time barrier = order.lastBarrier();
  Time written = 0;
  if (loads) written = order.blockStart();
  const size_t stride = request.step >> cellShift_;
  Cell* cell = &cells_[(request.addresses[0] - trace::kFlatBase) >> cellShift_];
  const unsigned firstThread = stamp.thread;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    Cell& own = cell[lane * stride];
    if (own.changed - written >= barrier - written || own.reads[0].time >= barrier) return kAllLanes << lane;
    stamp.thread = firstThread + lane;
    if (loads) {
      own.reads[0] = stamp;
    } else {
      own.stores[0] = stamp;
      own.changed = stamp.time;
    }
  }
  return 0;
}

/// The next commonest: each lane reads a cell that was written before the last barrier. Returns the other lanes.
LaneMask SharedShadow::readSettledCells(const Touch& touch, LaneMask lanes, const Stamp& stamp,
                                        const BlockOrder& order) {
  const Time start = order.blockStart();
  const Time barrier = order.lastBarrier();
  const unsigned shift = cellShift_;
  const std::span<Cell> cells = cells_;
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = firstLane(lanes);
    const uint64_t index = (touch.request.addresses[lane] - trace::kFlatBase) >> shift;
    if (index >= cells.size() || cells[index].changed - start >= barrier - start) break;
    Judge::remember(cells[index].reads, stamp.byThread(stamp.thread + lane), barrier);
  }
  return lanes;
}

/// A read of what was written before the last barrier matters only if a write follows before the next. Mostly none
/// does.
bool SharedShadow::defer(const Touch& touch, const Stamp& stamp) {
  constexpr size_t kMostDeferred = 4096;
  onlyReads_ = onlyReads_ && touch.site.operation == Operation::Load;
  if (!onlyReads_ || deferred_ == kMostDeferred) return false;
  if (deferred_ == reads_.size()) reads_.emplace_back();
  Read& read = reads_[deferred_];
  if (!kOffsetsUpTo(touch.request.addresses, written_ - touch.site.bytes, read.offsets)) return false;
  std::tie(read.site, read.stamp, read.lanes) = std::tie(touch.site, stamp, touch.request.lanes);
  ++deferred_;
  return true;
}

void SharedShadow::examineDeferred(Judge& judge) {
  for (const Read& read : std::span(reads_).first(std::exchange(deferred_, 0))) {
    Request request{.warp = read.stamp.warp(), .lanes = read.lanes, .addresses = {}};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = trace::kFlatBase + read.offsets[lane];
    examine({.site = read.site, .request = request}, read.stamp, judge);
  }
}

void SharedShadow::touch(const Touch& touch, Judge& judge) {
  const Stamp stamp = judge.order().stamp(touch.request.instruction, touch.request.warp * kWarpSize);
  if (defer(touch, stamp)) return;
  examineDeferred(judge);
  examine(touch, stamp, judge);
}

void SharedShadow::examine(const Touch& touch, const Stamp& stamp, Judge& judge) {
  const Site& site = touch.site;
  const BlockOrder& order = judge.order();
  if (site.bytes < 4 && cellShift_ != 0) {
    std::vector<Cell> bytes(cells_.size() << cellShift_);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = cells_[i >> cellShift_];
    cells_ = std::move(bytes);
    cellShift_ = 0;
  }

  const LaneAddresses& addresses = touch.request.addresses;
  const bool loads = site.operation == Operation::Load;
  const AccessTraits& traits = judge.traitsOf(stamp.instruction);
  const bool mayPoll = traits.waits;
  const bool onlyUpdates = site.operation == Operation::Atomic && !traits.givesValue;
  LaneMask lanes = touch.request.lanes;
  if (!mayPoll) lanes = touchQuietCells(touch, stamp, order);
  // Of the lanes that read one place together, the first and the last stand for all.
  if (loads && addresses[0] == addresses[1]) {
    const LaneMask asNext = kSameAsNext(addresses) & lanes & lanes >> 1;
    lanes &= ~(asNext & asNext << 1);
  }
  if (loads && !mayPoll && site.bytes == 1U << cellShift_) lanes = readSettledCells(touch, lanes, stamp, order);
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t start = addresses[lane] - trace::kFlatBase;
    const uint64_t end = (start + site.bytes) >> cellShift_;
    extent_ = std::max(extent_, start + site.bytes);
    if (end > cells_.size()) cells_.resize(2 * end);
    Visit visit{.stamp = stamp.byThread(stamp.thread + lane),
                .region = site.region,
                .address = addresses[lane],
                .silent = hasLane(touch.silent, lane)};
    // A wide load may take a struct's padding along, or a part of a vector that is not used.
    const auto own = std::span(cells_).subspan(start >> cellShift_, end - (start >> cellShift_));
    const auto isUnwritten = [&](const Cell& cell) { return cell.changed < order.blockStart(); };
    if (site.operation != Operation::Store && std::ranges::all_of(own, isUnwritten)) judge.note(nullptr, visit);
    for (Cell& cell : own) {
      const bool isSettled = cell.changed < order.lastBarrier();
      if (isSettled && loads && !mayPoll) {
        Judge::remember(cell.reads, visit.stamp, order.lastBarrier());
      } else if (isSettled && site.operation == Operation::Store && cell.reads[0].time < order.lastBarrier()) {
        cell.stores[0] = visit.stamp;
        cell.changed = visit.stamp.time;
      } else if (onlyUpdates && cell.stores[0].time < order.lastBarrier() && cell.reads[0].time < order.lastBarrier()) {
        Judge::remember(cell.atomics, visit.stamp, order.lastBarrier());
        cell.changed = visit.stamp.time;
      } else {
        judge.visit(cell, visit);
      }
      visit.address += 1U << cellShift_;
    }
  });
}

void SharedShadow::land(uint64_t address, unsigned bytes, const Stamp& stamp) {
  onlyReads_ = false;
  for (Cell& cell : std::span(cells_).subspan((address - trace::kFlatBase) >> cellShift_, bytes >> cellShift_)) {
    cell.stores[0] = stamp;
    cell.changed = stamp.time;
  }
}

}  // namespace warpdial::races
