#include "engine/analysis/hazards.h"

#include <algorithm>

#include "engine/base/wide.h"
#include "engine/trace/memory.h"

namespace warpdial {
namespace {

void join(std::array<uint64_t, kWarpSize>& into, const std::array<uint64_t, kWarpSize>& other) {
  for (unsigned i = 0; i < kWarpSize; ++i) into[i] = std::max(into[i], other[i]);
}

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

void HazardFinder::beginBlock(uint64_t block) {
  block_ = block;
  blockStart_ = now_ + 1;
  written_ = 0;
  syncBlock();
  objects_.clear();
}

void HazardFinder::syncBlock() {
  lastBarrier_ = ++now_;
  deferred_ = 0;
  onlyReads_ = true;
  size_t cell = written_ >> cellShift_;
  while (cell < cells_.size() && cells_[cell].writes[0].time >= blockStart_) ++cell;
  written_ = cell << cellShift_;
}

void HazardFinder::syncWarp(unsigned warp, LaneMask lanes, bool ordersWrites) {
  if (cells_.empty()) return;
  ++now_;
  const auto synchronise = [&](LaneOrder& order) {
    if (lanes == kAllLanes) {
      order.all = now_;
      return;
    }
    order.known.resize(kWarpSize);
    Clock joint{};
    forEachLane(lanes, [&](unsigned lane) {
      join(joint, order.known[lane]);
      joint[lane] = now_;
    });
    forEachLane(lanes, [&](unsigned lane) { order.known[lane] = joint; });
  };
  synchronise(orders_[warp].reads);
  if (ordersWrites) synchronise(orders_[warp].writes);
}

void HazardFinder::arrive(uint64_t object, unsigned warp) {
  Clock& clock = objects_[object];
  join(clock, orders_[warp].warps);
  clock[warp] = ++now_;
}

void HazardFinder::pass(uint64_t object, unsigned warp) { join(orders_[warp].warps, objects_[object]); }

bool HazardFinder::isOrdered(const Stamp& earlier, unsigned thread) const {
  const WarpOrder& order = orders_[thread / kWarpSize];
  if (earlier.thread == thread || earlier.time < order.warps[earlier.thread / kWarpSize]) return true;
  if (earlier.thread / kWarpSize != thread / kWarpSize) return false;
  const LaneOrder& lanes = earlier.operation == Operation::Load ? order.reads : order.writes;
  return earlier.time < lanes.all ||
         (!lanes.known.empty() && earlier.time < lanes.known[thread % kWarpSize][earlier.thread % kWarpSize]);
}

void HazardFinder::check(const History& history, Stamp now, const Touch& touch, uint64_t address) {
  for (const Stamp& earlier : history) {
    if (earlier.time < lastBarrier_) return;
    const Operation before = earlier.operation;
    const Operation after = touch.site.operation;
    // A loop round a compare-and-swap starts with a plain read, whose value it does not trust.
    const bool guarded = (earlier.swaps || now.swaps) && before != Operation::Store && after != Operation::Store;
    if ((before == Operation::Atomic && after == Operation::Atomic) || guarded || isOrdered(earlier, now.thread))
      continue;
    note({.earlier = Hazard::Side{.thread = earlier.thread, .line = earlier.line, .operation = before},
          .later = {.thread = now.thread, .line = now.line, .operation = after},
          .region = touch.site.region,
          .address = address,
          .block = block_});
  }
}

inline void HazardFinder::remember(History& history, Stamp now) const {
  const auto inOtherWarp = [&](const Stamp& stamp) {
    return stamp.time >= lastBarrier_ && stamp.thread / kWarpSize != now.thread / kWarpSize;
  };
  if (history[0].time >= lastBarrier_ && history[0].thread != now.thread &&
      (inOtherWarp(history[0]) || !inOtherWarp(history[1])))
    history[1] = history[0];
  history[0] = now;
}

/// The common case: each lane has a cell of its own, which nothing has touched since the last barrier. Returns the
/// lanes that need a closer look.
LaneMask HazardFinder::touchQuietCells(const Touch& touch) {
  const auto& [site, request] = std::tie(touch.site, touch.request);
  if (request.lanes != kAllLanes || request.step == Request::kUneven || request.step == 0 ||
      site.bytes != 1U << cellShift_ || request.step % site.bytes != 0 || site.operation == Operation::Atomic)
    return request.lanes;
  const uint64_t end = request.addresses.back() - trace::kFlatBase + site.bytes;
  if (end >> cellShift_ > cells_.size()) return request.lanes;
  extent_ = std::max(extent_, end);
  const bool loads = site.operation == Operation::Load;
  const Time barrier = lastBarrier_;
  Time written = 0;
  if (loads) written = blockStart_;
  const size_t stride = request.step >> cellShift_;
  size_t index = (request.addresses[0] - trace::kFlatBase) >> cellShift_;
  Cell* const cells = cells_.data();
  Stamp now{.time = now_,
            .line = site.line,
            .thread = static_cast<uint16_t>(request.warp * kWarpSize),
            .operation = site.operation};
  for (unsigned lane = 0; lane < kWarpSize; ++lane, ++now.thread, index += stride) {
    Cell& cell = cells[index];
    if (cell.writes[0].time - written >= barrier - written || cell.reads[0].time >= barrier) return kAllLanes << lane;
    cell.historyOf(loads)[0] = now;
  }
  return 0;
}

/// The next commonest: each lane reads a cell that was written before the last barrier. Returns the other lanes.
LaneMask HazardFinder::readSettledCells(const Touch& touch, LaneMask lanes) {
  const Time start = blockStart_;
  const Time span = lastBarrier_ - start;
  const unsigned shift = cellShift_;
  const std::span<Cell> cells = cells_;
  const auto firstThread = static_cast<uint16_t>(touch.request.warp * kWarpSize);
  Stamp now{.time = now_, .line = touch.site.line};
  for (; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = firstLane(lanes);
    const uint64_t index = (touch.request.addresses[lane] - trace::kFlatBase) >> shift;
    if (index >= cells.size() || cells[index].writes[0].time - start >= span) break;
    now.thread = firstThread + lane;
    remember(cells[index].reads, now);
  }
  return lanes;
}

/// A read of what was written before the last barrier matters only if a write follows before the next. Mostly none
/// does.
bool HazardFinder::defer(const Touch& touch) {
  constexpr size_t kMostDeferred = 4096;
  onlyReads_ = onlyReads_ && touch.site.operation == Operation::Load;
  if (!onlyReads_ || deferred_ == kMostDeferred) return false;
  if (deferred_ == reads_.size()) reads_.emplace_back();
  Read& read = reads_[deferred_];
  if (!kOffsetsUpTo(touch.request.addresses, written_ - touch.site.bytes, read.offsets)) return false;
  std::tie(read.site, read.time, read.warp, read.lanes) =
      std::tie(touch.site, now_, touch.request.warp, touch.request.lanes);
  ++deferred_;
  return true;
}

void HazardFinder::examineDeferred() {
  const Time present = now_;
  for (const Read& read : std::span(reads_).first(std::exchange(deferred_, 0))) {
    Request request{.warp = read.warp, .lanes = read.lanes, .addresses = {}};
    for (unsigned lane = 0; lane < kWarpSize; ++lane) request.addresses[lane] = trace::kFlatBase + read.offsets[lane];
    now_ = read.time;
    examine({.site = read.site, .request = request});
  }
  now_ = present;
}

void HazardFinder::touch(const Touch& touch) {
  if (defer(touch)) return;
  examineDeferred();
  examine(touch);
}

void HazardFinder::examine(const Touch& touch) {
  const Site& site = touch.site;
  if (site.bytes < 4 && cellShift_ != 0) {
    std::vector<Cell> bytes(cells_.size() << cellShift_);
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = cells_[i >> cellShift_];
    cells_ = std::move(bytes);
    cellShift_ = 0;
  }

  // Of the lanes that read one place together, the first and the last stand for all.
  const LaneAddresses& addresses = touch.request.addresses;
  LaneMask lanes = touchQuietCells(touch);
  if (site.operation == Operation::Load && addresses[0] == addresses[1]) {
    const LaneMask asNext = kSameAsNext(addresses) & lanes & lanes >> 1;
    lanes &= ~(asNext & asNext << 1);
  }
  if (site.operation == Operation::Load && site.bytes == 1U << cellShift_) lanes = readSettledCells(touch, lanes);
  forEachLane(lanes, [&](unsigned lane) {
    const uint64_t start = addresses[lane] - trace::kFlatBase;
    const uint64_t end = (start + site.bytes) >> cellShift_;
    extent_ = std::max(extent_, start + site.bytes);
    if (end > cells_.size()) cells_.resize(2 * end);
    const Stamp now{.time = now_,
                    .line = site.line,
                    .thread = static_cast<uint16_t>(touch.request.warp * kWarpSize + lane),
                    .operation = site.operation,
                    .swaps = touch.swaps};
    // A wide load may take a struct's padding along, or a part of a vector that is not used.
    const auto own = std::span(cells_).subspan(start >> cellShift_, end - (start >> cellShift_));
    if (site.operation != Operation::Store &&
        std::ranges::all_of(own, [&](const Cell& cell) { return cell.writes[0].time < blockStart_; }))
      note({.earlier = std::nullopt,
            .later = {.thread = now.thread, .line = site.line, .operation = site.operation},
            .region = site.region,
            .address = addresses[lane],
            .block = block_});
    for (uint64_t index = start >> cellShift_; index < end; ++index) {
      Cell& cell = cells_[index];
      const uint64_t address = trace::kFlatBase + (index << cellShift_);
      // Threads may all store one value: the outcome is the same in any order.
      if (cell.writes[0].time >= lastBarrier_ && !hasLane(touch.silent, lane)) check(cell.writes, now, touch, address);
      if (site.operation != Operation::Load && cell.reads[0].time >= lastBarrier_)
        check(cell.reads, now, touch, address);
      remember(cell.historyOf(site.operation == Operation::Load), now);
    }
  });
}

/// An example across warps is the better one, because __syncwarp cannot mend it.
void HazardFinder::note(const Hazard& hazard) {
  int other = 0;
  if (hazard.earlier) other = hazard.earlier->line;
  const std::tuple key(!hazard.earlier, std::min(other, hazard.later.line), std::max(other, hazard.later.line),
                       hazard.region);
  Hazard& kept = found_.try_emplace(key, hazard).first->second;
  if (std::pair(hazard.withinWarp(), hazard.block) < std::pair(kept.withinWarp(), kept.block)) kept = hazard;
}

void HazardFinder::absorb(const HazardFinder& other) {
  for (const auto& [key, hazard] : other.found_) note(hazard);
  extent_ = std::max(extent_, other.extent_);
}

/// A read that races with the first write is that race, and no more.
std::vector<Hazard> HazardFinder::hazards() const {
  std::vector<Hazard> all;
  for (const auto& entry : found_) {
    const Hazard& hazard = entry.second;
    const auto explains = [&](const Hazard& race) {
      return race.earlier && race.region == hazard.region &&
             (race.earlier->line == hazard.later.line || race.later.line == hazard.later.line);
    };
    if (hazard.earlier || std::ranges::none_of(all, explains)) all.push_back(hazard);
  }
  return all;
}

}  // namespace warpdial
