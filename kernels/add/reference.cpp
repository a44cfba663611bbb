#include "engine/experiment/reference.h"

namespace warpdial::kernels::add {
namespace {

void expect(const Expectation& stretch) {
  const auto c = stretch.output<float>();
  const auto a =
      stretch.input<float>("a").read(stretch.first(), c.size());
  const auto b =
      stretch.input<float>("b").read(stretch.first(), c.size());
  for (size_t k = 0; k < c.size(); ++k) c[k] = a[k] + b[k];
}

void onCpu(const CpuJob& job) {
  const uint64_t n = job.integer("n");
  const auto* a = job.buffer<float>("a");
  const auto* b = job.buffer<float>("b");
  auto* c = job.buffer<float>("c");
#pragma omp parallel for simd
  for (uint64_t i = 0; i < n; ++i) c[i] = a[i] + b[i];
}

}  // namespace

extern const Reference kReference{
    .buffer = "c", .expect = expect, .onCpu = onCpu};

}  // namespace warpdial::kernels::add
