#include "engine/experiment/reference.h"

namespace warpdial::kernels::spill {
namespace {

void expect(const Expectation& stretch) {
  std::vector<uint32_t> own(stretch.knob("words"));
  const size_t mask = own.size() - 1;
  stretch.forEach<uint32_t>([&](uint64_t item) {
    for (size_t k = 0; k <= mask; ++k)
      own[k] = static_cast<uint32_t>(item + k);
    for (size_t step = 0; step < 512; ++step)
      own[step & mask] += own[step & mask] * own[(step + 1) & mask] + 1;
    uint32_t sum = 0;
    for (const uint32_t word : own) sum = 3 * sum + word;
    return sum;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .sampleElements = 64};

}  // namespace warpdial::kernels::spill
