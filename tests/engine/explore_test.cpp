#include <future>

#include "engine/schedule/explorer.h"
#include "engine/study/recorder.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"
#include "tests/support/traced_gpu.h"

namespace warpdial::testing {
namespace {

Measurement measureOn(const Device& device, const std::shared_ptr<const Manifest>& manifest,
                      const Strings& assignments) {
  return Benchmarker(device, sharedCompiler()).measure(manifest, settingsOf(*manifest, assignments), {});
}

const Device& recorded() {
  static const Device device = openDevice({.id = "h100"});
  return device;
}

TimeSpread sampleFrom(const std::vector<Sample>& cycle, const MeasureOptions& options) {
  size_t next = 0;
  return sampleTimes(options, [&] { return cycle[next++ % cycle.size()]; }, {});
}

TEST(Sampling, StopsWhenSettledOrOutOfTime) {
  EXPECT_EQ(sampleFrom({{100}}, {}).samples, 21);
  EXPECT_EQ(sampleFrom({{1e6}}, {}).samples, 3);
  const TimeSpread noisy = sampleFrom({{.microseconds = 900}, {.microseconds = 1000}, {.microseconds = 1100}}, {});
  EXPECT_GT(noisy.samples, 21);
  EXPECT_EQ(std::tuple(noisy.lowMicroseconds, noisy.microseconds, noisy.highMicroseconds), std::tuple(900, 1000, 1100));
}

TEST(Sampling, DiscardsThrottledSamplesUnlessAllAre) {
  const TimeSpread some = sampleFrom(
      {{.microseconds = 500, .throttled = true}, {.microseconds = 500, .throttled = true}, {.microseconds = 100}}, {});
  EXPECT_EQ(some.highMicroseconds, 100);
  EXPECT_FALSE(some.throttled);
  EXPECT_TRUE(sampleFrom({{500, true}}, {}).throttled);
}

TEST(Gpus, ThatCannotBeUsedSayWhy) {
  const NvrtcInfo nvrtc13{.major = 13, .minor = 0, .architectures = {75, 80, 90}};
  EXPECT_FALSE(incompatibility(90, 13000, nvrtc13));
  EXPECT_FALSE(incompatibility(61, 12020, {12, 9, {50, 61, 90}}));
  EXPECT_THAT(incompatibility(61, 13000, nvrtc13).value_or(""), AllOf(HasSubstr("sm_61"), HasSubstr("12.9")));
  EXPECT_THAT(incompatibility(90, 12040, nvrtc13).value_or(""), AllOf(HasSubstr("driver"), HasSubstr("12.9")));
  EXPECT_THAT(incompatibility(75, 11040, nvrtc13).value_or(""), HasSubstr("525"));
  EXPECT_THAT(incompatibility(130, 13000, nvrtc13).value_or(""), HasSubstr("newer"));
}

TEST(Benchmarker, AWrongResultGetsNoBandwidth) {
  const Device device = deviceOf(std::make_shared<TracedGpu>());
  EXPECT_EQ(measureOn(device, kernelNamed("daxpy"), {"n=1000"}).status, Status::Timed);
  const Measurement wrong = measureOn(device, edited("daxpy", "a * x[i] + y[i]", "a * x[i] - y[i]"), {"n=1000"});
  EXPECT_EQ(wrong.status, Status::Wrong);
  EXPECT_THAT(wrong.message, HasSubstr("y[0] is"));
  EXPECT_FALSE(wrong.timing);
}

TEST(TimeLimit, NoLaunchRunsPastItNorAnyProbe) {
  for (const bool display : {true, false}) {
    for (const Strings& slow :
         {Strings{"grid.x=1", "block.x=1"}, Strings{"grid.x=2147483647", "grid.y=65535"}, Strings{"grid.x=2"}}) {
      const auto gpu = std::make_shared<TracedGpu>();
      gpu->limits.drivesDisplay = display;
      const Measurement measurement = measureOn(deviceOf(gpu), kernelNamed("copy"), slow);
      EXPECT_EQ(measurement.status, Status::Timed);
      EXPECT_LE(gpu->longestMicroseconds, display ? 200e3 : 2e6);
      // Two blocks need half a second.
      EXPECT_EQ(measurement.message.starts_with("Shrunk to"), display || slow.size() == 2) << measurement.message;
    }
  }
}

TEST(TimeLimit, LeavesAnOrdinaryLaunchAlone) {
  const auto gpu = std::make_shared<TracedGpu>();
  gpu->limits.drivesDisplay = true;
  const Measurement measurement = measureOn(deviceOf(gpu), kernelNamed("transpose"), {});
  EXPECT_FALSE(measurement.shrunkTo);
  EXPECT_EQ(measurement.timing.value().usefulBytes, 2U << 30);
}

TEST(Recordings, CoverEveryPromisedPointOfTodaysSource) {
  Benchmarker benchmarker(recorded(), sharedCompiler());
  for (const auto& manifest : builtInCatalogue()) {
    for (const Settings& settings : recordingPoints(*manifest, defaultProfile())) {
      const Measurement measurement = benchmarker.measure(manifest, settings, {});
      ASSERT_NE(measurement.status, Status::NotRecorded)
          << manifest->id << ": " << measurement.message << "; see docs/development.md";
      ASSERT_TRUE(!measurement.timing || measurement.timing->origin == Origin::Recorded);
    }
  }
}

TEST(Recordings, InventNothing) {
  const Measurement between = measureOn(recorded(), kernelNamed("copy"), {"block.x=100"});
  EXPECT_EQ(between.status, Status::NotRecorded);
  EXPECT_FALSE(between.timing);
  EXPECT_THAT(measureOn(recorded(), edited("copy", "// Copies", "// Moves"), {}).message,
              HasSubstr("source has changed"));
}

TEST(Recordings, SurviveARoundTrip) {
  Benchmarker benchmarker(deviceOf(std::make_shared<TracedGpu>()), sharedCompiler());
  const std::string text = serialise(record(kernelNamed("daxpy"), benchmarker, [](size_t, size_t) {}));
  const Recording again = parseRecording(text, "daxpy.json");
  EXPECT_GT(again.points.size(), 2 * 266U);
  EXPECT_EQ(serialise(again), text);
  EXPECT_THAT(errorOf([&] { parseRecording(text.substr(0, 500), "daxpy.json"); }), HasSubstr("daxpy.json"));
}

TEST(LatestWorker, CancelsTheRunningJobAndSkipsOvertakenOnes) {
  std::promise<void> started;
  std::promise<void> proceed;
  std::promise<std::vector<int>> finished;
  std::vector<int> ran;
  LatestWorker worker;
  worker.submit([&](const std::stop_token& stop) {
    started.set_value();
    proceed.get_future().wait();
    ran.push_back(stop.stop_requested() ? -1 : 1);
  });
  started.get_future().wait();
  worker.submit([&](const std::stop_token&) { ran.push_back(2); });
  worker.submit([&](const std::stop_token&) { finished.set_value(ran); });
  proceed.set_value();
  EXPECT_THAT(finished.get_future().get(), ElementsAre(-1));
}

}  // namespace
}  // namespace warpdial::testing
