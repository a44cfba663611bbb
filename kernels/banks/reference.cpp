#include "engine/experiment/reference.h"

namespace warpdial::kernels::banks {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t words = stretch.knob("width") / 4;
  const uint64_t columns = 32 / words;
  std::array<uint32_t, kWarpSize> sums{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const uint64_t index =
        lane / stretch.integer("broadcast") * stretch.integer("stride");
    const uint64_t row = index / columns;
    const uint64_t column =
        (index ^ (row * stretch.integer("swizzle"))) % columns;
    const uint64_t first =
        (row * (columns + stretch.integer("padding")) + column) * words;
    for (uint64_t load = 0; load < 512 * words; ++load) {
      const uint64_t word =
          first + load % words +
          32 * (load / words / 32 + load / words % 32);
      sums[lane] += static_cast<uint32_t>(word * word);
    }
  }
  stretch.forEach<uint32_t>(
      [&](uint64_t item) { return sums[item % kWarpSize]; });
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::banks
