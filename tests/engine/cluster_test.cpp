// Thread block clusters: tracing them, their launches, and stepping one of their blocks.
#include <numeric>

#include "engine/analysis/cluster_limits.h"
#include "engine/base/clusters.h"
#include "engine/debug/debug_plan.h"
#include "engine/debug/inspection.h"
#include "engine/saved/command.h"
#include "engine/saved/file_format.h"
#include "tests/support/cluster_plans.h"

namespace warpdial::testing {
namespace {

using Words32 = std::vector<uint32_t>;

Plan planClusters(const std::string& kernel, const std::string& grid, const std::string& cluster) {
  return planFile(clusterRequest(kernel, grid, cluster));
}

/// The kernel's body starts on line 4, and has `s`, `t`, `rank`, `sync()` and `in(rank)`.
Plan planClusterBody(const std::string& body, const std::string& grid = "2", const std::string& cluster = "2") {
  return planFile(clusterRequest(
      "k", grid, cluster, R"(#define sync() asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory")
#define in(r) ((volatile int*)__cluster_map_shared_rank((const void*)s, r))
__global__ void k(unsigned* out) { __shared__ int s[64]; const int t = threadIdx.x, rank = __clusterRelativeBlockRank();
)" + body + "}"));
}

std::vector<Finding> clusterErrorsOf(const TraceReport& report) {
  std::vector<Finding> errors;
  std::ranges::copy_if(report.findings, std::back_inserter(errors), &Finding::isError);
  return errors;
}

auto isOnlyClusterError(FindingKind kind, int line) {
  return ElementsAre(AllOf(Field(&Finding::kind, kind), Field(&Finding::line, line)));
}

TEST(Clusters, EachBlockHasOnePlaceInOneCluster) {
  const ClusterGrid grid({.grid = {6, 4, 2}, .block = {}, .cluster = {3, 2, 1}});
  EXPECT_EQ(grid.count(), 8U);
  EXPECT_EQ(grid.clusterOf(10), 1U);
  EXPECT_EQ(grid.rankOf(10), 4U);
  for (uint64_t block = 0; block < 48; ++block)
    EXPECT_EQ(grid.blockOf(grid.clusterOf(block), grid.rankOf(block)), block);
}

TEST(Clusters, TheRegistersAndAddressesAreThoseOfTheHardware) {
  const auto wordsOf = [](const Plan& plan, Dim3 block) {
    const Words32 out = tracedOutput<uint32_t>(plan);
    const uint32_t* first = &out[64 * plan.launch().grid.index(block)];
    return Words32(first, first + 14);
  };
  EXPECT_THAT(wordsOf(planClusters("registers", "6,4,2", "3,2"), {4, 3, 1}),
              ElementsAre(111, 222, 110, 321, 4, 6, 1, 4, 0, 5, 0, 1, 0, 2048));
  EXPECT_THAT(wordsOf(planClusters("registers", "2,2", ""), {1, 1, 0}),
              ElementsAre(110, 221, 0, 111, 0, 1, 0, 0, 0, 0, 1, 1, 0, 2048));
}

TEST(Clusters, BlocksReadAndWriteEachOthersSharedMemory) {
  for (const char* cluster : {"1", "3", "2,2,2", "2,4,2"}) {
    const Plan plan = planClusters("exchange", "6,4,2", cluster);
    const ClusterGrid grid(plan.launch());
    Words32 expected(size_t{64} * 48);
    for (uint64_t i = 0; i < expected.size(); ++i) {
      const unsigned source = (grid.rankOf(i / 64) + 1 + (64 * grid.size() - i % 64)) % grid.size();
      expected[i] = 1000 * grid.blockOf(grid.clusterOf(i / 64), source) + 63 - i % 64;
    }
    EXPECT_EQ(tracedOutput<uint32_t>(plan), expected) << cluster;
    EXPECT_THAT(clusterErrorsOf(traceAll(plan)), IsEmpty()) << cluster;
  }
  const Words32 peers = tracedOutput<uint32_t>(planClusters("pairs", "4", ""));
  EXPECT_EQ(peers[2 * 64 + 5], 3005U);
  EXPECT_EQ(peers[3 * 64 + 5], 2005U);
}

TEST(Clusters, AtomicsReachOtherBlocks) {
  Words32 bins(size_t{4} * 64);
  for (unsigned i = 0; i < 4 * 64 * 5; ++i) ++bins[(i % 64 * (i % 64) + i / 256 * (i / 64 % 4)) % bins.size()];
  EXPECT_EQ(tracedOutput<uint32_t>(planClusters("histogram", "4", "4")), bins);
}

TEST(Clusters, AsynchronousStoresCompleteOnTheOtherBlocksBarrier) {
  const Plan plan = planClusters("ring", "4", "4");
  const Words32 out = tracedOutput<uint32_t>(plan);
  EXPECT_EQ(out[64], 64U * 36);
  EXPECT_EQ(out[2 * 64 + 5], 1005U + 9);
  const TraceReport report = traceAll(plan);
  EXPECT_THAT(clusterErrorsOf(report), IsEmpty());
  EXPECT_LT(report.work, 12'000U) << "waiting takes more than the work";
}

TEST(Clusters, ThreadsThatHaveExitedCountAsArrived) {
  const Words32 out = tracedOutput<uint32_t>(planClusters("leavers", "3", "3"));
  EXPECT_EQ(std::accumulate(out.begin(), out.end(), 0U), 2U * 40 * 7);
}

TEST(Clusters, ASampleTakesWholeClustersAndCoresShareTheGrid) {
  const Plan plan = planClusters("histogram", "40,10", "2,2");
  EXPECT_EQ(traceAndAnalyse(plan.job(), {.shownBlock = 45}).tracedBlocks, 12U);
  std::atomic<uint64_t> finished = 0;
  const TraceReport spread =
      traceAndAnalyse(plan.job(), {.allBlocks = true, .threads = 3, .finishedBlocks = &finished});
  EXPECT_EQ(spread.tracedBlocks, 400U);
  EXPECT_EQ(finished, 400U);
  EXPECT_EQ(totalOf(spread, Space::Global, Operation::Store).requests, 800U);
  EXPECT_THAT(clusterErrorsOf(spread), IsEmpty());
}

TEST(Clusters, AWaitThatAnotherBlockEndsIsNoHang) {
  const Plan flag = planClusterBody(R"(if (t == 0) s[0] = 0;
sync();
if (rank == 1 && t == 0) { int sum = 0; for (int i = 0; i < 9000; ++i) sum += in(0)[0] + 1; in(0)[0] = sum; }
while (in(0)[0] == 0) {}
out[64 * blockIdx.x + t] = in(0)[0];
sync();)");
  EXPECT_THAT(tracedOutput<uint32_t>(flag), Each(9000));
  const Plan across = planClusterBody(R"(volatile unsigned* flag = out;
if (blockIdx.x == 5 && t == 0) *flag = 3;
if (rank == 1) while (*flag == 0) {}
sync();
if (t == 1) out[64 * blockIdx.x + 1] = *flag;)",
                                      "6");
  EXPECT_EQ(tracedOutput<uint32_t>(across)[1], 3U);
}

TEST(Clusters, AHangAcrossAClusterIsFoundSoon) {
  const auto expectHang = [](const std::string& body, int line) {
    const TraceReport report = traceAll(planClusterBody(body));
    EXPECT_THAT(clusterErrorsOf(report), isOnlyClusterError(FindingKind::Hang, line)) << body;
    EXPECT_LT(report.work, 20'000U) << body;
  };
  expectHang("s[t] = 0; sync();\nwhile (in(1 - rank)[0] == 0) {}\nin(rank)[0] = 1;", 5);
  expectHang("s[t] = 0; sync();\nif (rank == 1) while (in(0)[0] == 0) {}\nsync();", 5);
  expectHang("if (rank == 1 && t < 32) __syncthreads();\nsync();", 5);
  expectHang("\nif (rank == 0) asm volatile(\"barrier.cluster.wait;\");", 5);
}

TEST(Clusters, ABadRankOrOffsetIsAFault) {
  const auto errorsAt = [](const std::string& place, const std::string& cluster) {
    return clusterErrorsOf(traceAll(
        planClusterBody("s[t] = 1; sync();\nout[64 * blockIdx.x + t] = " + place + ";\nsync();", "2", cluster)));
  };
  for (const char* cluster : {"1", "2"}) {
    const std::vector<Finding> errors = errorsAt("in(rank + 1)[t]", cluster);
    ASSERT_THAT(errors, isOnlyClusterError(FindingKind::OutOfBounds, 5));
    EXPECT_THAT(errors[0].message, HasSubstr(std::string("rank ") + cluster));
  }
  EXPECT_THAT(errorsAt("in(1 - rank)[t + 1]", "2"), isOnlyClusterError(FindingKind::OutOfBounds, 5));
  const Plan plain = planClusterBody(R"(s[t] = 1; sync();
asm volatile("ld.shared.u32 %0, [%1];" : "=r"(out[64 * rank + t]) : "l"(__cvta_generic_to_shared((int*)in(1))));
sync();)");
  EXPECT_THAT(clusterErrorsOf(traceAll(plain)), isOnlyClusterError(FindingKind::Trap, 5));
}

TEST(ClusterLaunch, EachLimitIsNamed) {
  const auto refusalOf = [](const char* kernel, const char* grid, const char* cluster, const char* gpu = "h100") {
    return errorOf([&] { planFile(clusterRequest(kernel, grid, cluster), {}, *findStoredProfile(gpu)); });
  };
  EXPECT_THAT(refusalOf("exchange", "4,3", "2,2"), HasSubstr("grid y is 3, but must be a multiple of cluster y"));
  EXPECT_THAT(refusalOf("pairs", "3", ""), HasSubstr("grid x is 3, but must be a multiple of cluster x"));
  EXPECT_THAT(refusalOf("exchange", "18", "18"), HasSubstr("over the limit of 16"));
  EXPECT_THAT(refusalOf("exchange", "4", "0"), HasSubstr("1 or more"));
  EXPECT_THAT(refusalOf("pairs", "4", "4"), HasSubstr("require a cluster of 2, but it was given 4"));
  const auto plain = [](const std::string& bounds, const char* gpu) {
    const std::string source = "__global__ void " + bounds + " k(unsigned* out) { *out = 1; }";
    return errorOf([&] { planFile(clusterRequest("k", "4", "4", source), {}, *findStoredProfile(gpu)); });
  };
  EXPECT_THAT(plain("", "a100"), HasSubstr("clusters need sm_90"));
  EXPECT_THAT(plain("__launch_bounds__(64, 1, 2)", "h100"), HasSubstr("__launch_bounds__ of 2"));
}

TEST(ClusterLaunch, AGridThatWasNotGivenGrowsToWholeClusters) {
  const std::string kernel = R"(__global__ void __cluster_dims__(3) k(float* p, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] = 1; })";
  for (const char* size : {"n=1", "n=1000", "n=4096"}) {
    const Plan plan = planFile(requestOf(kernel), {size, "block.x=128"});
    EXPECT_EQ(plan.launch().cluster, Dim3(3));
    EXPECT_EQ(plan.launch().grid.x % 3, 0U) << size;
  }
  const Plan stated = planFile(requestOf(kernel + "\nint main() { float* p; k<<<4, 32>>>(p, 128); }"));
  EXPECT_EQ(stated.launch().grid, Dim3(6));
  EXPECT_THAT(stated.experiment.badLaunches, ElementsAre(Field(&BadLaunch::message, HasSubstr("grid x is 4"))));
}

TEST(ClusterLaunch, TheHostsAttributeIsReadAndOtherwiseAPairIsGuessed) {
  const std::string kernel = R"(__global__ void k(int* p) { __shared__ int s; s = 1;
  p[blockIdx.x] = (size_t)__cluster_map_shared_rank(&s, 1); })";
  const Plan guessed = planFile(requestOf(kernel));
  EXPECT_EQ(guessed.launch().cluster, Dim3(2));
  EXPECT_THAT(guessed.manifest->file().notes, Contains(HasSubstr("guessed clusters of 2")));
  const std::string host = "\nint main() { const int size = 4; cudaLaunchAttribute a; a.val.clusterDim.x = size; }";
  EXPECT_EQ(planFile(requestOf(kernel + host)).launch().cluster, Dim3(4));
}

TEST(ClusterLaunch, ItIsHashedSavedAndSpelledInTheCommand) {
  const Plan plan = planClusters("exchange", "4,2", "2,2");
  EXPECT_NE(plan.experiment.hash(), planClusters("exchange", "4,2", "4").experiment.hash());
  EXPECT_THAT(commandFor(*plan.manifest, plan.settings, plan.profile, "k.cu", false), HasSubstr("--cluster 2,2,1"));
  const SavedExperiment saved{
      .kernel = nullptr, .file = plan.manifest->file().request, .settings = plan.settings, .profile = plan.profile};
  EXPECT_EQ(parseSaved(serialise(saved), "k.warpdial").file.value().cluster, (Extents{"2", "2", "1"}));
}

// The counts are those of cudaOccupancyMaxActiveClusters on an H200.
TEST(ClusterLaunch, AClusterMustFitInOneGpc) {
  const auto countsAt = [](int blocksPerSm) {
    std::vector<uint64_t> counts;
    counts.reserve(15);
    for (unsigned size = 2; size <= 16; ++size) counts.push_back(residentClusters(defaultProfile(), blocksPerSm, size));
    return counts;
  };
  EXPECT_THAT(countsAt(1), ElementsAre(66, 39, 30, 22, 17, 15, 15, 9, 7, 7, 7, 7, 7, 7, 7));
  EXPECT_THAT(countsAt(3), ElementsAre(198, 124, 92, 69, 62, 47, 45, 37, 30, 28, 28, 23, 21, 21, 21));
  EXPECT_THAT(countsAt(32), ElementsAre(528, 327, 248, 193, 163, 139, 124, 102, 88, 81, 74, 67, 65, 58, 58));
}

Words32 steppedWordsOf(debug::Stepper& stepper, debug::Moment moment) {
  stepper.seek(moment);
  Words32 words;
  for (const Region& region : stepper.regions()) {
    if (region.space == Space::Local) continue;
    Words32 own(region.bytes / 4);
    stepper.read({.space = region.space, .address = region.base}, 0, std::as_writable_bytes(std::span(own)));
    words.insert(words.end(), own.begin(), own.end());
  }
  return words;
}

TEST(ClusterStep, ABlockStepsForwardAndBackWhileItsClusterRuns) {
  for (const char* kernel : {"ring", "histogram"}) {
    const Plan plan = planClusters(kernel, "6", "3");
    debug::Stepper stepper(debug::makeDebugPlan(plan, sharedCompiler()).plan, 4);
    ASSERT_EQ(stepper.timeline()->whyCutShort, "") << kernel;
    const debug::Moment end = stepper.timeline()->end();
    std::vector<Words32> forward;
    forward.reserve(9);
    for (unsigned part = 0; part <= 8; ++part) forward.push_back(steppedWordsOf(stepper, end * part / 8));
    const Words32 traced = tracedOutput<uint32_t>(plan);
    EXPECT_TRUE(std::equal(&traced[size_t{4} * 64], &traced[size_t{5} * 64], &forward[8][size_t{4} * 64])) << kernel;
    for (const unsigned part : {7, 2, 8, 5, 0, 6}) EXPECT_EQ(steppedWordsOf(stepper, end * part / 8), forward[part]);
  }
}

TEST(ClusterStep, ItShowsOtherBlocksMemoryAndWhoWroteItsOwn) {
  const Plan usual = planClusterBody(R"(volatile int* next = in(1 - rank);
sync();
next[t] = 100 * rank + t;
sync();
out[64 * blockIdx.x + t] = s[t];
sync();)",
                                     "4");
  debug::Stepper stepper(debug::makeDebugPlan(usual, sharedCompiler()).plan, 3);
  const debug::LineInspection seen = debug::inspectLine(stepper, 8, 1, {"s[t]", "next[t]", "next"});
  EXPECT_EQ(seen.expressions[0].values[5].text(), "5");
  EXPECT_EQ(seen.expressions[1].values[5].text(), "105");
  EXPECT_THAT(seen.expressions[2].values[5].text(), HasSubstr("of rank 0"));
  EXPECT_THAT(debug::findWritersInBlock(stepper, debug::findElement(stepper, "s[9]").place).writes,
              ElementsAre(AllOf(Field(&debug::ElementWrite::block, 2), Field(&debug::ElementWrite::thread, 9),
                                Field(&debug::ElementWrite::line, 6))));
  EXPECT_THAT(debug::findWriters(usual, debug::findElement(stepper, "out[200]").place).writes,
              ElementsAre(Field(&debug::ElementWrite::block, 3)));
}

TEST(ClusterStep, AHangEndsTheSteps) {
  const auto endOf = [](const std::string& body) {
    return debug::Stepper(planClusterBody(body), 0).timeline()->whyCutShort;
  };
  EXPECT_THAT(endOf("s[t] = 0; sync();\nwhile (in(1 - rank)[0] == 0) {}\nin(rank)[0] = 1;"),
              HasSubstr("for ever on line 5"));
  EXPECT_THAT(endOf("s[t] = 0; sync();\nif (rank == 1) while (in(0)[0] == 0) {}\nsync();"),
              HasSubstr("for ever at the barrier on line 6"));
}

}  // namespace
}  // namespace warpdial::testing
