#include "engine/experiment/reference.h"

namespace warpdial::kernels::lookup {
namespace {

constexpr uint64_t kConstantMemory = 1;

void expect(const Expectation& stretch) {
  const char* name = "table";
  if (stretch.knob("memory") == kConstantMemory) name = "constantTable";
  const auto table = stretch.input<uint32_t>(name).read(0, 256);
  const uint64_t step = stretch.integer("step");
  const uint64_t distinct = stretch.integer("distinct");
  std::array<uint32_t, kWarpSize> sums{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    for (uint64_t k = 0; k < 256; ++k)
      sums[lane] += table[(lane % distinct + k * step) % table.size()];
  }
  stretch.forEach<uint32_t>(
      [&](uint64_t item) { return sums[item % kWarpSize]; });
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::lookup
