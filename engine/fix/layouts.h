// Other ways to lay a shared array out, and what the traced requests would cost in each.
#pragma once

#include "engine/analysis/report.h"

namespace warpdial::fix {

/// Everything is in elements of the array. Each row gets `padding` more; or, where that is 0, the place in a row is
/// XORed with (row / rowsAlike % patterns) × group.
struct Layout {
  uint64_t row = 1;
  uint64_t padding = 0;
  uint64_t group = 1;
  uint64_t patterns = 1;
  uint64_t rowsAlike = 1;

  uint64_t place(uint64_t index) const {
    if (padding != 0) return index + index / row * padding;
    return index ^ (index / row / rowsAlike % patterns * group);
  }
};

struct ArrayShape {
  uint64_t elementBytes = 4;
  std::optional<uint64_t> row;  ///< The last extent, of an array that has several.
};

/// The best few paddings and swizzles, by the requests of the shown block. None of them splits or misaligns an access
/// that the source spells as one.
std::vector<Layout> promisingLayouts(const TraceReport& trace, int region, const ArrayShape& shape);

}  // namespace warpdial::fix
