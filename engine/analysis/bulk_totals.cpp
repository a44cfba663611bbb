#include "engine/analysis/bulk_totals.h"

#include <fmt/ranges.h>

#include "engine/analysis/sectors.h"
#include "engine/experiment/tensor_map_argument.h"
#include "engine/trace/addresses.h"

namespace warpdial {
namespace {

BulkSummary emptySummaryOf(const BulkCopy& copy) {
  BulkSummary summary{.direction = copy.direction, .sharedRegion = copy.sharedRegion, .reduces = copy.reduces};
  Site& site = summary.global.site;
  site = {.line = copy.issuer.line, .region = copy.globalRegion, .via = Via::BulkCopy};
  if (copy.direction == BulkCopy::Direction::SharedToGlobal)
    site.operation = copy.reduces ? Operation::Atomic : Operation::Store;
  if (copy.map != nullptr) summary.map = *copy.map;
  return summary;
}

}  // namespace

std::string BulkSummary::describe() const {
  const std::string_view kind = map ? "tensor" : "bulk";
  const std::string buffer = global.buffer.empty() ? "global memory" : global.buffer;
  const std::string array = sharedArray.empty() ? "shared memory" : sharedArray;
  switch (direction) {
    case BulkCopy::Direction::GlobalToShared:
      return fmt::format("{} {} of {} to {}", kind, multicasts ? "multicast" : "load", buffer, array);
    case BulkCopy::Direction::SharedToGlobal:
      return fmt::format("{} {} of {} to {}", kind, reduces ? "reduction" : "store", array, buffer);
    case BulkCopy::Direction::SharedToShared: break;
  }
  return fmt::format("bulk {} to {} in the cluster", reduces ? "reduction" : "copy", array);
}

std::string BulkSummary::describeBox() const {
  if (!map) return {};
  std::string text = fmt::format("{} {}", fmt::join(std::span(map->box).first(map->isIm2col ? 2 : map->rank), " × "),
                                 kTensorTypeNames[map->type]);
  if (map->isIm2col) text += ", im2col";
  if (map->swizzle != TileSwizzle::None) text += fmt::format(", swizzle {}", static_cast<unsigned>(map->swizzle));
  return text;
}

std::span<const BulkSummary> bulkCopiesOf(const TraceReport& report) {
  if (!report.bulk) return {};
  return report.bulk->rows;
}

std::vector<const AccessSummary*> accessesWithBulkCopies(const TraceReport& report) {
  std::vector<const AccessSummary*> all;
  all.reserve(report.accesses.size() + bulkCopiesOf(report).size());
  for (const AccessSummary& access : report.accesses) all.push_back(&access);
  for (const BulkSummary& row : bulkCopiesOf(report)) {
    if (row.direction != BulkCopy::Direction::SharedToShared) all.push_back(&row.global);
  }
  return all;
}

void BulkCounter::add(const BulkCopy& copy) {
  const auto [entry, isNew] =
      rows_.try_emplace({copy.issuer.line, copy.direction, copy.reduces, copy.globalRegion, copy.sharedRegion});
  BulkSummary& row = entry->second;
  if (isNew) row = emptySummaryOf(copy);
  sharedExtentBytes_ =
      std::max(sharedExtentBytes_, std::max(copy.from.address, copy.to.address) + copy.bytes - trace::kFlatBase);
  row.sharedBytes += copy.bytes;
  row.multicasts |= copy.repeats;
  if (copy.repeats) return;
  ++row.global.requests;
  uint64_t bytes = 0;
  for (const ByteRange& range : copy.global) {
    bytes += range.end - range.start;
    row.global.total.actual += divideUp(range.end, kSectorBytes) - range.start / kSectorBytes;
    row.global.reach.include({.first = range.start, .end = range.end});
  }
  row.global.total.ideal += divideUp(bytes, kSectorBytes);
  row.global.usedBytes += bytes;
  row.global.laneBytes += bytes;
}

void BulkCounter::absorb(const BulkCounter& other) {
  sharedExtentBytes_ = std::max(sharedExtentBytes_, other.sharedExtentBytes_);
  for (const auto& [key, theirs] : other.rows_) {
    const auto [entry, isNew] = rows_.try_emplace(key, theirs);
    if (isNew) continue;
    BulkSummary& row = entry->second;
    row.sharedBytes += theirs.sharedBytes;
    row.multicasts |= theirs.multicasts;
    row.global.requests += theirs.global.requests;
    row.global.total += theirs.global.total;
    row.global.usedBytes += theirs.global.usedBytes;
    row.global.laneBytes += theirs.global.laneBytes;
    row.global.reach.include(theirs.global.reach);
  }
}

std::shared_ptr<const BulkTotals> BulkCounter::totals(const std::vector<Region>& regions) const {
  if (rows_.empty()) return nullptr;
  const auto totals = std::make_shared<BulkTotals>();
  for (const auto& [key, summary] : rows_) {
    BulkSummary& row = totals->rows.emplace_back(summary);
    if (row.global.site.region != kNoRegion) row.global.buffer = regions[row.global.site.region].name;
    if (row.sharedRegion != kNoRegion) row.sharedArray = regions[row.sharedRegion].name;
  }
  return totals;
}

}  // namespace warpdial
