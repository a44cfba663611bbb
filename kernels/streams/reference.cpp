#include "engine/experiment/reference.h"

namespace warpdial::kernels::streams {
namespace {

void expect(const Expectation& stretch) {
  const bool copies = stretch.knob("copies") != 0;
  const auto in = stretch.input<uint32_t>(copies ? "hostIn" : "in");
  stretch.forEach<uint32_t>([&](uint64_t index) {
    uint32_t x = in[index];
    for (int step = 0; step < 256; ++step)
      x = (x ^ x >> 7) * 0x2545F491U;
    return x;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .sampleElements = 128};

}  // namespace warpdial::kernels::streams
