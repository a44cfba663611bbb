#include "engine/analysis/distinct_lanes.h"

#include "engine/trace/vectors.h"

namespace warpdial {
namespace {

using trace::acrossLanes;
using Words = std::array<uint32_t, kWarpSize>;

/// Returns the bits in which any two addresses differ. An idle lane counts as a copy of the first active one.
uint64_t findNearest(const Request& request, Words& __restrict nearest) {
  const uint64_t first = request.addresses[firstLane(request.lanes)];
  const uint64_t lanes = request.lanes;
  alignas(64) std::array<uint32_t, 2 * kWarpSize> keys;
  uint64_t differing = 0;
  acrossLanes([&](unsigned lane) {
    const uint64_t key = (request.addresses[lane] ^ first) & trace::onesIfActive(lanes, lane);
    differing |= key;
    keys[lane] = 0;
    nearest[lane] = keys[kWarpSize + lane] = static_cast<uint32_t>(key);
  });
  const uint32_t* own = &keys[kWarpSize];
  for (const uint32_t* earlier = own - 1; earlier != keys.data(); --earlier)
    acrossLanes([&](unsigned lane) { nearest[lane] = std::min(+nearest[lane], own[lane] ^ earlier[lane]); });
  return differing;
}

LaneMask lanesFrom(const Words& values, uint32_t least) {
  LaneMask lanes = 0;
  acrossLanes([&](unsigned lane) { lanes |= LaneMask{values[lane] >= least} << lane; });
  return lanes;
}

const auto kFindNearest = trace::fastest<findNearest>();
const auto kLanesFrom = trace::fastest<lanesFrom>();

}  // namespace

std::optional<DistinctLanes> DistinctLanes::of(const Request& request, unsigned bytes) {
  if (request.lanes == 0 || !std::has_single_bit(bytes)) return std::nullopt;
  DistinctLanes distinct;
  distinct.lanes_ = request.lanes;
  const uint64_t differing = kFindNearest(request, distinct.nearest_);
  if (differing >> 32 != 0 || (differing | request.addresses[firstLane(request.lanes)]) % bytes != 0)
    return std::nullopt;
  return distinct;
}

LaneMask DistinctLanes::firstInEach(unsigned unit) const { return kLanesFrom(nearest_, unit) | (lanes_ & -lanes_); }

}  // namespace warpdial
