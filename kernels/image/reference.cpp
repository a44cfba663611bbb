#include "engine/experiment/reference.h"

namespace warpdial::kernels::image {
namespace {

void expect(const Expectation& stretch) {
  const auto out = stretch.output<float>();
  stretch.input<float>("in").read(stretch.first(), out);
  for (float& pixel : out) pixel *= 2;
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::image
