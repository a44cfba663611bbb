#include "engine/experiment/reference.h"

#include <mutex>
#include <numeric>

#include "engine/base/small_float.h"

namespace warpdial::kernels::hgemm {
namespace {

using Floats = std::vector<float>;
using Halves = Input<uint16_t>;

Floats floatsOf(const Halves& halves, uint64_t first, uint64_t count) {
  static const Floats kValues = [] {
    Floats values(1 << 16);
    for (size_t bits = 0; bits < values.size(); ++bits)
      values[bits] = static_cast<float>(kHalf.decode(bits));
    return values;
  }();
  Floats floats(count);
  std::ranges::transform(halves.read(first, count), floats.begin(),
                         [](uint16_t bits) { return kValues[bits]; });
  return floats;
}

/// Every long stretch needs all of B, so those that are checked at the
/// same time share one copy.
std::shared_ptr<const Floats> rowsOfB(const Halves& b, uint64_t n) {
  static std::mutex mutex;
  static std::weak_ptr<const Floats> last;
  static Floats lastStart;
  const std::scoped_lock lock(mutex);
  Floats start = floatsOf(b, 0, n);
  if (auto known = last.lock(); known && start == lastStart) return known;
  auto rows = std::make_shared<Floats>(n * n);
  constexpr uint64_t kColumns = 16;
#pragma omp parallel for
  for (uint64_t left = 0; left < n; left += kColumns) {
    const Floats columns = floatsOf(b, left * n, kColumns * n);
    for (uint64_t k = 0; k < n; ++k) {
      for (uint64_t x = 0; x < kColumns; ++x)
        (*rows)[k * n + left + x] = columns[x * n + k];
    }
  }
  last = rows;
  lastStart = std::move(start);
  return rows;
}

Floats wholeRows(const Floats& a, const Floats& b, uint64_t n) {
  constexpr uint64_t kWidth = 256;
  Floats sums(a.size());
  for (uint64_t left = 0; left < n; left += kWidth) {
    for (uint64_t k = 0; k < n; ++k) {
      for (uint64_t row = 0; row < a.size(); row += n)
        addScaled(&sums[row + left], &b[k * n + left], a[row + k], kWidth);
    }
  }
  return sums;
}

void expect(const Expectation& stretch) {
  const uint64_t n = stretch.integer("n");
  const uint64_t count = stretch.output<uint16_t>().size();
  const uint64_t top = stretch.first() / n;
  const uint64_t rows = (stretch.first() + count - 1) / n + 1 - top;
  const Floats a = floatsOf(stretch.input<uint16_t>("a"), top * n, rows * n);
  const Halves b = stretch.input<uint16_t>("b");
  if (count < n) {
    stretch.forEach<uint16_t>([&](uint64_t index) {
      const Floats column = floatsOf(b, index % n * n, n);
      const float* row = &a[(index / n - top) * n];
      return kHalf.encode(
          std::inner_product(column.begin(), column.end(), row, 0.0));
    });
    return;
  }
  const Floats sums = wholeRows(a, *rowsOfB(b, n), n);
  stretch.forEach<uint16_t>(
      [&](uint64_t index) { return kHalf.encode(sums[index - top * n]); });
}

}  // namespace

// A half is rounded to one part in 2,048, and a tensor core truncates
// as it sums. One term left out is about 0.6.
extern const Reference kReference{.buffer = "c",
                                  .tolerance = 2e-3,
                                  .expect = expect,
                                  .absoluteTolerance = 0.02,
                                  .sampleElements = 4};

}  // namespace warpdial::kernels::hgemm
