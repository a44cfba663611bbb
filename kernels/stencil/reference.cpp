#include "engine/experiment/reference.h"

namespace warpdial::kernels::stencil {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t radius = stretch.define("RADIUS");
  const bool constant = stretch.define("CONSTANT_WEIGHTS") != 0;
  const auto weights =
      stretch.input<float>(constant ? "constantWeights" : "weights")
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

}  // namespace

// Up to 33 roundings of positive terms.
extern const Reference kReference{
    .buffer = "out", .tolerance = 4e-6, .expect = expect};

}  // namespace warpdial::kernels::stencil
