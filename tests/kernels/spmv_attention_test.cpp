// The counts that the lessons of spmv and attention give.
#include "engine/analysis/traffic.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// The first warp's first load of the matrix's values.
KeptRequest firstLoadOfValues(const Strings& assignments) {
  const TraceReport report = traceAndAnalyse(planKernel("spmv", assignments).job(), {.blocks = {0}});
  for (const AccessSummary& access : report.accesses) {
    if (access.buffer == "values" && !access.kept.empty()) return access.kept.front();
  }
  return {};
}

TEST(SpmvLesson, OnlyAThreadForEachRowOfCsrIsNotCoalesced) {
  EXPECT_EQ(firstLoadOfValues({"method=thread"}).cost.actual, 32U);
  EXPECT_EQ(firstLoadOfValues({"method=warp"}).cost.actual, 4U);
  EXPECT_EQ(firstLoadOfValues({"method=ell"}).cost.actual, 4U);
  EXPECT_EQ(firstLoadOfValues({"method=warp", "length=4"}).request.lanes, 0xFU);
}

TEST(SpmvLesson, SkewedRowsHaveAsManyEntriesButFifteenInSeventeenOfEllsAreZeros) {
  const auto valuesAt = [](const Strings& assignments) {
    const Experiment experiment = planKernel("spmv", assignments).experiment;
    return experiment.buffers[experiment.bufferIndex("values")].rule.count;
  };
  EXPECT_EQ(valuesAt({"rows=skewed"}), valuesAt({}));
  EXPECT_EQ(valuesAt({"method=ell"}), valuesAt({}));
  EXPECT_EQ(2 * valuesAt({"rows=skewed", "method=ell"}), 17 * valuesAt({}));
}

TEST(SpmvLesson, EllMultipliesByTheSameMatrixAsCsr) {
  const auto productBy = [](const char* method) {
    return tracedOutput<float>(planKernel("spmv", {"n=100", "length=4", "rows=skewed", method}), "y");
  };
  EXPECT_THAT(productBy("method=ell"), ::testing::Pointwise(::testing::FloatNear(1e-4F), productBy("method=thread")));
}

TEST(AttentionLesson, TheScoresCrossFourTimesUnlessTheyStayInTiles) {
  const auto mebibytesInDram = [](const Strings& assignments) {
    const Plan plan = planKernel("attention", assignments);
    // The window traces no more of a block than this.
    const TraceReport report = traceAndAnalyse(plan.job(), {.blockBudget = 1'000'000, .blocks = {0}});
    EXPECT_FALSE(report.truncated);
    return bytesBothWays(totalTraffic(trafficOfLaunches(plan.job(), report, plan.profile.l2Bytes)).dram) >> 20;
  };
  EXPECT_EQ(mebibytesInDram({"method=plain"}), 4 * 256 + 32U);
  EXPECT_EQ(mebibytesInDram({"method=tiled"}), 32U);
  EXPECT_EQ(mebibytesInDram({"method=plain", "n=2048"}), 4 * 1024 + 64U);
  EXPECT_EQ(mebibytesInDram({"method=tiled", "n=2048"}), 64U);
}

TEST(AttentionLesson, TheTiledKernelKeepsItsArraysInRegisters) {
  const KernelResources resources = planKernel("attention", {"method=tiled"}).kernel->resources;
  EXPECT_EQ(resources.stackBytes, 0U);
  EXPECT_EQ(resources.spillBytes, 0U);
}

}  // namespace
}  // namespace warpdial::testing
