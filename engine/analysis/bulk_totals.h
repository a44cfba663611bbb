// What a launch's bulk copies (TMA) moved, by line. They make no requests, so they are not among a report's accesses.
#pragma once

#include <map>

#include "engine/analysis/report.h"
#include "engine/trace/async_events.h"

namespace warpdial {

struct BulkSummary {
  BulkCopy::Direction direction = BulkCopy::Direction::GlobalToShared;
  /// Its side in global memory. A request is a copy, the costs are in sectors, and a multicast counts once. A copy
  /// between blocks has only a line and requests.
  AccessSummary global{};
  int sharedRegion = kNoRegion;
  std::string sharedArray{};
  uint64_t sharedBytes = 0;  ///< With any fill, and once for each block of a multicast.
  bool reduces = false;
  bool multicasts = false;
  std::optional<TensorMap> map{};  ///< That of the first copy.

  /// "tensor load of a to tile"
  std::string describe() const;
  /// "64 × 128 f16, swizzle 128", or nothing for a plain copy.
  std::string describeBox() const;
};

struct BulkTotals {
  std::vector<BulkSummary> rows;  ///< By line.
};

/// Empty for a kernel with no bulk copies.
std::span<const BulkSummary> bulkCopiesOf(const TraceReport& report);
/// The report's accesses, and then the global side of each bulk copy that has one.
std::vector<const AccessSummary*> accessesWithBulkCopies(const TraceReport& report);

class BulkCounter {
 public:
  void add(const BulkCopy& copy);
  void absorb(const BulkCounter& other);
  /// Null if there were no copies.
  std::shared_ptr<const BulkTotals> totals(const std::vector<Region>& regions) const;
  /// From the start of shared memory to the last byte that a copy touched.
  uint64_t sharedExtentBytes() const { return sharedExtentBytes_; }

 private:
  /// The line, the direction, whether it reduces, and the global and shared regions.
  using Key = std::tuple<int, BulkCopy::Direction, bool, int, int>;

  std::map<Key, BulkSummary> rows_;
  uint64_t sharedExtentBytes_ = 0;
};

}  // namespace warpdial
