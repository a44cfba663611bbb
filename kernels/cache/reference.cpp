#include "engine/experiment/reference.h"

namespace warpdial::kernels::cache {
namespace {

void expect(const Expectation& stretch) {
  const auto in = stretch.input<std::array<uint32_t, 4>>("in");
  const uint64_t rows = stretch.integer("rows");
  stretch.forEach<uint32_t>([&](uint64_t item) {
    uint32_t random =
        static_cast<uint32_t>(item / kWarpSize) * 0x9E3779B1U;
    random = (random ^ random >> 15) * 0x85EBCA6BU;
    uint32_t sum = 0;
    for (int load = 0; load < 32; ++load) {
      random = random * 1664525U + 1013904223U;
      for (const uint32_t word :
           in[(random * rows >> 32) * kWarpSize + item % kWarpSize])
        sum += word;
    }
    return sum;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .sampleElements = 64};

}  // namespace warpdial::kernels::cache
