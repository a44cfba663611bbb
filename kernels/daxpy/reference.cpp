#include "engine/experiment/reference.h"

namespace warpdial::kernels::daxpy {
namespace {

void expect(const Expectation& stretch) {
  const double a = stretch.scalar("a");
  const auto y = stretch.output<double>();
  const auto x =
      stretch.input<double>("x").read(stretch.first(), y.size());
  for (size_t k = 0; k < y.size(); ++k) y[k] += a * x[k];
}

void onCpu(const CpuJob& job) {
  const uint64_t n = job.integer("n");
  const double a = job.scalar("a");
  const auto* x = job.buffer<double>("x");
  auto* y = job.buffer<double>("y");
#pragma omp parallel for simd
  for (uint64_t i = 0; i < n; ++i) y[i] += a * x[i];
}

}  // namespace

// The GPU rounds once, in a fused multiply-add; this rounds twice.
extern const Reference kReference{.buffer = "y",
                                  .tolerance = 1e-15,
                                  .expect = expect,
                                  .onCpu = onCpu};

}  // namespace warpdial::kernels::daxpy
