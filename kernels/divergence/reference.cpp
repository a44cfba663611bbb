#include "engine/experiment/reference.h"

namespace warpdial::kernels::divergence {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t paths = stretch.knob("paths");
  const uint64_t lanes = stretch.integer("lanes");
  const uint64_t work = stretch.integer("work");
  stretch.forEach<uint32_t>([&](uint64_t item) {
    const uint64_t lane = item % kWarpSize;
    uint32_t path = 0;
    if (lane < lanes)
      path = static_cast<uint32_t>(1 + lane % (paths - 1));
    auto x = static_cast<uint32_t>(item + 1);
    for (uint64_t step = 0; step < work; ++step)
      x = (x ^ x >> (7 + path)) * (0x2545F491U + 2 * path);
    return x;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .sampleElements = 128};

}  // namespace warpdial::kernels::divergence
