// The addresses that the tracer gives to each memory space. They are its own, and unlike any GPU's.
#pragma once

#include "engine/trace/events.h"
#include "engine/trace/lazy_buffer.h"

namespace warpdial::trace {

struct Location {
  Space space = Space::Global;
  uint64_t address = 0;
};

/// A generic address is a global one, or another space's with that space's number in the top byte.
constexpr unsigned kWindowShift = 56;
constexpr uint64_t windowOf(Space space) { return uint64_t{static_cast<uint8_t>(space)} << kWindowShift; }

inline Location fromGeneric(uint64_t address) {
  // Rounding keeps an address just below a window, from a negative index, in that window.
  const auto space = static_cast<Space>((address + (uint64_t{1} << 40)) >> kWindowShift);
  if (space != Space::Shared && space != Space::Constant && space != Space::Local)
    return {.space = Space::Global, .address = address};
  return {.space = space, .address = static_cast<uint32_t>(address)};
}

/// Shared, constant and local addresses start here, not at 0, so that a negative index still lands near its array. It
/// is a multiple of 1,024, so every address keeps its bank and its swizzle. In a wgmma's descriptor, it falls on an
/// unused bit, so a kernel that does not mask the address there works as it does on a GPU.
constexpr uint64_t kFlatBase = 1 << 19;

/// As on the hardware, a shared address has the rank of its block in its top byte. Reports give addresses without it.
constexpr unsigned kRankShift = 24;
constexpr unsigned kMostClusterBlocks = 16;

/// Each global has a slot of its own and starts in its middle, so that any overrun still names the buffer.
constexpr uint64_t baseOfGlobal(size_t index) { return (2 * index + 3) * LazyBuffer::kReach; }

/// The index of the global whose slot holds the address. It is out of range for an address in no slot.
constexpr uint64_t globalAround(uint64_t address) { return address / (2 * LazyBuffer::kReach) - 1; }

}  // namespace warpdial::trace
