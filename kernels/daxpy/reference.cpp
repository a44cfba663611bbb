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

}  // namespace

// The GPU rounds once, in a fused multiply-add; this rounds twice.
extern const Reference kReference{
    .buffer = "y", .tolerance = 1e-15, .expect = expect};

}  // namespace warpdial::kernels::daxpy
