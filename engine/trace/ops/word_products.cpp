#include "engine/trace/ops/word_products.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "engine/trace/lanewise.h"

namespace warpdial::trace {
namespace {

template <typename Word, bool Adds>
struct Product {
  uint64_t operator()(Word x, Word y, uint64_t sum) const {
    if (Adds) return toBits(x) * toBits(y) + sum;
    return toBits(x) * toBits(y);
  }
};

template <typename Word, bool Adds>
void multiply(const Op& op, Warp& warp, LaneMask lanes) {
  runWarp<Product<Word, Adds>, Word, Word, uint64_t>(op, warp, lanes);
}

#ifdef __x86_64__
/// AVX2 has this very instruction, but a compiler that vectorises the loop spends three on each product.
template <typename Word, bool Adds>
[[gnu::target("avx2")]] void multiplyWide(const Op& op, Warp& warp, LaneMask lanes) {
  if (lanes != kAllLanes) {
    multiply<Word, Adds>(op, warp, lanes);
    return;
  }
  const auto fours = [&](Slot slot) { return reinterpret_cast<__m256i*>(warp[slot].data()); };
  const __m256i* x = fours(op.in[0]);
  const __m256i* y = fours(op.in[1]);
  const __m256i* sum = fours(op.in[2]);
  __m256i* out = fours(op.out[0]);
#pragma GCC unroll 8
  for (unsigned i = 0; i < kWarpSize / 4; ++i) {
    __m256i product;
    if constexpr (std::is_signed_v<Word>) {
      product = _mm256_mul_epi32(x[i], y[i]);
    } else {
      product = _mm256_mul_epu32(x[i], y[i]);
    }
    if (Adds) product = _mm256_add_epi64(product, sum[i]);
    out[i] = product;
  }
}
#endif

template <typename Word, bool Adds>
Handler fastest() {
#ifdef __x86_64__
  if (hasWideVectors()) return multiplyWide<Word, Adds>;
#endif
  return multiply<Word, Adds>;
}

}  // namespace

Handler wordProduct(bool isSigned) {
  if (isSigned) return fastest<int32_t, false>();
  return fastest<uint32_t, false>();
}

Handler wordProductAndSum() { return fastest<uint32_t, true>(); }

}  // namespace warpdial::trace
