#include <mutex>
#include <numeric>

#include "engine/experiment/reference.h"

namespace warpdial::kernels::scan {
namespace {

constexpr uint64_t kPiece = 1 << 14;

// The sums wrap, as they do on the GPU.
uint32_t sumOf(const std::vector<uint32_t>& values) {
  return std::accumulate(values.begin(), values.end(), 0U);
}

// The sum of the first `pieces` pieces. An element of the input
// depends only on its index, so these hold for every length.
uint32_t sumOfPieces(const Input<uint32_t>& in, uint64_t pieces) {
  static std::mutex mutex;
  static std::vector<uint32_t> sums{0};
  const std::scoped_lock lock(mutex);
  const uint64_t known = sums.size() - 1;
  if (pieces <= known) return sums[pieces];
  sums.resize(pieces + 1);
#pragma omp parallel for
  for (uint64_t piece = known; piece < pieces; ++piece)
    sums[piece + 1] = sumOf(in.read(piece * kPiece, kPiece));
  for (uint64_t piece = known; piece < pieces; ++piece)
    sums[piece + 1] += sums[piece];
  return sums[pieces];
}

void expect(const Expectation& stretch) {
  const auto in = stretch.input<uint32_t>("in");
  const uint64_t pieces = stretch.first() / kPiece;
  const uint32_t before =
      sumOfPieces(in, pieces) +
      sumOf(in.read(pieces * kPiece, stretch.first() % kPiece));
  const auto out = stretch.output<uint32_t>();
  in.read(stretch.first(), out);
  std::inclusive_scan(out.begin(), out.end(), out.begin(), std::plus(), before);
}

}  // namespace

extern const Reference kReference{.buffer = "out", .expect = expect};

}  // namespace warpdial::kernels::scan
