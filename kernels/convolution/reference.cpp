#include "engine/experiment/reference.h"

namespace warpdial::kernels::convolution {
namespace {

void expect(const Expectation& stretch) {
  const auto n = static_cast<int64_t>(stretch.integer("n"));
  const auto radius = static_cast<int64_t>(stretch.knob("radius"));
  const int64_t side = 2 * radius + 1;
  const auto filter = stretch.input<float>("filter").read(0, side * side);
  const auto in = stretch.input<float>("in");
  const auto first = static_cast<int64_t>(stretch.first());
  const auto count = static_cast<int64_t>(stretch.output<float>().size());

  // Each row of the filter reads one run of the image, as long as the
  // stretch and its halo. Pixels outside the image count as 0.
  std::vector<double> sums(count);
  for (int64_t j = -radius; j <= radius; ++j) {
    const int64_t start = std::max<int64_t>(first + j * n - radius, 0);
    const int64_t end = std::min(first + count + j * n + radius, n * n);
    if (start >= end) continue;
    const auto near = in.read(start, end - start);
    const float* weights = &filter[(radius + j) * side + radius];
    for (int64_t k = 0; k < count; ++k) {
      const int64_t x = (first + k) % n;
      const int64_t y = (first + k) / n + j;
      if (y < 0 || y >= n) continue;
      const int64_t last = std::min(radius, n - 1 - x);
      for (int64_t i = -std::min(radius, x); i <= last; ++i)
        sums[k] += double{weights[i]} * near[y * n + x + i - start];
    }
  }
  stretch.forEach<float>(
      [&](uint64_t index) { return sums[index - stretch.first()]; });
}

}  // namespace

// Up to 81 roundings of positive terms.
extern const Reference kReference{
    .buffer = "out", .tolerance = 6e-6, .expect = expect};

}  // namespace warpdial::kernels::convolution
