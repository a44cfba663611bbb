#include <thread>

#include "engine/platform/system.h"
#include "tests/support/snippets.h"

namespace warpdial::testing {
namespace {

TEST(Tracer, ComputesEachInstruction) {
  const auto results = tracedOutput<uint64_t>(planSnippets(false));
  for (size_t i = 0; i < snippets().size(); ++i) EXPECT_EQ(results[i], snippets()[i].expected) << snippets()[i].ptx;
}

TEST(Tracer, RunsWholePrograms) {
  for (const Program96& program : programs()) {
    SCOPED_TRACE(program.name);
    std::vector<unsigned> expected(96);
    for (unsigned t = 0; t < expected.size(); ++t) expected[t] = program.expected(t);
    EXPECT_EQ(tracedOutput<unsigned>(planProgram(program)), expected);
  }
}

std::map<int, uint64_t> requestsByLine(const std::string& source) {
  std::map<int, uint64_t> requests;
  for (const AccessSummary& access : traceAll(planSource(source, {.arguments = {"a=i32[4096]"}})).accesses)
    requests[access.site.line] += access.requests;
  return requests;
}

TEST(Tracer, LanesMeetAgainAfterBranchesAndLoops) {
  EXPECT_EQ(requestsByLine(R"(__global__ void k(volatile int* a) {
    const int t = threadIdx.x;
    for (int round = 0; round < 3; ++round) {
      if (__builtin_expect((t + round) % 4 == 0, 0)) {
        a[t] = 1;
      } else {
        #pragma unroll 1
        for (int i = 0; i < t % 3; ++i) a[100 + 32 * i + t] = 2;
      }
      a[1000 + t] = round;
    }
  })"),
            (std::map<int, uint64_t>{{5, 3}, {8, 6}, {10, 3}}));
}

TEST(Tracer, AWaitOfSecondsOnTheClockEnds) {
  EXPECT_EQ(requestsByLine("__global__ void k(int* a) {\n  for (auto start = clock64(); clock64() - start < "
                           "5'000'000'000;) {}\n  *a = 1;\n}"),
            (std::map<int, uint64_t>{{3, 1}}));
}

TEST(Tracer, FollowsABarrierOverAGridOfOneBlock) {
  const Plan plan = planFile(requestOf(R"(#include <cooperative_groups.h>
__global__ void k(int* out) {
  __shared__ int s[64];
  for (int round = 1; round < 4; ++round) {
    s[threadIdx.x] = round * threadIdx.x + blockIdx.x;
    cooperative_groups::this_grid().sync();
    out[threadIdx.x] += s[63 - threadIdx.x];
    cooperative_groups::this_grid().sync();
  }
})",
                                       "k", {"block=64", "out=i32[64]:zeros"}));
  EXPECT_EQ(tracedOutput<int>(plan)[1], 6 * 62);
  EXPECT_FALSE(traceAll(plan).hasError());
}

TEST(Tracer, InlinedCodeKeepsTheUsersLine) {
  EXPECT_EQ(requestsByLine(R"(__device__ int get(const int* a) {
    return a[threadIdx.x];
  }
  __global__ void k(int* a) {
    const int x = __ldg(a + 64);
    atomicAdd(a + 99, get(a) + x);
  })"),
            (std::map<int, uint64_t>{{2, 1}, {5, 1}, {6, 1}}));
}

TEST(Tracer, ALoadMovedOutOfALoopKeepsItsLine) {
  EXPECT_EQ(requestsByLine(R"(__constant__ int table[2];
  __global__ void k(volatile int* a) {
    const int rounds = gridDim.x + 2;
    #pragma unroll 1
    for (int i = 0; i < rounds; ++i) {
      const int weight = table[1];
      a[i] = weight * threadIdx.x + i;
    }
  })"),
            (std::map<int, uint64_t>{{6, 1}, {7, 3}}));
}

TEST(Tracer, NamesAnUnknownInstructionOnlyWhereItIsReached) {
  const std::string source = "__global__ void k(int reach) {\n  if (reach)\n    asm volatile(\"pmevent 1;\");\n}";
  EXPECT_THAT(errorOf([&] { traceAll(planSource(source, {{"reach=1"}})); }),
              AllOf(HasSubstr("'pmevent'"), HasSubstr("test.cu:3")));
  EXPECT_EQ(errorOf([&] { traceAll(planSource(source, {{"reach=0"}})); }), "no error");
}

TEST(Tracer, AnUnknownModifierIsNotIgnored) {
  const Plan plan =
      planSource(R"(__global__ void k(int* p) { asm("vadd.s32.s32.s32.min %0, %1, %1, %1;" : "=r"(*p) : "r"(p[1])); })",
                 {.arguments = {"p=i32[2]"}});
  EXPECT_THAT(errorOf([&] { traceAll(plan); }), HasSubstr("vadd.s32.s32.s32.min"));
}

TEST(Tracer, CutsAnEndlessLoopShort) {
  const Plan plan = planSource("__global__ void k(volatile int* a) { while (true) *a = 1; }",
                               {.arguments = {"a=i32[1]"}, .block = {64}, .grid = {100000}});
  const TraceReport report = traceAndAnalyse(plan.job(), {.allBlocks = true, .shownBlock = 0, .blockBudget = 10'000});
  EXPECT_TRUE(report.truncated);
  EXPECT_LE(report.tracedBlocks, std::thread::hardware_concurrency());
  EXPECT_FALSE(report.hasError());
}

TEST(Tracer, AWarpMayWaitForALaterOne) {
  const Plan plan = planSource(
      "__global__ void k(volatile int* out) { if (threadIdx.x == 32) out[0] = 7; if (threadIdx.x == 0) { while "
      "(!out[0]); out[1] = out[0]; } }",
      {.arguments = {"out=i32[2]:zeros"}, .block = {64}});
  EXPECT_THAT(tracedOutput<int>(plan), ElementsAre(7, 7));
}

TEST(Tracer, ReportsFaultsAndGoesOn) {
  const TraceReport report = traceAll(planSource(R"(__global__ void k(int* a, int shift) {
    __shared__ int s[32];
    s[threadIdx.x + 1] = a[int(threadIdx.x) - 1];
    __syncthreads();
    *(int*)((char*)a + shift) = s[threadIdx.x];
    assert(threadIdx.x != 5);
  })",
                                                 {.arguments = {"a=i32[32]", "shift=2"}}));
  Strings found;
  for (const Finding& finding : report.findings) found.push_back(std::to_string(finding.line) + ' ' + finding.message);
  EXPECT_THAT(
      found,
      ::testing::IsSupersetOf(
          {HasSubstr("3 Thread 0 of block 0 makes a 4-byte global load at byte -4 of a"),
           HasSubstr("3 Thread 31 of block 0 makes a 4-byte shared store at byte 128 of s"),
           HasSubstr("5 Thread 0 of block 0 makes a 4-byte global store at byte 2 of a, which is not a multiple of 4"),
           HasSubstr("6 Thread 5")}));
  EXPECT_TRUE(report.hasError());
}

TEST(Tracer, ABarrierThatCannotFillIsAnError) {
  const TraceReport report =
      traceAll(planSource(R"(__global__ void k() { asm volatile("bar.sync 1, 128;"); })", {.block = {64}}));
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].kind, FindingKind::DivergentBarrier);
}

TEST(Tracer, MemoryStaysBoundedWhateverTheData) {
  const Plan plan = planSource(
      "__global__ void k(char* a, size_t n) { for (size_t i = threadIdx.x; i < n; i += 32) a[i * 4096] = 1; }",
      {.arguments = {"a=u8[4096*n]", "n=16000000"}});
  const uint64_t before = peakResidentBytes();
  EXPECT_TRUE(traceAll(plan).truncated);
  EXPECT_LT(peakResidentBytes() - before, 300U << 20);
}

}  // namespace
}  // namespace warpdial::testing
