// What the lessons say in words, held against the recordings.
#include "engine/experiment/lesson.h"
#include "engine/study/search.h"
#include "kernels/catalogue.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

/// The setting `first` takes from `least` to `most` times as long as `second`, for each useful byte or step.
struct Claim {
  std::string kernel;
  std::string first;
  std::string second;
  double least;
  double most;
};

TEST(Lessons, SayWhatWasRecorded) {
  const std::vector<Claim> claims{
      {"copy", "stride=2", "stride=1", 1.8, 2.5},
      {"copy", "offset=1", "stride=1", 1, 1.1},
      {"copy", "stride=1", "width=16", 1.2, 2},
      {"daxpy", "block.x=32", "block.x=256", 2, 4},
      {"daxpy", "block.x=128", "block.x=512", 0.97, 1.03},
      {"transpose", "padding=0", "padding=1", 1.6, 1.9},
      {"transpose", "padding=8", "padding=1", 1, 1.08},
      {"transpose", "padding=1,block.y=16,block.x=16", "padding=1", 1.1, 2},
      {"transpose", "padding=1,block.y=32,block.x=8", "padding=1,block.y=16,block.x=16", 1.1, 2},
      {"stencil", "memory=shared", "memory=global", 1.05, 2},
      {"stencil", "memory=texture", "memory=shared", 1, 2},
      {"stencil", "memory=global", "memory=global,items=4", 1.4, 2},
      {"scatter", "run=32", "run=64", 1.8, 2.1},
      {"scatter", "run=128", "order=linear", 1, 1.1},
      {"banks", "stride=32", "stride=2", 15, 17},
      {"banks", "stride=33", "stride=0", 0.95, 1.05},
      {"banks", "stride=32,swizzle=on", "stride=1", 0.95, 1.05},
      {"lookup", "distinct=32", "distinct=8", 3.8, 4.2},
      {"lookup", "memory=global,distinct=32", "distinct=1", 0.5, 1.02},
      {"rotate", "angle=90", "angle=0", 3, 6},
      {"rotate", "memory=texture,angle=90", "memory=texture,filter=nearest,angle=90", 0.97, 1.03},
      {"rotate", "angle=0", "memory=texture,angle=0", 0.9, 1.1},
      {"rotate", "memory=texture,angle=90", "memory=texture,angle=0", 0.95, 1.05},
      {"spill", "registers=24", "registers=255", 10, 50},
      {"spill", "index=dynamic", "registers=255", 8, 50},
      {"spill", "words=128", "registers=255", 1, 1.3},
      {"divergence", "lanes=1", "lanes=0", 1.7, 2},
      {"divergence", "lanes=3", "lanes=1", 1.7, 2.1},
      {"divergence", "mode=compute,lanes=1", "lanes=3", 0.95, 1.05},
      {"divergence", "lanes=3,work=1", "mode=compute,lanes=3,work=1", 0.9, 1.1},
      {"reduction", "method=interleaved", "method=strided", 1.4, 3},
      {"reduction", "method=strided", "method=sequential", 1, 1.15},
      {"reduction", "method=shuffle", "method=vector", 3, 5},
      {"matmul", "method=coalesced", "method=shared", 1.1, 1.8},
      {"matmul", "method=shared", "method=registers", 4, 7},
      {"histogram", "skew=100", "skew=0", 2, 5},
      {"histogram", "memory=shared,skew=100", "memory=shared,skew=0", 0.8, 1.02},
      {"intensity", "steps=16", "steps=1", 0.97, 1.05},
      {"intensity", "steps=1024", "steps=128", 6, 8},
      {"transfer", "host=pageable", "n=16777216", 2, 12},
      {"transfer", "n=16777216", "direction=d2h", 0.8, 1.25},
      {"transfer", "n=16777216", "direction=d2d", 24, 80},
      {"streams", "streams=1", "streams=4", 1.4, 3},
      {"streams", "copies=off,blocks=16,streams=1", "copies=off,blocks=16,streams=8", 6, 8},
      {"streams", "copies=off,streams=1", "copies=off,streams=8", 1, 1.25},
      {"waves", "blocks=529", "blocks=528", 1.8, 2.1},
      {"waves", "blocks=529", "blocks=1056", 1.8, 2.1},
      {"waves", "blocks=66", "blocks=528", 7, 8.2},
      {"cache", "set=8388608", "set=65536", 2.5, 3.6},
      {"cache", "set=1073741824", "set=8388608", 2.5, 3.6},
      {"latency", "set=1073741824,warps=1", "set=1073741824,warps=32", 25, 33},
      {"latency", "set=1073741824,chains=4,warps=8", "set=1073741824,warps=32", 0.9, 1.25}};
  Benchmarker benchmarker(openDevice({"h100", {}}), sharedCompiler());
  for (const Claim& claim : claims) {
    const auto manifest = kernelNamed(claim.kernel);
    const auto speed = [&](const std::string& link) {
      return benchmarker.measure(manifest, parseLessonLink(*manifest, link).settings, {})
          .timing.value_or(Timing())
          .gbPerSecond();
    };
    EXPECT_THAT(speed(claim.second) / speed(claim.first), AllOf(::testing::Ge(claim.least), ::testing::Le(claim.most)))
        << claim.kernel << ": " << claim.first << " against " << claim.second;
  }
}

TEST(FindBest, KeepsTheProblemAndComesCloseToEveryRecordedSetting) {
  Benchmarker benchmarker(openDevice({"h100", {}}), sharedCompiler());
  const auto stencil = kernelNamed("stencil");
  const Best best = findBest(stencil, settingsOf(*stencil, {"radius=3"}), benchmarker, std::chrono::seconds(60));
  EXPECT_EQ(best.settings.knobs.at("radius"), 3);
  EXPECT_EQ(best.settings.knobs.at("items"), 4);
  EXPECT_FALSE(meantToBeWrong(*stencil, best.settings));
  const Recording recording = storedRecording(*stencil, defaultProfile()).value();
  for (const auto& [key, measurement] : recording.points) {
    if (!measurement.timing || key.knobs.at("radius") != 3 || key.knobs.at("n") != best.settings.knobs.at("n"))
      continue;
    EXPECT_GE(best.measurement.timing.value().gbPerSecond(), 0.98 * measurement.timing->gbPerSecond());
  }
}

}  // namespace
}  // namespace warpdial::testing
