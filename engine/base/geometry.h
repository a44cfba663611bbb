// Grids, blocks, warps and lanes.
#pragma once

#include <array>
#include <bit>
#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace warpdial {

constexpr unsigned kWarpSize = 32;

/// Bit i stands for lane i.
using LaneMask = uint32_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};
using LaneAddresses = std::array<uint64_t, kWarpSize>;

constexpr bool hasLane(LaneMask mask, unsigned lane) { return ((mask >> lane) & 1U) != 0; }
constexpr unsigned firstLane(LaneMask mask) { return std::countr_zero(mask); }
constexpr LaneMask firstLanes(uint64_t count) {
  if (count >= kWarpSize) return kAllLanes;
  return (LaneMask{1} << count) - 1;
}

template <typename Visit>
constexpr void forEachLane(LaneMask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1) visit(firstLane(mask));
}

constexpr uint64_t divideUp(uint64_t value, uint64_t unit) { return (value + unit - 1) / unit; }
constexpr uint64_t roundUp(uint64_t value, uint64_t unit) { return divideUp(value, unit) * unit; }

/// An extent, or a position inside one. As in CUDA, x varies fastest.
struct Dim3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;

  constexpr Dim3(uint32_t width = 1, uint32_t height = 1, uint32_t depth = 1) : x(width), y(height), z(depth) {}

  constexpr uint64_t count() const { return uint64_t{x} * y * z; }
  constexpr uint32_t& operator[](unsigned axis) { return *std::array{&x, &y, &z}[axis]; }
  constexpr uint32_t operator[](unsigned axis) const { return std::array{x, y, z}[axis]; }
  constexpr Dim3 position(uint64_t index) const {
    return {static_cast<uint32_t>(index % x), static_cast<uint32_t>(index / x % y),
            static_cast<uint32_t>(index / x / y)};
  }
  constexpr uint64_t index(Dim3 at) const { return at.x + x * (at.y + uint64_t{y} * at.z); }
  auto operator<=>(const Dim3&) const = default;
};

constexpr std::string_view kAxisNames = "xyz";

struct Launch {
  Dim3 grid;
  Dim3 block;
  uint64_t sharedBytes = 0;  ///< Dynamic shared memory, for each block.
  Dim3 cluster{};            ///< In blocks.

  unsigned warpsPerBlock() const { return static_cast<unsigned>(divideUp(block.count(), kWarpSize)); }
  unsigned idleLanes() const { return warpsPerBlock() * kWarpSize - static_cast<unsigned>(block.count()); }
  bool operator==(const Launch&) const = default;
};

/// "32×8": trailing dimensions of 1 are left out.
std::string formatExtent(Dim3 extent);

/// "(3, 1)": as many coordinates as `extent` has dimensions.
std::string formatPosition(Dim3 at, Dim3 extent);

/// Reads "X[,Y[,Z]]". `what` names the value in errors.
Dim3 parseExtent(std::string_view text, std::string_view what);

}  // namespace warpdial
