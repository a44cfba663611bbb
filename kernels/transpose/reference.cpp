#include "engine/experiment/reference.h"

namespace warpdial::kernels::transpose {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t n = stretch.integer("n");
  const auto in = stretch.input<float>("in");
  uint64_t index = stretch.first();
  for (float& out : stretch.output<float>()) {
    out = in[index % n * n + index / n];
    ++index;
  }
}

// Tiles serve a CPU's cache as they do shared memory.
void onCpu(const CpuJob& job) {
  constexpr uint64_t kTile = 16;
  const uint64_t n = job.integer("n");
  const auto* in = job.buffer<float>("in");
  auto* out = job.buffer<float>("out");
#pragma omp parallel for
  for (uint64_t top = 0; top < n; top += kTile) {
    for (uint64_t left = 0; left < n; left += kTile) {
      const uint64_t height = std::min(kTile, n - top);
      const uint64_t width = std::min(kTile, n - left);
      std::array<std::array<float, kTile>, kTile> tile{};
      for (uint64_t x = 0; x < width; ++x)
        std::copy_n(in + (left + x) * n + top, height, tile[x].begin());
      for (uint64_t y = 0; y < height; ++y) {
        for (uint64_t x = 0; x < width; ++x)
          out[(top + y) * n + left + x] = tile[x][y];
      }
    }
  }
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .onCpu = onCpu};

}  // namespace warpdial::kernels::transpose
