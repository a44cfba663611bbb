#include "engine/experiment/reference.h"

namespace warpdial::kernels::matmul {
namespace {

// Row k of B is made once, and serves every row of the stretch.
void expect(const Expectation& stretch) {
  const uint64_t n = stretch.integer("n");
  const auto out = stretch.output<float>();
  const uint64_t first = stretch.first();
  const uint64_t top = first / n;
  const uint64_t rows = (first + out.size() - 1) / n + 1 - top;
  // Within one row, only the wanted columns are computed.
  uint64_t left = 0;
  uint64_t width = n;
  if (rows == 1) {
    left = first % n;
    width = out.size();
  }
  const auto a = stretch.input<float>("a").read(top * n, rows * n);
  const auto b = stretch.input<float>("b");
  std::vector<float> rowOfB(width);
  std::vector<double> sums(rows * width);
  for (uint64_t k = 0; k < n; ++k) {
    b.read(k * n + left, rowOfB);
    for (uint64_t row = 0; row < rows; ++row) {
      const double factor = a[row * n + k];
      for (uint64_t column = 0; column < width; ++column)
        sums[row * width + column] += factor * rowOfB[column];
    }
  }
  stretch.forEach<float>(
      [&](uint64_t index) { return sums[index - top * n - left]; });
}

// Blocked and vectorised, as a careful programmer would write it. A
// tuned BLAS is several times faster again.
void onCpu(const CpuJob& job) {
  constexpr int64_t kRows = 16;
  const auto n = static_cast<int64_t>(job.integer("n"));
  const int64_t width = std::min<int64_t>(n, 256);
  const auto* a = job.buffer<float>("a");
  const auto* b = job.buffer<float>("b");
  auto* c = job.buffer<float>("c");
#pragma omp parallel for collapse(2)
  for (int64_t top = 0; top < n; top += kRows) {
    for (int64_t left = 0; left < n; left += width) {
      std::array<std::array<float, 256>, kRows> sums{};
      for (int64_t k = 0; k < n; ++k) {
        for (int64_t row = 0; row < kRows; ++row)
          addScaled(sums[row].data(), b + k * n + left,
                    a[(top + row) * n + k], width);
      }
      for (int64_t row = 0; row < kRows; ++row)
        std::copy_n(sums[row].begin(), width,
                    c + (top + row) * n + left);
    }
  }
}

}  // namespace

// A float sum of thousands of positive terms. One term left out is
// several times this.
extern const Reference kReference{.buffer = "c",
                                  .tolerance = 3e-5,
                                  .expect = expect,
                                  .sampleElements = 16,
                                  .onCpu = onCpu};

}  // namespace warpdial::kernels::matmul
