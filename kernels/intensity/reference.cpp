#include <cmath>

#include "engine/experiment/reference.h"

namespace warpdial::kernels::intensity {
namespace {

// Each step shrinks the distance to the fixed point by `factor`.
void expect(const Expectation& stretch) {
  const double fixed =
      stretch.scalar("term") / (1 - stretch.scalar("factor"));
  const double left =
      std::pow(stretch.scalar("factor"), stretch.knob("steps"));
  const auto in = stretch.input<float>("in");
  stretch.forEach<float>([&](uint64_t index) {
    return fixed + (in[index] - fixed) * left;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .tolerance = 1e-4, .expect = expect};

}  // namespace warpdial::kernels::intensity
