#include "engine/experiment/reference.h"

namespace warpdial::kernels::latency {
namespace {

void expect(const Expectation& stretch) {
  // All n steps together are again one multiplication and one addition.
  uint32_t factor = 1;
  uint32_t term = 0;
  for (uint64_t step = stretch.integer("n"); step > 0; --step) {
    factor *= 1664525U;
    term = term * 1664525U + 1;
  }
  const auto chains = static_cast<uint32_t>(stretch.knob("chains"));
  const auto mask = static_cast<uint32_t>(stretch.integer("mask"));
  stretch.forEach<uint32_t>([&](uint64_t item) {
    uint32_t sum = 0;
    for (uint32_t chain = 0; chain < chains; ++chain) {
      const uint32_t line =
          (static_cast<uint32_t>(item / kWarpSize) * chains + chain) *
              0x9E3779B1U >>
          7;
      sum += ((factor * line + term) * kWarpSize +
              static_cast<uint32_t>(item % kWarpSize)) &
             mask;
    }
    return sum;
  });
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::latency
