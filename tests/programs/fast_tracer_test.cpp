// What makes the tracer fast must change no result: several cores, slots that are used again, and only computing.
#include <fmt/core.h>

#include <cmath>

#include "engine/trace/device_memory.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// Every buffer, count and finding of a whole grid.
Strings outcomeOf(const Plan& plan, unsigned threads, bool onlyComputes = false) {
  const TraceReport report = traceAndAnalyse(
      plan.job(), {.allBlocks = true, .keepBuffers = true, .threads = threads, .onlyComputes = onlyComputes});
  std::string bytes;
  for (size_t i = 0; i < plan.experiment.buffers.size(); ++i) {
    std::string buffer(plan.experiment.buffers[i].bytes(), 0);
    report.memory->global(i).read(0, std::as_writable_bytes(std::span(buffer)));
    bytes += buffer;
  }
  Strings outcome{std::to_string(std::hash<std::string>()(bytes)), report.printed};
  for (const Finding& finding : report.findings) outcome.push_back(finding.message);
  for (const AccessSummary& access : report.accesses)
    outcome.push_back(fmt::format("{} {} {}", access.describe(), access.requests, access.total.actual));
  for (const auto& [instruction, count] : report.issued) outcome.push_back(std::to_string(count));
  return outcome;
}

Plan planOfLargeGrid(const std::string& body) {
  return planSource(fmt::format(R"(__global__ void k(const float* in, float* out, int* counts) {{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    {}
  }})",
                                body),
                    {.arguments = {"in=f32[262144]", "out=f32[262144]:zeros", "counts=i32[64]:zeros"},
                     .block = {128},
                     .grid = {2048}});
}

TEST(SeveralCores, GiveWhatOneDoes) {
  for (const char* body : {
           "atomicAdd(&out[i % 3], in[i]); atomicAdd(&counts[int(in[i] * 63)], 1);",
           "out[64 + i / 2 * 2 % 9999] = 0; atomicAdd(&out[0], in[i]);",
           "atomicExch(&counts[i % 64], i); atomicMax(&counts[0], i % 1000);",
           R"(if (i % 9973 == 0) printf("%d\n", i); out[i] = in[i];)",
           "out[i] = in[i] + out[(i + 262143) % 262144] + out[(i + 4096) % 262144];",
           "out[i] = in[i + 200] + float(clock());",
       }) {
    const Plan plan = planOfLargeGrid(body);
    EXPECT_EQ(outcomeOf(plan, 3), outcomeOf(plan, 1)) << body;
  }
}

TEST(SeveralCores, AddFloatsInTheOrderOfTheirThreads) {
  const Plan plan = planOfLargeGrid("atomicAdd(out, in[i]);");
  const TraceReport report =
      traceAndAnalyse(plan.job(), {.allBlocks = true, .keepBuffers = true, .threads = 4, .onlyComputes = true});
  std::vector<float> in(262144);
  report.memory->global(0).read(0, std::as_writable_bytes(std::span(in)));
  float expected = 0;
  for (const float value : in) expected += value;
  float total = 0;
  report.memory->global(1).read(0, std::as_writable_bytes(std::span(&total, 1)));
  EXPECT_EQ(total, expected);
}

TEST(OnlyComputing, KeepsOutputsFaultsAndPrintsAndDropsTheRest) {
  const Plan plan = planSource(R"(__global__ void k(const float* in, float* out) {
    __shared__ float last;
    last = threadIdx.x;
    out[32 * threadIdx.x] = in[threadIdx.x + 1] + ((volatile float&)last);
    if (threadIdx.x == 5) printf("five");
    if (threadIdx.x == 6) __trap();
  })",
                               {.arguments = {"in=f32[64]", "out=f32[2048]"}, .block = {64}});
  const auto kindsOf = [](const TraceReport& report) {
    std::set<FindingKind> kinds;
    for (const Finding& finding : report.findings) kinds.insert(finding.kind);
    return kinds;
  };
  EXPECT_THAT(kindsOf(traceAll(plan)), Contains(FindingKind::Race));
  const TraceReport report = traceAndAnalyse(plan.job(), {.allBlocks = true, .onlyComputes = true});
  EXPECT_EQ(kindsOf(report), (std::set{FindingKind::OutOfBounds, FindingKind::Trap}));
  EXPECT_EQ(report.fatalFault, FatalFault::Trap);
  EXPECT_EQ(report.printed, "five");
  EXPECT_THAT(report.accesses, IsEmpty());
  EXPECT_THAT(report.steps[0], IsEmpty());
  EXPECT_EQ(outcomeOf(plan, 1, /*onlyComputes=*/true).front(), outcomeOf(plan, 1).front());
}

// The same text is compiled for the tracer and for this test.
#define WARPDIAL_TANGLED_LOOPS                       \
  unsigned kept = t * 7, sum = 1, stale = 3;         \
  for (unsigned i = 0; i < t % 5 + n; ++i) {         \
    if ((sum + i) % 3 == 0) stale = sum * sum + i;   \
    const unsigned early = stale ^ (kept >> 1);      \
    if (early % 11 == 0) break;                      \
    for (unsigned k = 0; k < (early + t) % 4; ++k) { \
      if (k == t % 3) continue;                      \
      sum += early / (k + 1) + kept % (i + 2);       \
    }                                                \
    if (sum % 2 == 1) kept += stale;                 \
  }                                                  \
  out[t] = sum + kept * stale;
#define WARPDIAL_TEXT_OF(...) #__VA_ARGS__
#define WARPDIAL_EXPANDED_TEXT_OF(...) WARPDIAL_TEXT_OF(__VA_ARGS__)

TEST(SlotReuse, LanesThatLeaveLoopsAtDifferentTimesKeepTheirValues) {
  const auto traced =
      tracedOutput<unsigned>(planSource("__global__ void k(unsigned* out, unsigned n) { const unsigned t = blockIdx.x "
                                        "* 45 + threadIdx.x;" WARPDIAL_EXPANDED_TEXT_OF(WARPDIAL_TANGLED_LOOPS) "}",
                                        {.arguments = {"out=u32[180]", "n=9"}, .block = {45}, .grid = {4}}));
  std::vector<unsigned> out(180);
  for (unsigned t = 0, n = 9; t < out.size(); ++t) {
    WARPDIAL_TANGLED_LOOPS  // NOLINT(readability-isolate-declaration)
  }
  EXPECT_EQ(traced, out);
}

TEST(PartOfAWarp, LoadsAndStoresOnlyItsOwnLanes) {
  const auto out = tracedOutput<int>(planSource(R"(__global__ void k(const int* in, int* out) {
    const int i = blockIdx.x * 32 + threadIdx.x;
    int value = -5;
    if ((0xF0F30FFEu >> threadIdx.x) & 1) value = in[i - 1];
    if (i % 7 != 3 && i < 250) out[i] = value;
  })",
                                                {.arguments = {"in=i32[255]:iota", "out=i32[250]:ones"}, .grid = {8}}));
  for (int i = 0; i < 250; ++i) {
    int expected = hasLane(0xF0F30FFE, i % 32) ? i - 1 : -5;
    if (i % 7 == 3) expected = 1;
    EXPECT_EQ(out[i], expected) << i;
  }
}

TEST(QuickFloats, AreWithinALastPlaceOfTheLibrary) {
  const auto out = tracedOutput<float>(planSource(R"(__global__ void k(float* out) {
    const float x = (int(blockIdx.x * 32 + threadIdx.x) - 1024) * 0.1171875f;
    out += 4 * (blockIdx.x * 32 + threadIdx.x);
    asm("ex2.approx.f32 %0, %1;" : "=f"(out[0]) : "f"(x));
    asm("lg2.approx.f32 %0, %1;" : "=f"(out[1]) : "f"(x * x));
    asm("sin.approx.f32 %0, %1;" : "=f"(out[2]) : "f"(x));
    asm("cos.approx.f32 %0, %1;" : "=f"(out[3]) : "f"(x));
  })",
                                                  {.arguments = {"out=f32[8192]"}, .grid = {64}}));
  for (size_t i = 0; i < 2048; ++i) {
    const float x = static_cast<float>(static_cast<int>(i) - 1024) * 0.1171875F;
    const std::array expected{std::exp2(x), std::log2(x * x), std::sin(x), std::cos(x)};
    for (size_t k = 0; k < expected.size(); ++k)
      EXPECT_TRUE(out[4 * i + k] == std::nextafter(expected[k], out[4 * i + k]) || out[4 * i + k] == expected[k]) << x;
  }
}

}  // namespace
}  // namespace warpdial::testing
