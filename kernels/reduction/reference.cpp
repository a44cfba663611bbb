#include <numeric>

#include "engine/experiment/reference.h"

namespace warpdial::kernels::reduction {
namespace {

// The sum wraps, as it does on the GPU, so the order of the additions
// does not matter.
void expect(const Expectation& stretch) {
  const auto add = [](std::span<const uint32_t> values,
                      std::span<uint32_t> total) {
    total[0] += std::accumulate(values.begin(), values.end(), 0U);
  };
  stretch.output<uint32_t>()[0] = stretch.tally("in", 1, {}, add)[0];
}

void onCpu(const CpuJob& job) {
  const uint64_t n = job.integer("n");
  const auto* in = job.buffer<uint32_t>("in");
  uint32_t sum = 0;
  // clang-format off
#pragma omp parallel for simd reduction(+ : sum)
  // clang-format on
  for (uint64_t i = 0; i < n; ++i) sum += in[i];
  *job.buffer<uint32_t>("total") = sum;
}

}  // namespace

extern const Reference kReference{
    .buffer = "total", .expect = expect, .onCpu = onCpu};

}  // namespace warpdial::kernels::reduction
