#include "engine/experiment/reference.h"

namespace warpdial::kernels::copy {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t width = stretch.define("WIDTH");
  const uint64_t start = stretch.integer("offset") * width;
  const uint64_t step = stretch.integer("stride") * width;
  const uint64_t end = start + stretch.integer("count") * step;
  const auto out = stretch.output<uint8_t>();
  const auto in =
      stretch.input<uint8_t>("in").read(stretch.first(), out.size());
  for (size_t k = 0; k < out.size(); ++k) {
    const uint64_t byte = stretch.first() + k;
    if (byte >= start && byte < end && (byte - start) % step < width) {
      out[k] = in[k];
    }
  }
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::copy
