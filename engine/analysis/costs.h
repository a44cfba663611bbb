// What one request costs, in whichever memory. The rules were measured on an H100: see docs/accuracy.md.
#pragma once

#include <string_view>

#include "engine/trace/events.h"

namespace warpdial {

struct Cost {
  uint64_t actual = 0;
  uint64_t ideal = 0;
  uint64_t loopLoads = 0;  ///< See BankUse.

  Cost& operator+=(const Cost& other) {
    actual += other.actual;
    ideal += other.ideal;
    loopLoads += other.loopLoads;
    return *this;
  }
  double ratio() const {
    if (ideal == 0) return 1;
    return static_cast<double>(actual) / static_cast<double>(ideal);
  }
  bool worseThan(const Cost& other) const {
    return std::pair(actual - ideal, actual) > std::pair(other.actual - other.ideal, other.actual);
  }
};

constexpr bool costsWavefronts(Space space) { return space == Space::Shared; }

/// Whether the addresses are those of a buffer's sectors.
constexpr bool costsSectors(Space space) { return space == Space::Global || space == Space::Texture; }

/// "wavefront", "sector" or "read". Empty for an image, whose layout is not published.
std::string_view costUnit(Space space);

Cost costOf(const Site& site, const Request& request);

}  // namespace warpdial
