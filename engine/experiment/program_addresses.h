// Where the allocations of a simulated program lie: in a range that Linux leaves free, so that the program can map
// managed memory there, and crashes, as it would on a GPU, if it touches device memory.
#pragma once

#include <cstdint>

namespace warpdial {

constexpr uint64_t kFirstProgramAddress = uint64_t{1} << 45;
constexpr uint64_t kProgramAddressBytes = uint64_t{1} << 44;

/// No two allocations share a granule, and each has half of one free before it and after it.
constexpr uint64_t kGranuleBytes = 64 << 20;

constexpr bool isProgramAddress(uint64_t address) { return address - kFirstProgramAddress < kProgramAddressBytes; }

}  // namespace warpdial
