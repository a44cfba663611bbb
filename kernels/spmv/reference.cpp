#include "engine/experiment/reference.h"

namespace warpdial::kernels::spmv {
namespace {

constexpr uint64_t kEll = 2;
constexpr uint64_t kLongRowEvery = 16;

// Where a row's entries are in the arrays of columns and values.
struct RowPlaces {
  uint64_t first = 0;
  uint64_t count = 0;
  uint64_t step = 1;
};

RowPlaces placesOfRow(const Expectation& stretch, uint64_t row) {
  if (stretch.knob("method") == kEll) {
    // The padding is left out, as it must add nothing.
    const bool isLong = row % kLongRowEvery == 0;
    return {.first = row,
            .count = stretch.integer(isLong ? "width" : "usual"),
            .step = stretch.integer("n")};
  }
  const auto ends = stretch.input<uint32_t>("starts").read(row, 2);
  return {.first = ends[0], .count = ends[1] - ends[0]};
}

void expect(const Expectation& stretch) {
  const auto columns = stretch.input<uint32_t>("columns");
  const auto values = stretch.input<float>("values");
  const auto x = stretch.input<float>("x");
  stretch.forEach<float>([&](uint64_t row) {
    const RowPlaces places = placesOfRow(stretch, row);
    double sum = 0;
    for (uint64_t k = 0; k < places.count; ++k) {
      const uint64_t i = places.first + k * places.step;
      sum += double{values[i]} * x[columns[i]];
    }
    return sum;
  });
}

}  // namespace

// A float sum of up to a thousand positive terms.
extern const Reference kReference{.buffer = "y",
                                  .tolerance = 2e-5,
                                  .expect = expect,
                                  .sampleElements = 32};

}  // namespace warpdial::kernels::spmv
