// Users' kernels against what an H100 counted, what compute-sanitizer said, and known values.
#include <numeric>

#include "engine/platform/files.h"
#include "engine/verify/kernel_outputs.h"
#include "engine/verify/validation.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

TEST(Hardware, TracedCountsEqualTheH100sCounters) {
  const std::string table = readFile(dataPath("h100-kernel-counters.csv"), 1 << 20);
  const auto rows = split(trim(table), '\n');
  EXPECT_GT(rows.size(), 40U);
  for (const std::string_view row : std::span(rows).subspan(1)) {
    const auto cells = split(row, ',');
    const FileRequest request = requestOf(dataPath("kernels/").append(cells[0]), std::string(cells[1]));
    Plan plan = planFile(request);
    if (const Dim3 grid = plan.launch().grid; grid.count() > 16)
      plan.experiment.shown().launch.grid = {std::min(grid.x, 2U), std::min(grid.y, 2U), 1};
    Counters measured{};
    for (size_t i = 0; i < measured.size(); ++i) measured[i] = parseInteger(cells[2 + i]).value_or(-1);
    const TraceReport trace = traceAll(plan);
    EXPECT_EQ(countersOf(trace), measured) << cells[1];
    EXPECT_FALSE(trace.hasError()) << cells[1];
  }
}

TEST(Hardware, CopiesAndTheLoopsOfAtomicsCostWhatTheH100Counted) {
  const auto copy = [](const char* level, int bytes) {
    return fmt::format(
        R"(asm volatile("cp.async.{}.shared.global [%0], [%1], {};" :: "r"(unsigned(__cvta_generic_to_shared(to))), "l"(from));)",
        level, bytes);
  };
  const auto add = [](const char* type) { return fmt::format("atomicAdd(({0}*)to, ({0})3);", type); };
  const std::map<std::string, std::string> statements{
      {"copy-ca-4", copy("ca", 4)},           {"copy-ca-8", copy("ca", 8)}, {"copy-ca-16", copy("ca", 16)},
      {"copy-cg-16", copy("cg", 16)},         {"add-f32", add("float")},    {"add-f64", add("double")},
      {"add-u64", add("unsigned long long")}, {"add-f16", add("half")}};
  const std::string table = readFile(dataPath("h100-copies-and-loops.csv"), 1 << 20);
  size_t checked = 0;
  for (const auto& [kind, statement] : statements) {
    std::array<std::string, 2> offsets;
    std::vector<std::array<uint64_t, 3>> expected;
    for (const std::string_view row : split(table, '\n')) {
      const auto cells = split(row, ',');
      if (!row.starts_with(kind)) continue;
      for (size_t i = 0; uint64_t & count : expected.emplace_back()) count = parseInteger(cells[++i]).value();
      for (size_t side = 0; side < 2; ++side) {
        for (const std::string_view offset : split(cells[4 + side], ' '))
          offsets[side].append(offset).append(offset.empty() ? "" : ",");
      }
    }
    const Plan plan = planSource(fmt::format(R"(#include <cuda_fp16.h>
      __constant__ int there[4096] = {{{}}}, here[4096] = {{{}}};
      __global__ void k(const char* in) {{
        __shared__ __align__(128) char tile[16384];
        const int i = blockIdx.x * 32 + threadIdx.x;
        char* to = tile + there[i];
        const char* from = in + here[i];
        if (there[i] >= 0) {{ {} }}
      }})",
                                             offsets[0], offsets[1], statement),
                                 {.arguments = {"in=u8[32768]"}, .block = {32}, .grid = {128}});
    for (uint64_t block = 0; block < expected.size(); ++block, ++checked) {
      const TraceReport trace = traceAndAnalyse(plan.job(), {.blocks = {block}});
      const Counters counters = countersOf(trace);
      EXPECT_EQ((std::array{counters[2], counters[0], totalOf(trace, Space::Shared, Operation::Atomic).total.actual}),
                expected[block])
          << kind << ' ' << block;
    }
  }
  EXPECT_EQ(checked, 396U);
}

TEST(Hardware, AnUnrolledLoopOverAlignedWordsMakesAQuarterOfTheLoads) {
  const auto loads = [](const char* base) {
    const std::string source = fmt::format(
        "__global__ void k(float* out) {{ __shared__ float s[1024]; for (int i = threadIdx.x; i < 1024; i += 32) s[i] "
        "= out[i];\n"
        "__syncthreads(); float sum = 0; for (int k = 0; k < 16; ++k) sum += s[{} + k]; out[threadIdx.x] = sum; }}",
        base);
    return totalOf(traceAll(planSource(source, {.arguments = {"out=f32[1024]"}})), Space::Shared, Operation::Load);
  };
  const AccessSummary merged = loads("16 * threadIdx.x");
  EXPECT_EQ(std::tuple(merged.requests, merged.site.bytes, merged.site.writtenBytes), std::tuple(4U, 16U, 4));
  EXPECT_EQ(loads("17 * threadIdx.x").requests, 16U);
}

std::vector<Finding> hazardsOf(const std::string& kernel) {
  auto findings =
      traceAll(planFile(requestOf(dataPath("hazards.cu"), kernel, {"block=64", "grid=1", "out=i32[256]"}))).findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity() == Severity::Advice || finding.kind == FindingKind::Unwritten;
  });
  return findings;
}

TEST(Hazards, EachKernelGivesTheFindingThatItIsNamedFor) {
  const Strings kernels = kernelsOf(requestOf(dataPath("hazards.cu")));
  EXPECT_EQ(kernels.size(), 29U);
  for (const std::string& kernel : kernels) {
    const auto findings = hazardsOf(kernel);
    const std::string_view found = findings.empty() ? "clean" : findings[0].kindName();
    EXPECT_EQ(found.substr(0, 3), kernel.substr(0, 3)) << kernel;
  }
}

TEST(Hazards, ARaceNamesBothLinesAndTwoThreads) {
  const Finding race = hazardsOf("raceAfterReads").at(0);
  EXPECT_EQ(race.otherLine, race.line + 2);
  EXPECT_EQ(race.threads.at(0) + race.threads.at(1), 63U);
  EXPECT_THAT(hazardsOf("raceVolatileWarp").at(0).message, AllOf(HasSubstr("Volta"), HasSubstr("__syncwarp")));
}

TEST(Hazards, AMissingBarrierAfterTheReadsShowsOnlyWithTwoTiles) {
  const std::string source =
      "__global__ void k(int* out, int tiles) { __shared__ int s[64]; int sum = 0;\n"
      "for (int i = 0; i < tiles; ++i) { s[threadIdx.x] = out[i]; __syncthreads(); sum += s[63 - threadIdx.x]; } "
      "out[threadIdx.x] = sum; }";
  EXPECT_FALSE(traceAll(planSource(source, {{"out=i32[64]", "tiles=1"}, {64}})).hasError());
  EXPECT_TRUE(traceAll(planSource(source, {{"out=i32[64]", "tiles=2"}, {64}})).hasError());
}

TEST(Hazards, ThePaddingOfAStructMayBeCopiedUnwritten) {
  const auto findings = [](int threads) {
    return traceAll(planSource("__global__ void k(float4* out) { __shared__ float4 s[33]; const int t = threadIdx.x; "
                               "s[t].x = s[t].y = t;\n"
                               "__syncthreads(); out[t] = s[blockDim.x - 1 - t + blockDim.x % 2]; }",
                               {.arguments = {"out=f32[128]"}, .block = {static_cast<uint32_t>(threads)}}))
        .findings;
  };
  EXPECT_THAT(findings(32), Not(Contains(Field(&Finding::kind, FindingKind::Uninitialized))));
  EXPECT_THAT(findings(31), Contains(Field(&Finding::kind, FindingKind::Uninitialized)));
}

TEST(Hazards, AnOverrunIntoTheNextSharedArrayIsOutOfBounds) {
  const TraceReport trace = traceAll(
      planSource("__global__ void k(int* out) { __shared__ int a[32], b[32], c[32]; const int t = threadIdx.x; a[t] = "
                 "b[t] = c[t] = t;\n"
                 "__syncthreads(); const int* any = t % 2 ? a : c; out[t] = a[t] + b[t + 1] + c[t] + any[t]; }",
                 {.arguments = {"out=i32[32]"}}));
  ASSERT_EQ(trace.findings.size(), 1U);
  EXPECT_THAT(trace.findings[0].message, HasSubstr("b[32], but b has 32 elements"));
}

std::vector<uint32_t> family(const std::string& kernel, const char* buffer = "out") {
  return tracedOutput<uint32_t>(
      planFile(requestOf(dataPath("families.cu"), kernel,
                         {"block=64", "grid=1", "in=u32[2048]:small", "out=u32[1024]:zeros"})),
      buffer);
}

TEST(Families, TensorCoresMultiply) {
  const auto in = family("wmmaHalf", "in");
  const auto out = family("wmmaHalf");
  for (unsigned i = 0; i < 256; ++i) {
    const unsigned at = i / 16 * 32 + i % 16;
    unsigned sum = at % 5;
    for (unsigned k = 0; k < 16; ++k) sum += in[i / 16 * 32 + k] * (in[1024 + i % 16 * 32 + k] % 4);
    ASSERT_EQ(out[at], 2 * sum) << i;
  }
}

TEST(Families, GroupsOfSeveralWarpsSumAndSynchronise) {
  const Plan plan = planFile(requestOf(dataPath("families.cu"), "wideTiles",
                                       {"block=64", "grid=1", "in=u32[2048]:small", "out=u32[1024]:zeros"}));
  const auto in = tracedOutput<uint32_t>(plan, "in");
  EXPECT_EQ(tracedOutput<uint32_t>(plan)[5], std::accumulate(in.begin(), in.begin() + 64, in[58]));
  EXPECT_THAT(traceAll(plan).findings, Each(Field(&Finding::kind, FindingKind::Unwritten)));
}

TEST(Families, CallsLocksAndCopiesGiveKnownValues) {
  const auto in = family("heap", "in");
  const auto first = [](std::vector<uint32_t> all) { return std::vector(all.begin(), all.begin() + 64); };
  const auto each = [](auto valueAt) {
    std::vector<uint32_t> values(64);
    for (unsigned t = 0; t < 64; ++t) values[t] = valueAt(t);
    return values;
  };
  EXPECT_EQ(first(family("heap")), each([&](unsigned t) { return in[t] + 1; }));
  EXPECT_EQ(first(family("indirectCalls")),
            each([&](unsigned t) { return (in[t] % 2 == 1 ? t * t : t + 100) + (in[64 + t] % 2 == 1 ? -t : 2 * t); }));
  EXPECT_EQ(first(family("shuffleInBranches")),
            each([&](unsigned t) { return t % 2 == 0 ? in[t ^ 1] * 3 : (in[t ^ 1] + 10) * 7; }));
  EXPECT_EQ(family("spinLock")[9], std::accumulate(in.begin(), in.begin() + 64, 0U));
  EXPECT_EQ(family("recursion")[5] % 1000, (std::array{1U, 2U, 3U, 5U, 8U, 13U, 21U, 34U}[in[5]]));
  EXPECT_EQ(family("pipelined")[0] % 8, in[256 + 63]);
  EXPECT_TRUE(std::ranges::is_sorted(first(family("blockSort"))));
}

TEST(Tracer, AWholeGridGivesTheSameOnAnyNumberOfCores) {
  const Plan plan = planFile(requestOf(dataPath("kernels/collective.cu"), "scanTree"), {"N=262144"});
  const TraceReport one = traceAndAnalyse(plan.job(), {.allBlocks = true, .keepBuffers = true, .threads = 1});
  const TraceReport four = traceAndAnalyse(plan.job(), {.allBlocks = true, .keepBuffers = true, .threads = 4});
  EXPECT_EQ(four.tracedBlocks, 512U);
  EXPECT_EQ(countersOf(one), countersOf(four));
  EXPECT_EQ(outputsOf(plan, one)[1].bytes(), outputsOf(plan, four)[1].bytes());
}

}  // namespace
}  // namespace warpdial::testing
