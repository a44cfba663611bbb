// Estimates of kernels with mbarriers, bulk copies, wgmma, named barriers and clusters.
#include "engine/estimate/flop_counts.h"
#include "engine/estimate/flops.h"
#include "engine/estimate/hopper_rates.h"
#include "engine/estimate/machine_graph.h"
#include "engine/measure/sampled_lines.h"
#include "tests/support/launches.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

Plan planPipeline(const std::string& kernel, const Strings& knobs, const Strings& given = {}) {
  return planFile(requestOf(dataPath("hopper-times/kernels/pipelines.cu"), kernel, given), knobs);
}

double runsInPipeline(const Plan& plan, const Estimate& estimate, MachineKind kind) {
  const auto code = readMachineInstructions(*plan.kernel);
  double runs = 0;
  for (size_t index = 0; index < code.size(); ++index) {
    if (code[index].kind == kind) runs += estimate.lines.instructionRuns.at(index);
  }
  return runs;
}

double shareOfCause(const LineTimes& times, Cause cause) {
  double share = 0;
  for (const LineTime& line : times.lines) share += line.causes[static_cast<size_t>(cause)];
  return share;
}

TEST(HopperEstimates, CountEachProductCopyAndWaitOnce) {
  const Plan plan = planPipeline("product", {"N=1024", "K=512"});
  const Estimate estimate = estimateOf(plan);
  constexpr double kSteps = 64 * 8;  // Blocks, and the turns of each.
  EXPECT_DOUBLE_EQ(runsInPipeline(plan, estimate, MachineKind::WarpgroupProduct), kSteps * 8 * 4);
  EXPECT_DOUBLE_EQ(runsInPipeline(plan, estimate, MachineKind::BulkCopy), kSteps * 2);
  EXPECT_DOUBLE_EQ(runsInPipeline(plan, estimate, MachineKind::WaitAtMbarrier), kSteps * 9) << "however long they spin";
  EXPECT_FLOAT_EQ(estimate.traffic.tensorFlops, 2.0 * 1024 * 1024 * 512);
  EXPECT_EQ(estimate.timing.usefulBytes, 2 * 1024 * 512 * 2 + 1024 * 1024 * 4);
  const MemoryPath& path = estimate.traffic.path;
  EXPECT_FLOAT_EQ(path.l2ReadBytes, kSteps * 32768);
  EXPECT_FLOAT_EQ(path.sharedStoredBytes, kSteps * 32768);
  EXPECT_FLOAT_EQ(path.sharedLoadedBytes, kSteps * 2 * (64 + 128) * 128);
  EXPECT_GT(shareOfCause(estimate.lines, Cause::Wgmma), 0.2);
  EXPECT_GT(shareOfCause(estimate.lines, Cause::Mbarrier), 0.1);
  EXPECT_THAT(estimate.bandBasis, HasSubstr("lowers its clock"));
}

TEST(HopperEstimates, AMulticastReadsTheL2Once) {
  const Estimate estimate = estimateOf(planPipeline("sharedProduct", {"N=1024", "K=512"}));
  EXPECT_FLOAT_EQ(estimate.traffic.path.l2ReadBytes, 64 * 8 * (16384 + 8192));
  EXPECT_FLOAT_EQ(estimate.traffic.path.sharedStoredBytes, 64 * 8 * 32768);
  EXPECT_EQ(estimate.timing.usefulBytes, 2 * 1024 * 512 * 2 + 1024 * 1024 * 4);
}

TEST(HopperEstimates, WithOneStageACopyAndAProductTakeTurns) {
  const auto microseconds = [](const char* stages) {
    return estimateOf(planPipeline("product", {"N=512", "K=4096", stages})).timing.time.microseconds;
  };
  EXPECT_GT(microseconds("STAGES=1"), 1.8 * microseconds("STAGES=3"));
}

TEST(HopperEstimates, APersistentProductKeepsItsTensorCoresBusy) {
  const Estimate estimate = estimateOf(planKernel("hgemm", {"method=persistent", "n=4096"}));
  constexpr double kMicrosecondsOnH100 = 177;
  EXPECT_NEAR(estimate.timing.time.microseconds / kMicrosecondsOnH100, 1, 0.1);
  EXPECT_EQ(kLimitNames[estimate.terms.front().limit], "arithmetic");
  EXPECT_EQ(kCauseNames[estimate.lines.hottest()->mainCause()], "wgmma");
}

TEST(HopperEstimates, LargeClustersLeaveSomeSmsOut) {
  Plan plan = planPipeline("addNeighbour", {"N=4096", "CLUSTER=8"});
  plan.occupancy.blocksPerSm = 1;
  EXPECT_EQ(estimate::smsInUse(plan), 120);
}

TEST(HopperEstimates, TheTensorCeilingFollowsTheType) {
  const auto countsOf = [](Strings modifiers) {
    modifiers.insert(modifiers.begin(), "mma_async");
    return estimate::flopCountsOf(
        {.opcode = "wgmma", .modifiers = modifiers, .guard = {}, .operands = {}, .machineBytes = {}}, 4, 128);
  };
  const auto teraflopsOf = [](const estimate::FlopCounts& counts) {
    return peakGflopsOf(defaultProfile(), flopsIn({.tensorFlops = counts.tensor, .tensorWork = counts.tensorWork})) /
           1e3;
  };
  EXPECT_EQ(countsOf({"m64n256k16", "f32", "f16", "f16"}).tensor, 2 * 64 * 256 * 16);
  // The data sheet's figures.
  EXPECT_NEAR(teraflopsOf(countsOf({"m64n256k16", "f32", "bf16", "bf16"})), 989, 30);
  EXPECT_NEAR(teraflopsOf(countsOf({"m64n64k32", "f32", "e4m3", "e5m2"})), 1979, 60);
  EXPECT_NEAR(teraflopsOf(countsOf({"m64n8k8", "f32", "tf32", "tf32"})), 495, 15);
  EXPECT_NEAR(teraflopsOf(countsOf({"sp", "m64n64k32", "f32", "f16", "f16"})), 1979, 60);
}

TEST(HopperEstimates, AProfileOfAnEarlierReleaseGetsTheTrueTensorRates) {
  Profile old = defaultProfile();
  Rates& rates = old.rates.value();
  forEachOptionalRate(rates, [](const char* /*key*/, double& rate) { rate = 0; });
  rates.tensorPerCycle = 818.1;
  const std::string file = serialise(old);
  EXPECT_THAT(file, Not(HasSubstr("wgmma")));
  const Profile read = parseProfile(file, "old.json");
  EXPECT_NEAR(estimate::wgmmaPerCycleOf(read) / estimate::wgmmaPerCycleOf(defaultProfile()), 1, 0.03);
  EXPECT_NEAR(estimate::mmaPerCycleOf(read) / estimate::mmaPerCycleOf(defaultProfile()), 1, 0.03);
  EXPECT_EQ(estimate::wgmmaPerCycleOf(*findStoredProfile("a100")), 0);
}

TEST(HopperEstimates, SamplesOfWaitsGetTheirTrueCauses) {
  const Plan plan = planPipeline("product", {"N=1024", "K=512"});
  const auto code = readMachineInstructions(*plan.kernel);
  const auto firstOf = [&](MachineKind kind) {
    return std::ranges::find(code, kind, &MachineInstruction::kind) - code.begin();
  };
  // An H100 reports them so.
  InstructionTimes samples(code.size());
  samples.at(firstOf(MachineKind::WaitForProducts))[static_cast<size_t>(Cause::Barrier)] = 60;
  samples.at(firstOf(MachineKind::WaitAtMbarrier))[static_cast<size_t>(Cause::Memory)] = 30;
  samples.at(firstOf(MachineKind::Barrier) + 1)[static_cast<size_t>(Cause::Barrier)] = 10;
  const LineTimes times = linesOfSamples(*plan.kernel, samples, {});
  EXPECT_DOUBLE_EQ(shareOfCause(times, Cause::Wgmma), 0.6);
  EXPECT_DOUBLE_EQ(shareOfCause(times, Cause::Mbarrier), 0.3);
  EXPECT_DOUBLE_EQ(shareOfCause(times, Cause::Barrier), 0.1);
}

}  // namespace
}  // namespace warpdial::testing
