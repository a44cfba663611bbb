// Several launches that are timed together, as a teacher's folder has them: their trace, verdict, check and estimate.
#include "engine/analysis/timed_launches.h"

#include "engine/analysis/traffic.h"
#include "engine/analysis/verdict.h"
#include "engine/debug/debug_plan.h"
#include "engine/debug/stepper.h"
#include "engine/estimate/estimate.h"
#include "engine/experiment/kernel_files.h"
#include "engine/measure/benchmarker.h"
#include "engine/schedule/grid_check.h"
#include "engine/verify/kernel_outputs.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

// `order` starts as -1, so `gather` is out of bounds wherever `number` has not run.
constexpr const char* kGatherSource = R"(__global__ void number(int* order, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) order[n - 1 - i] = i;
}
__global__ void gather(const int* order, const int* in, int* middle, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) middle[i] = in[order[i]];
}
__global__ void finish(const int* middle, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = 2 * middle[i];
}
__global__ void plain(const int* in, int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = in[n - 1 - i] + in[n - 1 - i];
})";

constexpr const char* kGatherManifest = R"json({
  "knobs": [{"id": "n", "values": [64, 1000, 4000, 65536, 67108864]}, {"id": "show", "range": [0, 2]}],
  "block": [64], "grid": ["ceil(n / block.x)"],
  "arguments": {"order": "i32[n]:poison", "in": "i32[n]:iota", "middle": "i32[n]:poison", "out": "i32[n]:poison", "n": "n"},
  "rungs": [{"source": "k.cu", "shown": "show",
             "launches": [{"kernel": "number"}, {"kernel": "gather"}, {"kernel": "finish"}]}],
  "check": {"kernel": "plain"}})json";

constexpr const char* kChunkSource = R"(__global__ void twice(const int* in, int* out, int length, int chunk) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < length) out[chunk * length + i] = 2 * in[chunk * length + i];
}
__global__ void plain(const int* in, int* out, int n) {
  for (int i = threadIdx.x; i < n && blockIdx.x == 0; i += blockDim.x) out[i] = in[i] + in[i];
})";

constexpr const char* kChunkManifest = R"json({
  "kernel": "twice", "knobs": [{"id": "n", "values": [256]}],
  "block": [64], "grid": ["1"], "chunks": "4", "streams": "2",
  "arguments": {"hostIn": "i32[n]:iota", "in": "i32[n]:zeros", "out": "i32[n]:poison", "hostOut": "i32[n]:poison",
                "n": "n", "length": "n / 4", "chunk": "0"},
  "places": {"hostIn": {"host": "1", "pinned": "1"}, "hostOut": {"host": "1", "pinned": "1"}},
  "steps": [{"copy": ["hostIn", "in"]}, {}, {"copy": ["out", "hostOut"]}],
  "check": {"kernel": "plain"}})json";

Plan planOfFolder(const std::string& manifestText, const std::string& source, const Strings& assignments = {}) {
  const auto manifest = std::make_shared<const Manifest>(
      manifestOf({{"manifest.json", manifestText}, {"k.cu", source}}, "k", "a teacher's folder"));
  return makePlan(manifest, settingsOf(*manifest, assignments), defaultProfile(), sharedCompiler());
}

Plan planOfGather(const Strings& assignments, const std::string& source = kGatherSource) {
  return planOfFolder(kGatherManifest, source, assignments);
}

Measurement measuredOn(const Device& device, const Plan& plan) {
  return Benchmarker(device, sharedCompiler()).measureOrEstimate(plan.manifest, plan.settings, {});
}

std::vector<Device> bothKindsOfDevice() {
  return {{.profile = defaultProfile()}, deviceOf(std::make_shared<TracedGpu>())};
}

TEST(TimedLaunches, TheVerdictCoversThemAll) {
  const Plan plan = planOfGather({"n=1000", "show=1"});
  const TraceReport whole = traceAndAnalyse(plan.job(), {.allBlocks = true});
  EXPECT_EQ(verdictOf(whole, plan.launch()), LaunchVerdict::Clean);
  EXPECT_EQ(describeVerdict(whole, plan.launch()), "No error in all 48 blocks of the 3 launches.");
  const TraceReport sample = traceAndAnalyse(plan.job(), {});
  EXPECT_EQ(verdictOf(sample, plan.launch()), LaunchVerdict::Sampled);
  EXPECT_FALSE(sample.lacksInput) << "a small launch before it runs whole";
}

TEST(TimedLaunches, AFaultIsFoundInAnyOfThemWhicheverIsShown) {
  const std::string overrun = replaceAll(kGatherSource, "out[i] = 2", "out[i + 1] = 2");
  for (const char* size : {"n=64", "n=67108864"}) {
    const Plan plan = planOfGather({size, "show=0"}, overrun);
    const TraceReport report = traceAndAnalyse(plan.job(), {});
    ASSERT_THAT(report.findings, SizeIs(1)) << size;
    EXPECT_EQ(report.findings[0].kind, FindingKind::OutOfBounds);
    EXPECT_EQ(report.findings[0].line, 11);
    EXPECT_THAT(report.findings[0].message, HasSubstr("In the launch of finish: Thread 63"));
    EXPECT_THAT(report.findings[0].threads, IsEmpty());
  }
}

TEST(TimedLaunches, OutputThatASampleLeftUnwrittenRaisesNoFinding) {
  for (const char* show : {"show=0", "show=1", "show=2"}) {
    const Plan plan = planOfGather({"n=67108864", show});
    const TraceReport report = traceAndAnalyse(plan.job(), {});
    EXPECT_THAT(report.findings, IsEmpty()) << show;
    EXPECT_EQ(tallyBlocks(report, plan.launch()).traced, 12U);
    EXPECT_THAT(describeVerdict(report, plan.launch()), HasSubstr("Nor was anything that depends on their results"));
  }
}

TEST(TimedLaunches, TheCheckOfTheGridFindsAFaultThatRestsOnAnEarlierLaunch) {
  const Plan plan = planOfGather({"n=4000", "show=2"}, replaceAll(kGatherSource, "- i] = i;", "- i] = i + 1;"));
  const Result sample{.plan = plan, .trace = traceAndAnalyse(plan.job(), {})};
  EXPECT_FALSE(sample.trace.hasError());
  const TraceReport check = combineFindings(sample.trace, traceAndAnalyse(plan.job(), checkOptionsFor(sample, {})));
  ASSERT_TRUE(check.hasError());
  EXPECT_EQ(check.findings[0].otherKernel, "gather");
  EXPECT_TRUE(tallyBlocks(check, plan.launch()).isWhole());
  // The shown launch alone would fit in this budget.
  EXPECT_FALSE(
      checkOptionsFor(sample, {.instructions = static_cast<uint64_t>(0.75 * workOfOtherLaunches(sample.trace))})
          .allBlocks);
}

TEST(TimedLaunches, TheirBytesAreCountedByLevel) {
  const Plan plan = planOfGather({"n=1000"});
  const TraceReport report = traceAndAnalyse(plan.job(), {.allBlocks = true});
  const MemoryTraffic total = totalTraffic(trafficOfLaunches(plan.job(), report, /*l2Bytes=*/1000));
  EXPECT_FALSE(total.isSampled);
  EXPECT_EQ(total.throughL1().loadedBytes, 12000U);
  EXPECT_EQ(total.throughL1().storedBytes, 12000U);
  EXPECT_EQ(total.dram.loadedBytes, 12000U);
  const MemoryTraffic cached = totalTraffic(trafficOfLaunches(plan.job(), report, plan.profile.l2Bytes));
  EXPECT_EQ(cached.dram.loadedBytes, 4000U) << "only `in` is not in the L2 already";
}

TEST(TimedLaunches, EachHasItsOwnEstimateAndTheShownOneMakesNoDifference) {
  const Estimate first = estimateOf(planOfGather({"n=65536", "show=0"}));
  const std::vector<Span>& spans = first.timing.timeline;
  ASSERT_THAT(spans, SizeIs(3));
  EXPECT_EQ(spans[1].startMicroseconds, spans[0].endMicroseconds);
  EXPECT_EQ(spans[2].endMicroseconds, first.timing.time.microseconds);
  EXPECT_GT(spans[1].endMicroseconds - spans[1].startMicroseconds, spans[0].endMicroseconds);
  double shares = 0;
  for (const Estimate::Term& term : first.terms) shares += term.share;
  EXPECT_NEAR(shares, 1, 1e-9);
  EXPECT_NEAR(first.traffic.dramBytes, 4 * 4 * 65536, 4096) << "three stores, and one load that misses the L2";
  EXPECT_EQ(estimateOf(planOfGather({"n=65536", "show=2"})).timing.time.microseconds, first.timing.time.microseconds);
  EXPECT_THAT(errorOf([] { estimateOf(planOfGather({"n=67108864"})); }),
              HasSubstr("gather needs the output of an earlier launch that is too large to trace"));
}

TEST(TimedLaunches, ATeachersCheckJudgesWhatTheLastOneLeaves) {
  const Plan wrong = planOfGather({"n=1000"}, replaceAll(kGatherSource, "2 * middle", "3 * middle"));
  for (const Device& device : bothKindsOfDevice()) {
    const Measurement right = measuredOn(device, planOfGather({"n=1000"}));
    EXPECT_EQ(right.status, Status::Timed) << right.message;
    EXPECT_TRUE(right.verdict.has_value());
    EXPECT_EQ(measuredOn(device, wrong).message, "out[0] is 2997, not 1998");
  }
  EXPECT_EQ(findLastWrite(wrong, {.buffer = "out", .index = 65, .message = {}}).sentence,
            "Thread 1 of block 1 of finish wrote it, on line 11.");
}

TEST(TimedLaunches, StepRunsTheEarlierOnesOrSaysThatItHasNot) {
  const auto caveatAt = [](const char* size) {
    const Plan plan = debug::makeDebugPlan(planOfGather({size, "show=2"}), sharedCompiler()).plan;
    return debug::Stepper(plan, 0, {}, {.otherBlocks = 1'000'000}).timeline()->caveat;
  };
  EXPECT_EQ(caveatAt("n=4000"), "");
  EXPECT_THAT(caveatAt("n=67108864"), HasSubstr("Choose a smaller size"));
}

TEST(TeachersSteps, AreCheckedAndTimed) {
  const Plan plan = planOfFolder(kChunkManifest, kChunkSource);
  EXPECT_EQ(tracedOutput<int>(plan, "hostOut").at(255), 510);
  EXPECT_EQ(verdictOf(traceAndAnalyse(plan.job(), {}), plan.launch()), LaunchVerdict::Sampled);
  EXPECT_THAT(estimateOf(plan).timing.timeline, SizeIs(12));
  const Plan wrong = planOfFolder(kChunkManifest, replaceAll(kChunkSource, "2 * in[chunk * length + i]", "2 * in[i]"));
  for (const Device& device : bothKindsOfDevice()) {
    const Measurement right = measuredOn(device, plan);
    EXPECT_EQ(right.status, Status::Timed) << right.message;
    EXPECT_EQ(measuredOn(device, wrong).message, "out[64] is 0, not 128");
  }
}

TEST(TimedLaunches, ABlockThatIsTooLongToTraceIsScaledToItsChunkAlone) {
  const auto estimateWith = [](const char* blocks) {
    return estimateOf(planKernel("streams", {"copies=off", "streams=1", blocks}));
  };
  const Estimate scaled = estimateWith("blocks=8");
  ASSERT_TRUE(scaled.extrapolated);
  EXPECT_NEAR(scaled.timing.time.microseconds / estimateWith("blocks=32").timing.time.microseconds, 4, 0.5);
}

TEST(TeachersSteps, AreRefusedWhereAGpuCouldNotRunThem) {
  const auto refusalWith = [](std::string_view from, std::string_view to) {
    return errorOf(
        [&] { traceAndAnalyse(planOfFolder(replaceAll(kChunkManifest, from, to), kChunkSource).job(), {}); });
  };
  EXPECT_THAT(refusalWith(R"("hostOut": "i32[n])", R"("hostOut": "i32[8])"), HasSubstr("'hostOut', which has only 32"));
  EXPECT_THAT(refusalWith(R"("chunks": "4")", R"("chunks": "3")"), HasSubstr("do not divide"));
  EXPECT_THAT(refusalWith(R"("4", "streams": "2")", R"("256", "streams": "256")"), HasSubstr("limit of 128"));
  EXPECT_THAT(refusalWith(R"(["hostIn", "in"])", R"(["in", "in"])"), HasSubstr("onto itself"));
  EXPECT_THAT(refusalWith(R"("hostIn": "i32[n])", R"("hostIn": "i32[2^31])"), HasSubstr("limit of 4 GiB"));
  EXPECT_THAT(refusalWith(R"("places": {)", R"("places": {"in": {"host": "1", "pinned": "0"}, )"),
              HasSubstr("twice is handed 'in', which is pageable"));
}

}  // namespace
}  // namespace warpdial::testing
