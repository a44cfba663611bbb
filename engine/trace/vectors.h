// Compiles a loop over a warp's lanes for each width of vector, and chooses the widest that this processor has.
#pragma once

#include "engine/base/geometry.h"

#define WARPDIAL_AVX2 gnu::target("avx2,fma,bmi,bmi2,popcnt")
#define WARPDIAL_AVX512 gnu::target("avx512f,avx512dq,avx512bw,avx512vl,avx512cd,avx2,fma,bmi,bmi2,popcnt")

namespace warpdial::trace {

enum class Vectors : uint8_t { None, Avx2, Avx512 };

/// The environment's WARPDIAL_VECTORS, "none" or "avx2", holds it down. Every width gives the same results.
Vectors widestVectors() noexcept;

template <auto Function>
struct Compiled;

#ifdef __x86_64__
template <typename Result, typename... Arguments, Result (*Function)(Arguments...)>
struct Compiled<Function> {
  [[WARPDIAL_AVX2, gnu::flatten]] static Result forAvx2(Arguments... arguments) { return Function(arguments...); }
  [[WARPDIAL_AVX512, gnu::flatten]] static Result forAvx512(Arguments... arguments) { return Function(arguments...); }
};
#endif

/// The three functions do the same. Mostly they are one function.
template <auto Plain, auto ForAvx2 = Plain, auto ForAvx512 = ForAvx2>
auto fastest() noexcept {
#ifdef __x86_64__
  if (widestVectors() == Vectors::Avx512) return Compiled<ForAvx512>::forAvx512;
  if (widestVectors() == Vectors::Avx2) return Compiled<ForAvx2>::forAvx2;
#endif
  return Plain;
}

/// Each lane's bit of a LaneMask. A loop that tests these is vectorised well, and one that shifts the mask is not.
alignas(64) inline constexpr LaneAddresses kLaneBits = [] {
  LaneAddresses bits{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) bits[lane] = uint64_t{1} << lane;
  return bits;
}();

alignas(64) inline constexpr LaneAddresses kLaneNumbers = [] {
  LaneAddresses numbers{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) numbers[lane] = lane;
  return numbers;
}();

/// All ones if the condition holds, and otherwise 0.
constexpr uint64_t onesIf(bool condition) { return 0 - static_cast<uint64_t>(condition); }
constexpr uint64_t onesIfActive(uint64_t lanes, unsigned lane) { return onesIf((lanes & kLaneBits[lane]) != 0); }
/// The bits of `chosen` where `mask` has ones, and those of `other` elsewhere.
constexpr uint64_t blend(uint64_t mask, uint64_t chosen, uint64_t other) { return (chosen & mask) | (other & ~mask); }

/// Calls `visit` for all 32 lanes, in a loop for the compiler to vectorise. No lane may read what another writes.
template <typename Visit>
[[gnu::always_inline]] inline void acrossLanes(Visit visit) {
#ifndef __clang__
#pragma GCC ivdep
#pragma GCC unroll 4
#endif
  for (unsigned lane = 0; lane < kWarpSize; ++lane) visit(lane);
}

/// The lanes whose values are odd.
extern LaneMask (*const kOddLanes)(const LaneAddresses& values);

}  // namespace warpdial::trace
