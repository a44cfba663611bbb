#include "engine/analysis/sectors.h"

#include "engine/analysis/distinct_lanes.h"

#include <span>

namespace warpdial {
namespace {

/// The units of `Unit` bytes that the accesses cover. `starts` ascend.
template <unsigned Unit>
unsigned distinctUnits(std::span<const uint64_t> starts, unsigned bytes) {
  uint64_t total = 0;
  uint64_t covered = 0;
  for (const uint64_t start : starts) {
    const uint64_t end = (start + bytes - 1) / Unit + 1;
    total += end - std::max(start / Unit, covered);
    covered = end;
  }
  return static_cast<unsigned>(total);
}

}  // namespace

SectorUse analyseSectors(const Request& request, unsigned bytes) {
  if (const auto distinct = DistinctLanes::of(request, bytes); distinct && bytes <= kSectorBytes) {
    return {.sectors = distinct->count(kSectorBytes),
            .lines = distinct->count(kLineBytes),
            .usedBytes = distinct->count(bytes) * bytes,
            .pages = distinct->count(kDramPageBytes)};
  }
  LaneAddresses storage{};
  size_t count = 0;
  // Without its top bit, not even a wild address can wrap around.
  forEachLane(request.lanes, [&](unsigned lane) { storage[count++] = request.addresses[lane] << 1 >> 1; });
  const std::span<uint64_t> starts(storage.data(), count);
  if (!std::ranges::is_sorted(starts)) std::ranges::sort(starts);
  return {.sectors = distinctUnits<kSectorBytes>(starts, bytes),
          .lines = distinctUnits<kLineBytes>(starts, bytes),
          .usedBytes = distinctUnits<1>(starts, bytes),
          .pages = distinctUnits<kDramPageBytes>(starts, bytes)};
}

}  // namespace warpdial
