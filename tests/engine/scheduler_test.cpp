// Blocks that wait for each other, and blocks that are suspended, copied and resumed.
#include <numeric>

#include "engine/estimate/estimate.h"
#include "engine/trace/tracer.h"
#include "tests/support/recorded_run.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Scheduler, FollowsABarrierOverSeveralBlocks) {
  constexpr int kThreads = 5 * 64;
  std::vector<int> expected(kThreads);
  std::iota(expected.begin(), expected.end(), 0);
  for (int round = 0; round < 3; ++round) {
    const std::vector<int> old = expected;
    for (int i = 0; i < kThreads; ++i) expected[i] = old[(i + 64) % kThreads] + old[i ^ 63] - old[i];
  }
  const Plan plan = planWaiting("rotate", 5);
  EXPECT_EQ(tracedOutput<int>(plan), expected);
  EXPECT_THAT(traceAll(plan).findings, IsEmpty());
}

TEST(Scheduler, ABlockMayWaitForALaterOnesFlag) {
  EXPECT_EQ(tracedOutput<int>(planWaiting("awaitLast", 300))[5], 47);
  const auto sums = tracedOutput<int>(planWaiting("chainBackward", 200));
  EXPECT_EQ(sums.front(), 200 * 201 / 2 - 1);
  EXPECT_EQ(sums.back(), 0);
  EXPECT_THAT(tracedOutput<int>(planWaiting("meetByHand", 9)), Each(9));
}

TEST(Scheduler, ASampleBringsInTheBlocksThatItWaitsFor) {
  const TraceReport report = traceAndAnalyse(planWaiting("rotate", 40).job(), {});
  EXPECT_FALSE(report.truncated);
  EXPECT_EQ(report.tracedBlocks, 40U);
  EXPECT_EQ(totalOf(report, Space::Shared, Operation::Store).requests, 40U * 2 * 3);
}

TEST(Scheduler, ALoopThatOnlyLooksLikeAWaitEnds) {
  EXPECT_THAT(tracedOutput<int>(planWaiting("giveUp", 3)), Each(3000));
}

TEST(Scheduler, AWaitThatNobodyEndsIsCutShortAtTheCostOfOneBlock) {
  const Plan plan = planSource("__global__ void k(volatile int* flag) { while (*flag == 0) {} }",
                               {.arguments = {"flag=i32[1]:zeros"}, .grid = {100}});
  const TraceReport report = traceAndAnalyse(plan.job(), {.allBlocks = true, .blockBudget = 1'000'000});
  EXPECT_TRUE(report.truncated);
  EXPECT_LT(report.work, 1'200'000U);
}

TEST(Scheduler, EachSuspendedBlockKeepsItsOwnRaces) {
  const Plan plan = planSource(R"(__global__ void k(volatile int* flag, int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x + 1;
  if (blockIdx.x != 1) __syncthreads();
  if (blockIdx.x == 2) *flag = 1;
  while (*flag == 0) {}
  out[blockIdx.x * 64 + threadIdx.x] = s[63 - threadIdx.x];
})",
                               {.arguments = {"flag=i32[1]:zeros", "out=i32[192]"}, .block = {64}, .grid = {3}});
  const TraceReport report = traceAll(plan);
  ASSERT_THAT(report.findings, SizeIs(1));
  EXPECT_EQ(report.findings[0].kind, FindingKind::Race);
  EXPECT_EQ(report.findings[0].block, 1U);
}

TEST(Scheduler, AGridBarrierNeedsAllItsBlocksOnTheGpuAndGetsNoEstimate) {
  EXPECT_THAT(errorOf([] { planWaiting("rotate", 5000); }), HasSubstr("all 5,000 blocks on the GPU at once"));
  EXPECT_THAT(errorOf([] { estimateOf(planWaiting("rotate", 4)); }), HasSubstr("barrier over the grid"));
}

class QuietObserver : public TraceObserver {
 public:
  void beginBlock(uint64_t /*block*/) override {}
  void onRequest(const Site& /*site*/, const Request& /*request*/) override {}
  void onFault(const Fault& fault) override { ADD_FAILURE() << "a fault on line " << fault.site.line; }
};

TEST(Scheduler, ACopyOfABlockRunsOnToTheSameEnd) {
  const Plan plan = planSource(R"(__global__ void k(unsigned* out, int rounds) {
  __shared__ unsigned s[96];
  unsigned own[8] = {};
  s[threadIdx.x] = blockIdx.x * 1000 + threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    const unsigned other = s[(threadIdx.x * 7 + round) % 96];
    for (unsigned i = 0; i < other % 3; ++i) own[(other + i) % 8] += other;
    __syncthreads();
    s[threadIdx.x] += own[round % 8] + 1;
  }
  out[blockIdx.x * 96 + threadIdx.x] = s[threadIdx.x];
})",
                               {.arguments = {"out=u32[192]:zeros", "rounds=50"}, .block = {96}, .grid = {2}});
  const auto expected = tracedOutput<unsigned>(plan);
  trace::DeviceMemory memory(plan.job());
  QuietObserver observer;
  Tracer tracer(memory, plan.job(), 0, observer);
  const auto run = [&](trace::Block& block, uint64_t budget) {
    return tracer.run(block, budget, Tracer::OnWait::Return).status;
  };

  trace::Block block = tracer.makeBlock();
  tracer.start(block, 0);
  ASSERT_EQ(run(block, 3000), trace::BlockStatus::OutOfBudget);
  trace::Block copy = block;
  tracer.suspend();
  // The original is overwritten, so block 0's output can only come from the copy.
  tracer.start(block, 1);
  ASSERT_EQ(run(block, UINT64_MAX), trace::BlockStatus::Finished);
  tracer.resume(copy);
  ASSERT_EQ(run(copy, UINT64_MAX), trace::BlockStatus::Finished);

  std::vector<unsigned> out(192);
  memory.global(0).read(0, std::as_writable_bytes(std::span(out)));
  EXPECT_EQ(out, expected);
}

}  // namespace

}  // namespace warpdial::testing
