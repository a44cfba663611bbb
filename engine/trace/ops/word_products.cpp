#include "engine/trace/ops/word_products.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "engine/trace/lanewise.h"

namespace warpdial::trace {
namespace {

#ifdef __x86_64__
// The processor has this very instruction, but a compiler that vectorises the loop spends three on each product.
template <bool Signed, bool Adds>
[[WARPDIAL_AVX2]] void multiplyByFours(const Op& op, Warp& warp, LaneMask lanes) {
  const auto* x = reinterpret_cast<const __m256i*>(warp[op.in[0]].data());
  const auto* y = reinterpret_cast<const __m256i*>(warp[op.in[1]].data());
  const auto* sum = reinterpret_cast<const __m256i*>(warp[op.in[2]].data());
  const auto* bits = reinterpret_cast<const __m256i*>(kLaneBits.data());
  auto* out = reinterpret_cast<__m256i*>(warp[op.out[0]].data());
#pragma GCC unroll 8
  for (unsigned i = 0; i < kWarpSize / 4; ++i) {
    __m256i product = Signed ? _mm256_mul_epi32(x[i], y[i]) : _mm256_mul_epu32(x[i], y[i]);
    if (Adds) product += sum[i];
    if (lanes != kAllLanes) product = _mm256_blendv_epi8(out[i], product, (bits[i] & lanes) == bits[i]);
    out[i] = product;
  }
}

template <bool Signed, bool Adds>
[[WARPDIAL_AVX512]] void multiplyByEights(const Op& op, Warp& warp, LaneMask lanes) {
  const auto* x = reinterpret_cast<const __m512i*>(warp[op.in[0]].data());
  const auto* y = reinterpret_cast<const __m512i*>(warp[op.in[1]].data());
  const auto* sum = reinterpret_cast<const __m512i*>(warp[op.in[2]].data());
  auto* out = reinterpret_cast<__m512i*>(warp[op.out[0]].data());
#pragma GCC unroll 4
  for (unsigned i = 0; i < kWarpSize / 8; ++i) {
    __m512i product = Signed ? _mm512_maskz_mul_epi32(0xFF, x[i], y[i]) : _mm512_maskz_mul_epu32(0xFF, x[i], y[i]);
    if (Adds) product += sum[i];
    if (lanes != kAllLanes) product = _mm512_mask_mov_epi64(out[i], static_cast<__mmask8>(lanes >> 8 * i), product);
    out[i] = product;
  }
}
#endif

template <typename Word, bool Adds>
Handler multiplier() {
#ifdef __x86_64__
  if (widestVectors() == Vectors::Avx512) return multiplyByEights<std::is_signed_v<Word>, Adds>;
  if (widestVectors() == Vectors::Avx2) return multiplyByFours<std::is_signed_v<Word>, Adds>;
#endif
  if (Adds) return laneByLane([](Word x, Word y, uint64_t sum) { return toBits(x) * toBits(y) + sum; });
  return laneByLane([](Word x, Word y) { return toBits(x) * toBits(y); });
}

}  // namespace

Handler wordProduct(bool isSigned) { return isSigned ? multiplier<int32_t, false>() : multiplier<uint32_t, false>(); }

Handler wordProductAndSum(bool isSigned) {
  return isSigned ? multiplier<int32_t, true>() : multiplier<uint32_t, true>();
}

}  // namespace warpdial::trace
