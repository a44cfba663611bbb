// Tells which lanes of a request are the first to touch their word, sector or line, without sorting the addresses.
#pragma once

#include <optional>

#include "engine/trace/events.h"

namespace warpdial {

class DistinctLanes {
 public:
  /// Absent unless the addresses are multiples of `bytes`, which is a power of 2, and share their upper 32 bits.
  static std::optional<DistinctLanes> of(const Request& request, unsigned bytes);

  /// The first lane in each aligned stretch of that many bytes, a power of 2.
  LaneMask firstInEach(unsigned unit) const;
  unsigned count(unsigned unit) const { return std::popcount(firstInEach(unit)); }

 private:
  LaneMask lanes_ = 0;
  /// For each lane, the least XOR of its address with an earlier lane's. It is under a unit if the two share one.
  alignas(64) std::array<uint32_t, kWarpSize> nearest_{};
};

}  // namespace warpdial
