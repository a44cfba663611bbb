// Global memory is followed in lines of 128 bytes.
#pragma once

#include <array>
#include <cstdint>

namespace warpdial::races {

constexpr uint64_t kLineBytes = 128;

/// A bit for each byte of a line.
__extension__ using ByteMask = unsigned __int128;
constexpr ByteMask kWholeLine = ~ByteMask{0};

/// For each count, the mask of that many bytes from the start.
inline constexpr auto kFirstBytes = [] {
  std::array<ByteMask, kLineBytes + 1> masks{};
  for (unsigned count = 1; count <= kLineBytes; ++count) masks[count] = kWholeLine >> (kLineBytes - count);
  return masks;
}();

constexpr ByteMask bytesBetween(unsigned start, unsigned end) { return kFirstBytes[start] ^ kFirstBytes[end]; }

/// The bytes of a line that have been touched, by how they were.
struct LineUse {
  ByteMask read = 0;
  ByteMask written = 0;  ///< Also by atomics of block scope, which are no better than stores for other blocks.
  ByteMask updated = 0;  ///< By atomics.
};

}  // namespace warpdial::races
