// Who made an access, and when.
#pragma once

#include "engine/base/geometry.h"

namespace warpdial::races {

/// A block's logical clock, which goes up at each of its synchronisations. 0 is before everything.
using Time = uint32_t;

struct Stamp {
  Time time = 0;
  uint32_t block = 0;             ///< The low bits of its index.
  uint32_t instruction : 21 = 0;  ///< See Request::instruction.
  uint32_t thread : 10 = 0;
  uint32_t observed : 1 = 0;  ///< A write to a flag or a counter that another thread has since read.

  unsigned warp() const { return thread / kWarpSize; }
  unsigned lane() const { return thread % kWarpSize; }
  bool isSameThread(const Stamp& other) const { return thread == other.thread && block == other.block; }
  Stamp byThread(unsigned other) const {
    Stamp stamp = *this;
    stamp.thread = other;
    return stamp;
  }
};

}  // namespace warpdial::races
