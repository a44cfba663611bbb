#include "engine/trace/ops/square_roots.h"

#include <cmath>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "engine/trace/lanewise.h"

namespace warpdial::trace {
namespace {

#ifdef __x86_64__
/// Idle lanes are taken to be 0, since what they hold may be slow to compute with.
template <typename T>
[[WARPDIAL_AVX2]] void takeRootsByEights(const Op& op, Warp& warp, LaneMask lanes) {
  const auto* in = reinterpret_cast<const __m256i*>(warp[op.in[0]].data());
  const auto* bits = reinterpret_cast<const __m256i*>(kLaneBits.data());
  auto* out = reinterpret_cast<__m256i*>(warp[op.out[0]].data());
  for (unsigned i = 0; i < kWarpSize / 4; i += 2) {
    const __m256i one = in[i] & ((bits[i] & lanes) == bits[i]);
    const __m256i other = in[i + 1] & ((bits[i + 1] & lanes) == bits[i + 1]);
    if constexpr (std::is_same_v<T, double>) {
      out[i] = _mm256_castpd_si256(_mm256_sqrt_pd(_mm256_castsi256_pd(one)));
      out[i + 1] = _mm256_castpd_si256(_mm256_sqrt_pd(_mm256_castsi256_pd(other)));
    } else {
      const __m256 eight = _mm256_shuffle_ps(_mm256_castsi256_ps(one), _mm256_castsi256_ps(other), 0x88);
      const __m256i roots = _mm256_castps_si256(_mm256_sqrt_ps(eight));
      out[i] = _mm256_unpacklo_epi32(roots, _mm256_setzero_si256());
      out[i + 1] = _mm256_unpackhi_epi32(roots, _mm256_setzero_si256());
    }
  }
}
#endif

}  // namespace

Handler squareRoots(ptx::Type type) {
  return forFloat(type, []<typename T>(T) -> Handler {
#ifdef __x86_64__
    if (widestVectors() != Vectors::None) return takeRootsByEights<T>;
#endif
    return laneByLane([](T x) { return std::sqrt(x); });
  });
}

}  // namespace warpdial::trace
