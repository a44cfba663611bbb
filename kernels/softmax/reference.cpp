#include <cmath>

#include "engine/experiment/reference.h"

namespace warpdial::kernels::softmax {
namespace {

// The inputs lie within 1 of 0, so in double precision no exponential
// can overflow, and the row's largest value need not be taken off.
void expect(const Expectation& stretch) {
  const uint64_t columns = stretch.integer("columns");
  const auto in = stretch.input<float>("in");
  std::vector<float> row;
  double sum = 0;
  stretch.forEach<float>([&](uint64_t index) {
    if (row.empty() || index % columns == 0) {
      row = in.read(index - index % columns, columns);
      sum = 0;
      for (const double x : row) sum += std::exp(x);
    }
    return std::exp(double{row[index % columns]}) / sum;
  });
}

}  // namespace

extern const Reference kReference{
    .buffer = "out", .tolerance = 1e-4, .expect = expect};

}  // namespace warpdial::kernels::softmax
