#include "engine/trace/vectors.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "engine/platform/system.h"

namespace warpdial::trace {
namespace {

LaneMask oddLanes(const LaneAddresses& values) {
  LaneMask odd = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) odd |= static_cast<LaneMask>(values[lane] & 1) << lane;
  return odd;
}

#ifdef __x86_64__
[[WARPDIAL_AVX2]] LaneMask oddLanesByFours(const LaneAddresses& values) {
  LaneMask odd = 0;
#pragma GCC unroll 8
  for (unsigned lane = 0; lane < kWarpSize; lane += 4) {
    const __m256i four = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&values[lane]));
    odd |= static_cast<LaneMask>(_mm256_movemask_pd(_mm256_castsi256_pd(_mm256_slli_epi64(four, 63)))) << lane;
  }
  return odd;
}

[[WARPDIAL_AVX512]] LaneMask oddLanesByEights(const LaneAddresses& values) {
  LaneMask odd = 0;
#pragma GCC unroll 4
  for (unsigned lane = 0; lane < kWarpSize; lane += 8)
    odd |= LaneMask{_mm512_test_epi64_mask(_mm512_loadu_si512(&values[lane]), _mm512_set1_epi64(1))} << lane;
  return odd;
}
#endif

Vectors findWidestVectors() {
#ifdef __x86_64__
  __builtin_cpu_init();
  const auto limit = environmentVariable("WARPDIAL_VECTORS");
  if (limit == "none" || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
      !__builtin_cpu_supports("bmi2"))
    return Vectors::None;
  if (limit == "avx2" || !__builtin_cpu_supports("avx512dq") || !__builtin_cpu_supports("avx512bw") ||
      !__builtin_cpu_supports("avx512vl") || !__builtin_cpu_supports("avx512cd"))
    return Vectors::Avx2;
  return Vectors::Avx512;
#else
  return Vectors::None;
#endif
}

}  // namespace

Vectors widestVectors() noexcept {
  static const Vectors widest = findWidestVectors();
  return widest;
}

#ifdef __x86_64__
LaneMask (*const kOddLanes)(const LaneAddresses&) = fastest<oddLanes, oddLanesByFours, oddLanesByEights>();
#else
LaneMask (*const kOddLanes)(const LaneAddresses&) = oddLanes;
#endif

}  // namespace warpdial::trace
