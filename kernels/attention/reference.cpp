#include "engine/experiment/reference.h"

#include <cmath>
#include <numeric>

namespace warpdial::kernels::attention {
namespace {

constexpr int64_t kDepth = 32;

// One head's inputs. The queries, the keys and the output have a token
// in each column, and the values have one in each row.
struct Head {
  int64_t n = 0;
  std::vector<float> q{};
  std::vector<float> k{};
  std::vector<float> v{};

  std::array<float, kDepth> attend(int64_t i) const {
    const float scale = 1 / std::sqrt(float{kDepth});
    std::vector<float> weights(n);
    for (int64_t c = 0; c < kDepth; ++c)
      addScaled(weights.data(), &k[c * n], scale * q[c * n + i], n);
    const float top = std::ranges::max(weights);
    for (float& weight : weights) weight = std::exp(weight - top);
    const double total =
        std::accumulate(weights.begin(), weights.end(), 0.0);
    std::array<float, kDepth> sum{};
    for (int64_t j = 0; j < n; ++j)
      addScaled(sum.data(), &v[j * kDepth],
                static_cast<float>(weights[j] / total), kDepth);
    return sum;
  }
};

// A query is worked out once, for all its numbers in the stretch.
void expect(const Expectation& stretch) {
  const auto n = static_cast<int64_t>(stretch.integer("n"));
  const int64_t size = kDepth * n;
  const auto out = stretch.output<float>();
  const auto first = static_cast<int64_t>(stretch.first());
  const int64_t end = first + std::ssize(out);
  for (int64_t base = first / size * size; base < end; base += size) {
    Head head{.n = n};
    head.q = stretch.input<float>("q").read(base, size);
    head.k = stretch.input<float>("k").read(base, size);
    head.v = stretch.input<float>("v").read(base, size);
    const int64_t from = std::max(first, base);
    const int64_t to = std::min(end, base + size);
    for (int64_t top = from; top < std::min(to, from + n); ++top) {
      const auto sum = head.attend(top % n);
      for (int64_t index = top; index < to; index += n)
        out[index - first] = sum[(index - base) / n];
    }
  }
}

}  // namespace

// A mean of up to two thousand positive values, in floats.
extern const Reference kReference{.buffer = "out",
                                  .tolerance = 3e-5,
                                  .expect = expect,
                                  .sampleElements = 4};

}  // namespace warpdial::kernels::attention
