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

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::transpose
