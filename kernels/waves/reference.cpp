#include "engine/experiment/reference.h"

namespace warpdial::kernels::waves {
namespace {

void expect(const Expectation& stretch) {
  const auto out = stretch.output<uint32_t>();
  stretch.forEach<uint32_t>([](uint64_t item) { return item + 1; });
  for (uint64_t step = stretch.integer("n"); step > 0; --step) {
    for (uint32_t& x : out) x = (x ^ x >> 7) * 0x2545F491U;
  }
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .sampleElements = 32};

}  // namespace warpdial::kernels::waves
