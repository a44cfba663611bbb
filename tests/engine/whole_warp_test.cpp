// The tracer's short cuts for a whole warp must give what lane after lane would.
#include <fmt/core.h>

#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(WholeWarp, ComparesAndMultipliesWordsAtTheirLimits) {
  const auto results = tracedOutput<uint64_t>(planSource(R"(__global__ void k(unsigned long long* out) {
    const unsigned edges[8]{0, 1, 2, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF};
    const unsigned x = edges[threadIdx.x % 8] * gridDim.x, y = edges[threadIdx.x / 8] * gridDim.y;
    out += 4 * threadIdx.x;
    out[0] = (x < y) | (int(x) < int(y)) << 1 | (x >= y) << 2 | (x == y) << 3 | (short(x) <= short(y)) << 4;
    out[1] = (long long)int(x) * int(y);
    out[2] = (unsigned long long)x * y;
    out[3] = x * y + x != y;
  })",
                                                         {.arguments = {"out=u64[256]"}, .block = {64}}));
  constexpr std::array<uint32_t, 8> kEdges{0, 1, 2, 0x7FFFFFFF, 0x80000000, 0x80000001, 0xFFFFFFFE, 0xFFFFFFFF};
  for (size_t t = 0; t < 64; ++t) {
    const uint32_t x = kEdges[t % 8];
    const uint32_t y = kEdges[t / 8];
    const auto p = static_cast<int32_t>(x);
    const auto q = static_cast<int32_t>(y);
    const std::array holds{x < y, p < q, x >= y, x == y, static_cast<int16_t>(x) <= static_cast<int16_t>(y)};
    for (size_t bit = 0; bit < holds.size(); ++bit) EXPECT_EQ((results[4 * t] >> bit & 1) != 0, holds[bit]) << t;
    EXPECT_EQ(results[4 * t + 1], static_cast<uint64_t>(int64_t{p} * q)) << t;
    EXPECT_EQ(results[4 * t + 2], uint64_t{x} * y) << t;
    EXPECT_EQ(results[4 * t + 3] != 0, x * y + x != y) << t;
  }
}

constexpr const char* kRows = R"(__global__ void k(const float* in, float* out, int pitch) {
  __shared__ float tile[64];
  const int t = threadIdx.y * blockDim.x + threadIdx.x, row = blockIdx.x * blockDim.y + threadIdx.y;
  tile[t] = in[row * pitch + threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 67 + t] = tile[t ^ 5];
})";

// The block that is shown takes the long way.
TEST(WholeWarp, AGridCountsWhatItsBlocksDoWhenEachIsShown) {
  for (const Dim3 block : {Dim3{64}, Dim3{32, 2}, Dim3{16, 4}, Dim3{8, 8}}) {
    const Plan plan = planSource(
        kRows, {.arguments = {"in=f32[8192]:iota", "out=f32[804]", "pitch=77"}, .block = block, .grid = {12}});
    const TraceReport whole = traceAll(plan);
    for (const Operation operation : {Operation::Load, Operation::Store}) {
      AccessSummary sum;
      for (uint64_t shown = 0; shown < 12; ++shown) {
        const AccessSummary one =
            totalOf(traceAndAnalyse(plan.job(), {.shownBlock = shown, .blocks = {shown}}), Space::Global, operation);
        sum.requests += one.requests;
        sum.total += one.total;
      }
      const AccessSummary all = totalOf(whole, Space::Global, operation);
      EXPECT_EQ(std::tuple(all.requests, all.total.actual, all.total.ideal),
                std::tuple(sum.requests, sum.total.actual, sum.total.ideal));
    }
    const auto out = tracedOutput<float>(plan);
    for (unsigned i = 0; i < 12 * 64; ++i) {
      const unsigned t = i % 64 ^ 5;
      const unsigned expected = (i / 64 * block.y + t / block.x) * 77 + t % block.x;
      ASSERT_EQ(out[i / 64 * 67 + i % 64], static_cast<float>(expected)) << i;
    }
  }
}

TEST(WholeWarp, OneLanePastTheEndIsCaughtInAPageThatWasJustUsed) {
  for (const Dim3 block : {Dim3{64}, Dim3{16, 4}}) {
    const unsigned needed = block.y == 1 ? 64 + 64 : 7 * 64 + 16;
    for (const unsigned length : {needed, needed - 1}) {
      const Plan plan = planSource(
          kRows,
          {.arguments = {fmt::format("in=f32[{}]", length), "out=f32[999]", "pitch=64"}, .block = block, .grid = {2}});
      EXPECT_EQ(traceAll(plan).hasError(), length < needed) << block.x;
    }
  }
}

// Reads after a barrier are examined only once a write follows them.
TEST(WholeWarp, AWriteRacesWithEachEarlierReadThatNothingOrders) {
  const auto findingsOf = [](const char* writes, const char* between, const char* neighbour, int reads) {
    const TraceReport trace =
        traceAll(planSource(fmt::format(R"(__global__ void k(int* out, int n) {{
      __shared__ volatile int tile[64];
      const int t = threadIdx.x;
      if ({}) tile[t] = t;
      __syncthreads();
      int sum = 0;
      for (int i = 0; i < n; ++i) sum += tile[t];
      sum += tile[t ^ {}];
      {};
      tile[t] = out[blockIdx.x * 64 + t] = sum + 100;
    }})",
                                        writes, neighbour, between),
                            {.arguments = {"out=i32[192]", fmt::format("n={}", reads)}, .block = {64}, .grid = {3}}));
    std::vector<FindingKind> kinds;
    kinds.reserve(trace.findings.size());
    for (const Finding& finding : trace.findings) kinds.push_back(finding.kind);
    return kinds;
  };
  for (const int reads : {0, 5000}) {
    EXPECT_THAT(findingsOf("true", "", "1", reads), ElementsAre(FindingKind::Race));
    EXPECT_THAT(findingsOf("true", "__syncwarp()", "1", reads), IsEmpty());
    EXPECT_THAT(findingsOf("true", "__syncwarp()", "32", reads), ElementsAre(FindingKind::Race));
    EXPECT_THAT(findingsOf("true", "__syncthreads()", "32", reads), IsEmpty());
  }
  EXPECT_THAT(findingsOf("blockIdx.x == 0 || t != 63", "__syncthreads()", "1", 0),
              ElementsAre(FindingKind::Uninitialized));
}

}  // namespace
}  // namespace warpdial::testing
