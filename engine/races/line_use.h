// Global memory is followed in lines of 128 bytes.
#pragma once

#include <cstdint>

namespace warpdial::races {

constexpr uint64_t kLineBytes = 128;

/// A bit for each byte of a line.
__extension__ using ByteMask = unsigned __int128;
constexpr ByteMask kWholeLine = ~ByteMask{0};

/// `start` must be less than `end`.
constexpr ByteMask bytesBetween(unsigned start, unsigned end) {
  return kWholeLine >> (kLineBytes - (end - start)) << start;
}

/// The bytes of a line that have been touched, by how they were.
struct LineUse {
  ByteMask read = 0;
  ByteMask written = 0;  ///< Also by atomics of block scope, which are no better than stores for other blocks.
  ByteMask updated = 0;  ///< By atomics.
};

}  // namespace warpdial::races
