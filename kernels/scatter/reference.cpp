#include "engine/experiment/reference.h"

namespace warpdial::kernels::scatter {
namespace {

constexpr uint64_t kRandom = 0;  // Among the order's choices.

uint32_t shuffled(uint32_t run, uint32_t mask) {
  run = run * 0x9E3779B1U & mask;
  return (run ^ run >> 13) * 0x85EBCA6BU & mask;
}

void expect(const Expectation& stretch) {
  const auto in = stretch.input<uint32_t>("in");
  const uint64_t words = stretch.knob("run") / 4;
  const uint64_t wordsPerLoad = std::min<uint64_t>(words, 2);
  const bool shuffles = stretch.knob("order") == kRandom;
  const uint64_t items = stretch.integer("items");
  const auto mask = static_cast<uint32_t>(stretch.integer("runs") - 1);
  stretch.forEach<uint32_t>([&](uint64_t item) {
    uint32_t sum = 0;
    for (uint64_t load = item; load < 16 * items; load += items) {
      const uint64_t word = load * wordsPerLoad;
      auto run = static_cast<uint32_t>(word / words);
      if (shuffles) run = shuffled(run, mask);
      const uint64_t at = run * words + word % words;
      for (uint64_t part = 0; part < wordsPerLoad; ++part)
        sum += in[at + part];
    }
    return sum;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .expect = expect, .sampleElements = 128};

}  // namespace warpdial::kernels::scatter
