// What is found in faulty kernels, what is not in sound ones, and how it is told.
#include "engine/analysis/verdict.h"

#include <set>

#include "engine/platform/files.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// Without the advice, and without `unwritten`, as most of these kernels write only a part of `out`.
std::vector<Finding> faultsIn(const TraceReport& report) {
  std::vector<Finding> findings = report.findings;
  std::erase_if(findings, [](const Finding& finding) {
    return finding.severity() == Severity::Advice || finding.kind == FindingKind::Unwritten;
  });
  return findings;
}

std::string messagesOf(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& finding : findings) text += fmt::format("{}: {}\n", finding.line, finding.message);
  return text;
}

/// Every kernel of one of the files in tests/data/verdicts, which is compiled once.
std::vector<Plan> plansOfSuite(const std::string& file, const Launch& launch,
                               const Profile& profile = defaultProfile()) {
  const std::string path = dataPath("verdicts/" + file);
  Experiment experiment;
  experiment.modules.push_back({.fileName = file, .source = readFile(path, 1 << 20), .keepsAllKernels = true});
  experiment.buffers.push_back({.name = "out", .rule = {.type = ElementType::I32, .fill = Fill::Zeros, .count = 512}});
  experiment.buffers.push_back({.name = "in", .rule = {.type = ElementType::I32, .fill = Fill::Iota, .count = 512}});
  const ArgumentBytes arguments{.bytes = std::vector<std::byte>(16),
                                .pointers = {{.at = 0, .target = {.buffer = 0}}, {.at = 8, .target = {.buffer = 1}}}};
  std::vector<Plan> plans;
  for (const std::string& kernel : kernelsOf(requestOf(path))) {
    experiment.steps = {LaunchStep{.kernel = kernel, .launch = launch, .arguments = arguments}};
    const auto manifest = std::make_shared<const Manifest>(manifestOfRun(kernel, experiment));
    plans.push_back(makePlan(manifest, initialSettings(*manifest), profile, sharedCompiler()));
  }
  return plans;
}

/// "out-of-bounds" for a kernel called outofboundsOnTheHeap.
void expectNamedFindings(const Plan& plan, const TraceOptions& options, bool copiesAsync = true) {
  const std::string& name = plan.kernel->name;
  const std::vector<Finding> findings = faultsIn(traceAndAnalyse(plan.job(), options));
  std::set<std::string> kinds;
  for (const Finding& finding : findings) kinds.insert(replaceAll(std::string(finding.kindName()), "-", ""));
  std::set<std::string> expected{name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz"))};
  if (name.starts_with("clean") || (name.starts_with("raceAsync") && !copiesAsync)) expected.clear();
  EXPECT_EQ(kinds, expected) << name << '\n' << messagesOf(findings);
}

class RacesOnEachGpu : public ::testing::TestWithParam<const char*> {};

// A sample keeps every block's accesses, and a whole grid only their coverage: both must agree.
TEST_P(RacesOnEachGpu, AreFoundByTheMemoryModel) {
  const Profile profile = *findStoredProfile(GetParam());
  const std::vector<Plan> plans = plansOfSuite("races.cu", {.grid = {4}, .block = {64}}, profile);
  EXPECT_EQ(plans.size(), 43U);
  for (const Plan& plan : plans) {
    for (const bool allBlocks : {false, true})
      expectNamedFindings(plan, {.allBlocks = allBlocks}, profile.architecture >= 80);
  }
}

INSTANTIATE_TEST_SUITE_P(Verdicts, RacesOnEachGpu, ::testing::Values("h100", "t4"));

TEST(Verdicts, MasksHangsAndOverrunsAreFound) {
  const std::vector<Plan> plans = plansOfSuite("faults.cu", {.grid = {2}, .block = {64}});
  EXPECT_EQ(plans.size(), 19U);
  for (const Plan& plan : plans) expectNamedFindings(plan, {});
}

TEST(Verdicts, CubsPrimitivesAreClean) {
  const Plan plan = planFile(
      requestOf(dataPath("verdicts/cub.cu"), "primitives", {"block=96", "grid=2", "in=i32[192]:iota", "out=i32[192]"}));
  const TraceReport report = traceAll(plan);
  EXPECT_EQ(messagesOf(faultsIn(report)), "");
  EXPECT_EQ(verdictOf(report, plan.launch()), LaunchVerdict::Clean);
}

Finding onlyFault(const std::string& source, const FileLaunch& launch) {
  const std::vector<Finding> findings = faultsIn(traceAll(planSource(source, launch)));
  EXPECT_THAT(findings, SizeIs(1)) << messagesOf(findings);
  return findings.at(0);
}

TEST(Verdicts, TheRacesThatOneBarrierMendsAreOneFinding) {
  const Finding race = onlyFault(R"(__global__ void k(float* out, const float* in, int tiles) {
  __shared__ float a[8][8], b[8][8];
  const int x = threadIdx.x, y = threadIdx.y; float sum = 0;
  for (int t = 0; t < tiles; ++t) {
    a[y][x] = in[t * 64 + y * 8 + x];
    b[y][x] = in[t * 64 + x * 8 + y];
    __syncthreads();
    for (int k = 0; k < 8; ++k) sum += a[k][x] * b[x][k];
  }
  out[y * 8 + x] = sum; })",
                                 {.arguments = {"out=f32[64]", "in=f32[512]", "tiles=7"}, .block = {8, 8}});
  EXPECT_THAT(race.lines(), ElementsAre(5, 6, 8));
  EXPECT_THAT(race.message,
              AllOf(HasSubstr("reads a[0]["), HasSubstr("line 8 against lines 5 and 6 on the loop's next pass")));
  EXPECT_EQ(race.missingBarrier.value().afterLine, 8);
  EXPECT_EQ(race.space, Space::Shared);
}

TEST(Verdicts, AStatementRacesWithItsNextPassInAReductionButNotInAScan) {
  const auto messageOf = [](const std::string& loop) {
    return onlyFault(R"(__global__ void k(int* out) {
  __shared__ int s[128]; const int t = threadIdx.x; s[t] = t; __syncthreads();
)" + loop + "\n__syncthreads(); out[t] = s[t]; }",
                     {.arguments = {"out=i32[128]"}, .block = {128}})
        .message;
  };
  for (const std::string start : {"blockDim.x / 2", "64"}) {
    EXPECT_THAT(messageOf("for (int gap = " + start + "; gap > 0; gap /= 2) { if (t < gap) s[t] += s[t + gap]; }"),
                AllOf(HasSubstr("reads it on line 3 on the loop's next pass"), HasSubstr("Put __syncthreads()")));
  }
  EXPECT_THAT(
      messageOf("for (int gap = 1; gap < blockDim.x; gap *= 2) { if (t >= gap) s[t] += s[t - gap]; __syncthreads(); }"),
      AllOf(Not(HasSubstr("next pass")), HasSubstr("read into a variable first")));
}

TEST(Verdicts, ACopyThatRefillsAStageTooSoonWantsABarrierAndNotAWait) {
  const Finding race = onlyFault(R"(#include <cuda_pipeline.h>
__global__ void k(int* out, const int* in, int tiles) { __shared__ int s[64]; const int t = threadIdx.x; int sum = 0;
  for (int tile = 0; tile < tiles; ++tile) {
    __pipeline_memcpy_async(&s[t], in + tile * 64 + t, 4); __pipeline_commit(); __pipeline_wait_prior(0);
    __syncthreads();
    sum += s[63 - t];
  }
  out[t] = sum; })",
                                 {.arguments = {"out=i32[64]", "in=i32[512]", "tiles=3"}, .block = {64}});
  EXPECT_THAT(race.message,
              AllOf(HasSubstr("copies to it on line 4 on the loop's next pass"), HasSubstr("Put __syncthreads()")));
}

TEST(Verdicts, ACallThroughAMadeUpPointerIsOnlyAWarning) {
  const std::string source =
      "using Step = int (*)(int); __global__ void k(int* out, const Step* steps) { out[threadIdx.x] = steps[0](1); }";
  const auto fault = [&](const std::string& steps) {
    return faultsIn(traceAll(planFile(requestOf(source, "k", {"block=32", "grid=1", "out=i32[32]:zeros", steps}))))
        .at(0);
  };
  EXPECT_EQ(fault("steps=u64[1]").severity(), Severity::Warning);
  EXPECT_EQ(fault("steps=u64[1]:zeros").severity(), Severity::Error);
  EXPECT_THAT(fault("steps=u64[1]:zeros").message, HasSubstr("not the address of any function"));
}

TEST(Verdicts, TheWriterOfAnElementOfATransposedTileIsKnown) {
  const Finding race = onlyFault(R"(__global__ void k(int* out) {
  out[threadIdx.x * 32 + threadIdx.y] = 1;
  if (threadIdx.x == 15 && threadIdx.y == 15) out[3 * 32 + 9] = 2; })",
                                 {.arguments = {"out=i32[512]:zeros"}, .block = {16, 16}});
  EXPECT_THAT(race.threads, ElementsAre(9 * 16 + 3, 255));
}

TEST(Verdicts, ARaceBetweenTwoBlocksOfALargeGridNamesBoth) {
  const std::string source = R"(__global__ void k(int* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i;
  if (i == 700001) out[5000] = 1; })";
  const FileLaunch launch{.arguments = {"out=i32[1048576]"}, .block = {256}, .grid = {4096}};
  const Finding race = onlyFault(source, launch);
  EXPECT_EQ(race.block, 5000U / 256);
  EXPECT_EQ(race.otherBlock, 700001U / 256);
  EXPECT_THAT(race.message, HasSubstr("out[5000]"));
  const Plan plan = planSource(source, launch);
  EXPECT_EQ(verdictOf(traceAndAnalyse(plan.job(), {}), plan.launch()), LaunchVerdict::Sampled);
}

TEST(Verdicts, OverrunsByOneThreadAtOneIndexAreOneFinding) {
  const Finding overrun = onlyFault(
      "__global__ void k(float* c, const float* a, int n) { const int i = threadIdx.x;\nif (i <= n) c[i] += a[i]; }",
      {.arguments = {"c=f32[20]", "a=f32[20]", "n=20"}});
  EXPECT_THAT(overrun.message, AllOf(HasSubstr("a[20]"), HasSubstr("writes c[20]"), HasSubstr("20 elements")));
}

TEST(Verdicts, AnIndexThatWrappedIsSaidToHave) {
  const Finding overrun = onlyFault(
      "__global__ void k(float* out, const float* in, int row, int width) { out[threadIdx.x] = in[row * width + "
      "int(threadIdx.x)]; }",
      {.arguments = {"out=f32[32]", "in=f32[3000000000]", "row=50000", "width=50000"}});
  EXPECT_THAT(overrun.message, HasSubstr("32-bit index has wrapped: in 64 bits it would be 2,500,000,000"));
}

TEST(Verdicts, ALocalArrayIsNamed) {
  const auto plans = plansOfSuite("faults.cu", {.grid = {1}, .block = {64}});
  const Plan& plan =
      *std::ranges::find(plans, "outofboundsOnTheStack", [](const Plan& one) { return one.kernel->name; });
  EXPECT_THAT(traceAll(plan).findings.at(0).message, HasSubstr("reads a[24], but a has 24 elements"));
}

TEST(Verdicts, AnEndlessLoopIsIncompleteAtItsLine) {
  const Plan plan = planSource(R"(__global__ void k(volatile int* out, int n) {
  out[threadIdx.x] = 0;
  for (unsigned i = n; i != 1; i += 2) {
    for (int k = 0; k < n; ++k) out[threadIdx.x] += k;
  } })",
                               {.arguments = {"out=i32[32]", "n=6"}});
  const TraceReport report = traceAndAnalyse(plan.job(), {.blockBudget = 20'000});
  EXPECT_EQ(verdictOf(report, plan.launch()), LaunchVerdict::Incomplete);
  EXPECT_THAT(report.findings,
              ElementsAre(AllOf(Field(&Finding::kind, FindingKind::Incomplete), Field(&Finding::line, 3))));
}

TEST(Verdicts, ASpinningBarrierHangsOnlyWhereTheGpuCannotHoldTheGrid) {
  const std::string source = R"(__device__ unsigned arrived;
__global__ void k(int* out) {
  if (threadIdx.x == 0) { atomicAdd(&arrived, 1); while (atomicAdd(&arrived, 0) < gridDim.x) continue; }
  __syncthreads();
  out[blockIdx.x * blockDim.x + threadIdx.x] = 1; })";
  Profile small = defaultProfile();
  small.multiprocessors = 3;
  const auto findings = [&](uint32_t blocks) {
    return faultsIn(
        traceAll(planSource(source, {.arguments = {"out=i32[8192]"}, .block = {1024}, .grid = {blocks}}, small)));
  };
  EXPECT_THAT(findings(6), IsEmpty());
  EXPECT_THAT(findings(7), ElementsAre(AllOf(Field(&Finding::kind, FindingKind::Hang),
                                             Field(&Finding::message, HasSubstr("holds 6 blocks")))));
}

TEST(Verdicts, ABlockThatSkipsGridSyncHangsWhateverTheData) {
  const std::string source = R"(#include <cooperative_groups.h>
__global__ void k(int* out) { if (blockIdx.x == 2) return; cooperative_groups::this_grid().sync(); ++out[blockIdx.x * 32 + threadIdx.x]; })";
  EXPECT_THAT(faultsIn(traceAll(planFile(requestOf(source, "k", {"block=32", "grid=3", "out=i32[96]"})))),
              ElementsAre(AllOf(Field(&Finding::kind, FindingKind::Hang), Field(&Finding::restsOnGuess, false))));
}

TEST(Verdicts, WhatCameBeforeAnUnknownInstructionIsKept) {
  const Plan plan = planSource(R"(__global__ void k(int* out) {
  out[threadIdx.x + 1] = 1;
  asm volatile("multimem.st.relaxed.sys.global.u32 [%0], %1;" :: "l"(out), "r"(1)); })",
                               {.arguments = {"out=i32[32]"}});
  const TraceReport report = traceAndAnalyse(plan.job(), {.allowsUntraceable = true});
  EXPECT_THAT(report.accesses, SizeIs(1));
  EXPECT_THAT(report.findings,
              ElementsAre(Field(&Finding::kind, FindingKind::OutOfBounds),
                          AllOf(Field(&Finding::kind, FindingKind::Incomplete), Field(&Finding::line, 3))));
}

TEST(Verdicts, AnOutputThatTheGridDoesNotCoverIsUnwritten) {
  const std::string source =
      "__global__ void k(float* c, int n) { const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) c[i] = i; "
      "}";
  const auto findings = [&](const Strings& given) {
    return traceAll(planFile(requestOf(source, "k", given))).findings;
  };
  EXPECT_THAT(findings({"c=f32[100]", "n=100", "block=32", "grid=3"}),
              ElementsAre(Field(&Finding::message, HasSubstr("c[96] to c[99]"))));
  EXPECT_THAT(findings({"c=f32[100]", "n=100", "block=32", "grid=4"}), IsEmpty());
  EXPECT_THAT(findings({"n=100", "block=32", "grid=3"}), IsEmpty());
}

TEST(Verdicts, AFaultThatRestsOnAGuessIsOnlyAWarning) {
  const std::string source =
      "__global__ void k(int* out, const int* keys) { out[keys[threadIdx.x]] = threadIdx.x + 1; }";
  const auto race = [&](const std::string& keys) {
    return faultsIn(traceAll(planFile(requestOf(source, "k", {"block=64", "grid=1", "out=i32[64]", keys})))).at(0);
  };
  EXPECT_EQ(race("keys=i32[64]").severity(), Severity::Warning);
  EXPECT_THAT(race("keys=i32[64]").message, HasSubstr("made-up contents of keys"));
  EXPECT_EQ(race("keys=i32[64]:zeros").severity(), Severity::Error);
}

TEST(Verdicts, MadeUpKeysExcuseARaceOnlyWhereRealOnesMayBeDistinct) {
  const auto severityOf = [](const std::string& body) {
    const std::string source =
        "__global__ void k(int* out, const int* keys) { __shared__ int s[64]; const int t = threadIdx.x;\n"
        "const int key = keys[t] % 8; s[t] = 0; __syncthreads();\n" +
        body + "\n__syncthreads(); out[t] = s[t]; }";
    return faultsIn(traceAll(planFile(requestOf(source, "k", {"block=64", "grid=1", "out=i32[64]", "keys=i32[64]"}))))
        .at(0)
        .severity();
  };
  EXPECT_EQ(severityOf("++s[key];"), Severity::Error);
  EXPECT_EQ(severityOf("s[t] = t;\nout[t] = s[key];"), Severity::Error);
  EXPECT_EQ(severityOf("const int start = s[key];\ns[key] = t - start;"), Severity::Warning);
}

TEST(Verdicts, WhatTheCompilersSaveIsNotBlamed) {
  const FileLaunch launch{.arguments = {"out=i32[32]", "in=i32[32]"}};
  EXPECT_THAT(
      traceAll(planSource("__global__ void k(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x] & 255; }",
                          launch))
          .findings,
      IsEmpty());
  const TraceReport small = traceAll(planSource(R"(__global__ void k(int* out, const int* in) {
  int x = in[threadIdx.x], powers[4];
  for (int k = 0; k < 4; ++k) powers[k] = x = x * x + 1;
  out[threadIdx.x] = powers[in[31 - threadIdx.x] & 3]; })",
                                                launch));
  EXPECT_EQ(totalOf(small, Space::Local, Operation::Load).requests, 0U);
}

}  // namespace
}  // namespace warpdial::testing
