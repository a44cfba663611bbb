#include "engine/experiment/reference.h"

namespace warpdial::kernels::histogram {
namespace {

void expect(const Expectation& stretch) {
  const uint64_t bins = stretch.integer("bins");
  const uint64_t skew = stretch.integer("skew");
  const auto counts = stretch.tally(
      "in", bins, skew,
      [&](std::span<const uint32_t> values, std::span<uint32_t> into) {
        for (const uint32_t value : values) {
          const uint32_t mixed = value * 0x9E3779B1U;
          const bool isSkewed = mixed % 65536 * 100 / 65536 < skew;
          ++into[isSkewed ? 0 : mixed >> 20 & (bins - 1)];
        }
      });
  stretch.forEach<uint32_t>([&](uint64_t bin) { return counts[bin]; });
}

}  // namespace

extern const Reference kReference{.buffer = "counts", .expect = expect};

}  // namespace warpdial::kernels::histogram
