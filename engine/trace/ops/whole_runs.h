// Moves a whole warp's values at once, where its lanes' addresses are evenly spaced.
#pragma once

#include <cstring>

#include "engine/trace/lanewise.h"

namespace warpdial::trace {

template <typename T>
T valueAt(const std::byte* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

/// memcpy becomes 16-byte moves here, and those stall the 32-byte loads that come straight after them.
inline void copyRegister(void* __restrict to, const void* __restrict from) {
  using Piece [[gnu::vector_size(32), gnu::aligned(1), gnu::may_alias]] = uint64_t;
#pragma GCC unroll 8
  for (size_t i = 0; i < sizeof(Register) / sizeof(Piece); ++i)
    static_cast<Piece*>(to)[i] = static_cast<const Piece*>(from)[i];
}

template <typename T>
void loadRun(const std::byte* __restrict run, size_t step, uint64_t* __restrict out) {
  constexpr bool kFillsLane = sizeof(T) == sizeof *out;
  if (kFillsLane && step == sizeof(T)) {
    copyRegister(out, run);
  } else if (step == sizeof(T)) {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = toBits(valueAt<T>(run + lane * sizeof(T)));
  } else if (step == 0) {
    std::fill_n(out, kWarpSize, toBits(valueAt<T>(run)));
  } else {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) out[lane] = toBits(valueAt<T>(run + lane * step));
  }
}

/// The values lie side by side.
template <typename T>
void storeRun(std::byte* __restrict run, const uint64_t* __restrict in) {
  if constexpr (sizeof(T) == sizeof *in) {
    copyRegister(run, in);
  } else {
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const auto value = static_cast<T>(in[lane]);
      std::memcpy(run + lane * sizeof(T), &value, sizeof value);
    }
  }
}

/// The lanes whose values are in the run already.
template <typename T>
LaneMask lanesHeldBy(const std::byte* run, const Register& in) {
  // Mostly none is, and this first loop is vectorised.
  uint64_t any = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    any |= uint64_t{valueAt<T>(run + lane * sizeof(T)) == static_cast<T>(in[lane])};
  if (any == 0) return 0;
  LaneMask held = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane)
    held |= LaneMask{valueAt<T>(run + lane * sizeof(T)) == static_cast<T>(in[lane])} << lane;
  return held;
}

template <uint64_t Step>
bool risesBy(const Register& addresses) {
  uint64_t differs = 0;
#pragma GCC unroll 8
  for (uint64_t lane = 0; lane < kWarpSize; ++lane) differs |= (addresses[lane] - lane * Step) ^ addresses[0];
  return differs == 0;
}

}  // namespace warpdial::trace
