#include "engine/experiment/reference.h"

namespace warpdial::kernels::stencil {
namespace {

constexpr uint64_t kConstant = 0;  // The first choice of `weights`.

const char* weightsBuffer(bool inConstantMemory) {
  return inConstantMemory ? "constantWeights" : "weights";
}

void expect(const Expectation& stretch) {
  const uint64_t radius = stretch.knob("radius");
  const bool constant = stretch.knob("weights") == kConstant;
  const auto weights = stretch.input<float>(weightsBuffer(constant))
                           .read(0, 2 * radius + 1);
  const auto in = stretch.input<float>("in");
  const auto out = stretch.output<float>();

  // The stretch's inputs with their halo.
  std::vector<float> near(out.size() + 2 * radius);
  for (size_t k = 0; k < near.size(); ++k) {
    near[k] = in[std::clamp(stretch.first() + k, radius,
                            in.size() - 1 + radius) -
                 radius];
  }
  for (size_t k = 0; k < out.size(); ++k) {
    double sum = 0;
    for (size_t w = 0; w < weights.size(); ++w)
      sum += double{weights[w]} * near[k + w];
    out[k] = static_cast<float>(sum);
  }
}

// One weight at a time over a piece that stays in the cache, so that
// the inner loop vectorises.
void onCpu(const CpuJob& job) {
  constexpr int64_t kPiece = 2048;
  const auto n = static_cast<int64_t>(job.integer("n"));
  const auto radius = static_cast<int64_t>(job.knob("radius"));
  const bool constant = job.knob("weights") == kConstant;
  const auto* weights = job.buffer<float>(weightsBuffer(constant));
  const auto* in = job.buffer<float>("in");
  auto* out = job.buffer<float>("out");
#pragma omp parallel for
  for (int64_t start = 0; start < n; start += kPiece) {
    const int64_t end = std::min(start + kPiece, n);
    std::fill(out + start, out + end, 0.0F);
    for (int64_t k = -radius; k <= radius; ++k) {
      const float weight = weights[k + radius];
      const int64_t first = std::clamp(-k, start, end);
      const int64_t last = std::clamp(n - k, first, end);
      for (int64_t i = start; i < first; ++i) out[i] += weight * in[0];
      addScaled(out + first, in + first + k, weight, last - first);
      for (int64_t i = last; i < end; ++i) out[i] += weight * in[n - 1];
    }
  }
}

}  // namespace

// Up to 33 roundings of positive terms.
extern const Reference kReference{.buffer = "out",
                                  .tolerance = 4e-6,
                                  .expect = expect,
                                  .onCpu = onCpu};

}  // namespace warpdial::kernels::stencil
