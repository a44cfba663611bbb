// The counts that the first lessons ask a student to predict, and the overrun that the first one shows.
#include "engine/measure/benchmarker.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

TraceReport sampleOfKernel(std::string_view id, const Strings& knobs) {
  const Plan plan = planKernel(id, knobs);
  return traceAndAnalyse(plan.job(), {});
}

/// The sectors of the first warp's request, for each load of global memory.
std::vector<uint64_t> sectorsOfLoads(std::string_view id, const Strings& knobs) {
  std::vector<uint64_t> sectors;
  for (const AccessSummary& access : sampleOfKernel(id, knobs).accesses) {
    if (access.site.operation == Operation::Load) sectors.push_back(access.kept.at(0).cost.actual);
  }
  return sectors;
}

TEST(AddLesson, OpensOnOneBlockOfSixteenThreadsWithSmallNumbers) {
  const Plan plan = planKernel("add", {});
  EXPECT_EQ(plan.launch().grid, Dim3(1));
  EXPECT_EQ(plan.launch().block, Dim3(16));
  const auto sums = tracedOutput<float>(plan, "c");
  EXPECT_THAT(sums, SizeIs(16));
  for (const float sum : sums) EXPECT_TRUE(sum == std::floor(sum) && sum >= 0 && sum <= 14) << sum;
}

TEST(AddLesson, TwentyElementsOverrunOnlyWithoutTheGuard) {
  EXPECT_EQ(planKernel("add", {"n=20"}).launch().grid, Dim3(2));
  EXPECT_FALSE(sampleOfKernel("add", {"n=20"}).hasError());
  EXPECT_FALSE(sampleOfKernel("add", {"n=32", "guard=off"}).hasError());
  EXPECT_THAT(sampleOfKernel("add", {"n=20", "guard=off"}).findings,
              Contains(Field(&Finding::kind, FindingKind::OutOfBounds)));
}

TEST(AddLesson, ShowsTheBlocksThatItSpeaksOf) {
  EXPECT_EQ(typicalBlock(planKernel("add", {"block.x=4"})), 2U);
  EXPECT_EQ(typicalBlock(planKernel("add", {"n=20"})), 1U);
}

TEST(AddLesson, AnOverrunNeverReachesTheGpu) {
  const auto gpu = std::make_shared<TracedGpu>();
  Benchmarker benchmarker(deviceOf(gpu), sharedCompiler());
  const auto add = kernelNamed("add");
  const auto measure = [&](Strings knobs) {
    knobs.emplace_back("guard=off");
    return benchmarker.measure(add, settingsOf(*add, knobs), {});
  };
  for (const Strings& knobs : std::vector<Strings>{
           {"n=1"}, {"n=20", "block.x=8"}, {"block.x=1024"}, {"n=1048575", "block.x=2"}, {"n=1048576", "block.x=3"}}) {
    const Measurement overrun = measure(knobs);
    EXPECT_EQ(overrun.status, Status::Wrong) << join(knobs, " ");
    EXPECT_THAT(overrun.message, HasSubstr("not launched"));
  }
  EXPECT_EQ(gpu->measurements, 0);
  EXPECT_EQ(gpu->longestMicroseconds, 0);
  EXPECT_EQ(measure({}).status, Status::Timed);
  EXPECT_EQ(measure({"n=1024", "block.x=256"}).status, Status::Timed);
}

TEST(ImageLesson, FourBlocksCoverSixBySixAndColumnsAreFetchedOneByOne) {
  const Plan small = planKernel("image", {"n=6", "block.x=4", "block.y=4"});
  EXPECT_EQ(small.launch().grid, Dim3(2, 2));
  EXPECT_EQ(typicalBlock(small), 3U);
  EXPECT_THAT(sectorsOfLoads("image", {}), ElementsAre(4));
  EXPECT_THAT(sectorsOfLoads("image", {"direction=columns"}), ElementsAre(32));
}

TEST(DaxpyLesson, SmallBlocksFillHalfOfAnSmOrLessOnEveryGpu) {
  EXPECT_EQ(planKernel("daxpy", {"block.x=100"}).launch().warpsPerBlock(), 4U);
  for (const Profile& profile : storedProfiles()) {
    if (!profile.rates) continue;
    EXPECT_LE(planKernel("daxpy", {"block.x=32"}, profile).occupancy.fraction, 0.5) << profile.id;
    EXPECT_EQ(planKernel("daxpy", {"block.x=128"}, profile).occupancy.fraction, 1) << profile.id;
    // Eight blocks leave SMs idle, and so do the 16 in the lesson on streams.
    EXPECT_GT(profile.multiprocessors, 16) << profile.id;
  }
}

TEST(CopyLesson, NoStrideTakesMoreThanASectorALane) {
  EXPECT_THAT(sectorsOfLoads("copy", {"stride=8"}), ElementsAre(32));
  EXPECT_THAT(sectorsOfLoads("copy", {"stride=16"}), ElementsAre(32));
}

TEST(StructsLesson, TheLayoutSetsTheLoadsAndTheirSectors) {
  EXPECT_THAT(sectorsOfLoads("structs", {"layout=aos"}), ElementsAre(16));
  EXPECT_THAT(sectorsOfLoads("structs", {"layout=soa"}), ElementsAre(4));
  EXPECT_THAT(sectorsOfLoads("structs", {"layout=aos", "fields=4"}), ElementsAre(16, 16, 16, 16));
  EXPECT_THAT(sectorsOfLoads("structs", {"layout=soa", "fields=4"}), ElementsAre(4, 4, 4, 4));
  EXPECT_THAT(sectorsOfLoads("structs", {"layout=aligned", "fields=4"}), ElementsAre(16));
}

TEST(ScatterLesson, AWordTakesASectorAndARunOfThirtyTwoBytesWastesNone) {
  EXPECT_THAT(sectorsOfLoads("scatter", {"run=4"}), AllOf(Not(IsEmpty()), Each(32)));
  EXPECT_EQ(totalOf(sampleOfKernel("scatter", {"run=32"}), Space::Global, Operation::Load).total.ratio(), 1);
}

TEST(IntensityLesson, SixteenStepsAreFourFlopAByte) {
  const Experiment experiment = planKernel("intensity", {"steps=16"}).experiment;
  EXPECT_EQ(experiment.flops / static_cast<double>(experiment.usefulBytes), 4);
}

}  // namespace
}  // namespace warpdial::testing
