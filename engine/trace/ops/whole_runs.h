// Moves a whole warp's values between a register and memory.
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

/// As forEachLane, and quicker for a whole warp.
template <typename Visit>
void forActiveLanes(LaneMask lanes, Visit visit) {
  if (lanes != kAllLanes) {
    forEachLane(lanes, visit);
    return;
  }
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
}

// In a run the lanes' values lie side by side, and `run` is where the first active lane's is.
template <typename T>
void loadRun(const std::byte* run, Register& out, LaneMask lanes) {
  if (lanes == kAllLanes) {
    acrossLanes([&](unsigned lane) { out[lane] = toBits(valueAt<T>(run + lane * sizeof(T))); });
    return;
  }
  using Aliased [[gnu::may_alias]] = T;
  const auto* values = reinterpret_cast<const Aliased*>(run) - firstLane(lanes);
  acrossLanes([&](unsigned lane) {
    if ((lanes & kLaneBits[lane]) != 0) out[lane] = toBits(values[lane]);
  });
}

template <typename T>
void storeRun(std::byte* run, const Register& in, LaneMask lanes) {
  using Aliased [[gnu::may_alias]] = T;
  auto* values = reinterpret_cast<Aliased*>(run) - firstLane(lanes);
  if (lanes == kAllLanes) {
    acrossLanes([&](unsigned lane) { values[lane] = static_cast<T>(in[lane]); });
    return;
  }
  acrossLanes([&](unsigned lane) {
    if ((lanes & kLaneBits[lane]) != 0) values[lane] = static_cast<T>(in[lane]);
  });
}

/// The lanes whose values are in the run already.
template <typename T>
LaneMask lanesHeldBy(const std::byte* run, const Register& in, LaneMask lanes) {
  alignas(64) Register held = in;
  loadRun<T>(run, held, lanes);
  uint64_t same = 0;
  acrossLanes(
      [&](unsigned lane) { same |= kLaneBits[lane] & onesIf((held[lane] ^ in[lane]) << (64 - 8 * sizeof(T)) == 0); });
  return static_cast<LaneMask>(same) & lanes;
}

inline void broadcast(uint64_t value, Register& out, LaneMask lanes) {
  if (lanes == kAllLanes) {
    acrossLanes([&](unsigned lane) { out[lane] = value; });
  } else {
    acrossLanes([&](unsigned lane) { out[lane] = blend(onesIfActive(lanes, lane), value, out[lane]); });
  }
}

}  // namespace warpdial::trace
