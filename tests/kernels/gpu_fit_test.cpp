// A lesson's {expressions}, and knobs whose defaults and stops follow the GPU.
#include "engine/experiment/gpu_fit.h"

#include <random>

#include "engine/experiment/kernel_files.h"
#include "engine/study/lesson_figures.h"
#include "engine/study/recorder.h"
#include "tests/support/support.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kKnobOfSets = R"("knobs": [{"id": "set", "values": [1048576, 4194304, 16777216]}])";

Manifest teachersKernel(const std::string& lesson, std::string_view fields = kKnobOfSets) {
  return manifestOf({{"manifest.json", fmt::format(R"({{"block": [32], "grid": [1], {}}})", fields)},
                     {"mine.cu", "__global__ void mine() {}"},
                     {"lesson.md", lesson}},
                    "mine", "mine");
}

Manifest fittedToStored(Manifest manifest, std::string_view gpu) {
  fitManifest(manifest, *findStoredProfile(gpu));
  return manifest;
}

TEST(GpuFit, WorksOutExpressionsInTextAndInLinks) {
  const Manifest kernel = teachersKernel(
      "{8 * sms}, {sms / 16}, {-sms}: [{l2_bytes / 3\nnear set as bytes}](set:set={min(l2_bytes / 3, 2^30) near set}) "
      "of {l2_bytes as bytes}");
  EXPECT_EQ(kernel.lesson, "1,056, 8.25, -132: [16 MiB](set:set=16777216) of 50 MiB");
  EXPECT_EQ(fittedToStored(kernel, "t4").lesson, "320, 2.5, -40: [1 MiB](set:set=1048576) of 4 MiB");
  EXPECT_EQ(fittedToStored(fittedToStored(kernel, "t4"), "h100").lesson, kernel.lesson);
}

TEST(GpuFit, ReadsALessonWithWindowsLineEnds) {
  EXPECT_EQ(teachersKernel("\xEF\xBB\xBF{l2_bytes\r\nas bytes} {l2_bytes / 3\tnear\r\n  set}").lesson,
            "50 MiB 16,777,216");
}

TEST(GpuFit, LeavesOrdinaryBracesAlone) {
  for (const std::string lesson :
       {"<<<{32, 8}, {1}>>> and {} and {x} and {2 + 2}", "`{sms}` and ``a ` {sms}``", "```\nint a[] = {sms};\n```\n",
        "\\{sms}", "{sms, 1} {the sms} {sms", "{l2_byts} {sms near nothing}", "$2^{10}$, \\frac{a}{b}, {set}, {_pi}"})
    EXPECT_EQ(fittedToStored(teachersKernel(lesson), "t4").lesson, lesson);
}

TEST(GpuFit, SizesMayUseEachOtherAndAFaultyOneIsNamed) {
  EXPECT_EQ(teachersKernel("{a}", R"("sizes": {"a": "b + 1", "b": "2 * c", "c": "sms"})").lesson, "265");
  const auto errorWith = [](std::string_view fields) { return errorOf([&] { teachersKernel("", fields); }); };
  EXPECT_THAT(errorWith(R"("sizes": {"a": "b", "b": "a"})"), HasSubstr("the size 'a'"));
  EXPECT_THAT(errorWith(R"("sizes": {"a": "l2_byts"})"), HasSubstr("'l2_byts' is not a number or a known name"));
  EXPECT_THAT(errorWith(R"("sizes": {"a": "sms near b"})"), HasSubstr("there is no knob 'b'"));
  EXPECT_THAT(errorWith(R"("sizes": {"sms": "4"})"), HasSubstr("the GPU's own"));
  EXPECT_THAT(errorWith(R"("sizes": {"a b": "4"})"), HasSubstr("letters, digits and _"));
  EXPECT_THAT(errorWith(R"("knobs": [{"id": "k", "values": [1], "step_on_gpu": "sms"}])"),
              HasSubstr("needs a 'range'"));
}

TEST(GpuFit, KeepsDefaultsAndStopsLegal) {
  const Manifest kernel = teachersKernel("", R"json("knobs": [
      {"id": "a", "range": [1, 100], "default_on_gpu": "sms", "step_on_gpu": "sms"},
      {"id": "b", "values": [32, 64, 128], "default_on_gpu": "sms"},
      {"id": "c", "range": [1, 9], "default_on_gpu": "0 / (sms - 40)", "step_on_gpu": "1 / (sms - 40)"}])json");
  EXPECT_EQ(kernel.knobs[0].initial, 100);
  EXPECT_EQ(kernel.knobs[1].initial, 128);
  const Manifest onT4 = fittedToStored(kernel, "t4");
  EXPECT_THAT(onT4.knobs[0].stops, ElementsAre(40, 80, 100));
  EXPECT_EQ(onT4.knobs[1].initial, 32);
  EXPECT_EQ(onT4.knobs[2].initial, 1);
  EXPECT_THAT(onT4.knobs[2].stops, ElementsAre(9));
}

TEST(GpuFit, AnyLessonCanBeFittedAndOnlyItsBracesChange) {
  const Strings pieces{"{",  "}", "sms", "l2_bytes", " near ", "set", " as bytes", "`", "```", "](",   ")",
                       "\\", "/", "0",   "^",        "1e308",  "-",   "\n",        "(", "\"",  "\xFF", "?"};
  std::mt19937 random(16);
  Manifest kernel = teachersKernel("");
  for (int trial = 0; trial < 2000; ++trial) {
    std::string inside;
    for (size_t count = random() % 9; count > 0; --count) inside += pieces[random() % pieces.size()];
    kernel.lesson = kernel.writtenLesson = "Before {" + inside + "} after";
    fitManifest(kernel, defaultProfile());
    ASSERT_TRUE(kernel.lesson.starts_with("Before ") && kernel.lesson.ends_with(" after")) << inside;
    const bool namesNumber = inside.find("sms") != std::string::npos || inside.find("l2_bytes") != std::string::npos;
    ASSERT_TRUE(namesNumber || kernel.lesson == kernel.writtenLesson) << inside;
  }
}

TEST(GpuFit, MakesNoCopyWhereNothingChanges) {
  EXPECT_EQ(fittedTo(kernelNamed("spill"), *findStoredProfile("t4")), kernelNamed("spill"));
  EXPECT_EQ(fittedTo(kernelNamed("waves"), *findStoredProfile("h200")), kernelNamed("waves"));
}

TEST(GpuFit, WavesOpensOnOneFullWaveOfEachGpu) {
  const Knob& released = *kernelNamed("waves")->findKnob("blocks");
  EXPECT_EQ(released.initial, 528);
  ASSERT_THAT(released.stops, SizeIs(32));
  for (size_t stop = 0; stop < 32; ++stop) EXPECT_EQ(released.stops[stop], 66 * static_cast<int64_t>(stop + 1));
  for (const Profile& profile : storedProfiles()) {
    const auto waves = fittedTo(kernelNamed("waves"), profile);
    const Plan plan = makePlan(waves, initialSettings(*waves), profile, sharedCompiler());
    EXPECT_EQ(plan.launch().grid.count(), plan.experiment.residentBlocks) << profile.id;
    const Knob& blocks = *waves->findKnob("blocks");
    EXPECT_EQ(blocks.stops.back(), 4 * blocks.initial) << profile.id;
    EXPECT_EQ(blocks.parse("2112"), 2112);
  }
}

TEST(GpuFit, CacheAndLatencyReachEachLevelOfEachGpu) {
  for (const Profile& profile : storedProfiles()) {
    for (const char* id : {"cache", "latency"}) {
      SCOPED_TRACE(profile.id + ' ' + id);
      const auto kernel = fittedTo(kernelNamed(id), profile);
      const std::vector<LessonLink> links = lessonLinks(*kernel);
      const auto setOf = [&](size_t link) { return static_cast<uint64_t>(links.at(link).settings.knobs.at("set")); };
      EXPECT_LE(setOf(0), 16U << 10);
      EXPECT_GE(setOf(1), 4 * profile.sharedBytesPerSm);
      EXPECT_LE(setOf(1), profile.l2Bytes / 2);
      EXPECT_GE(setOf(2), 10 * profile.l2Bytes);
    }
    // Each timed launch walks the same chains again, so they must not all fit in the L2.
    const auto latency = fittedTo(kernelNamed("latency"), profile);
    const Settings settings = resolve(*latency, initialSettings(*latency), profile);
    EXPECT_GT(instantiate(*latency, settings, profile).usefulBytes, profile.l2Bytes) << profile.id;
  }
}

TEST(GpuFit, ARecordingCoversTheLinksOfItsOwnGpu) {
  const Profile& t4 = *findStoredProfile("t4");
  const auto points = recordingPoints(*fittedTo(kernelNamed("waves"), t4), t4);
  EXPECT_TRUE(std::ranges::any_of(points, [](const Settings& point) { return point.knobs.at("blocks") == 41; }));
}

TEST(LessonOrigins, SayWhichFiguresAreEstimates) {
  const LessonFigures figures{.gpu = *findStoredProfile("t4"),
                              .byTarget = {{"a=1", {.text = "9 GB/s", .origin = Origin::Measured}},
                                           {"a=2", {.text = "est. 8 GB/s", .origin = Origin::Estimated}}}};
  EXPECT_EQ(figures.originWords("[x](set:a=1)"), "measured on a T4");
  EXPECT_EQ(figures.originWords("[x](set:a=2)"), "estimated for the T4");
  EXPECT_EQ(figures.originWords("[x](step:a=1) [y](set:a=3)"), "");
  EXPECT_EQ(figures.originSentence("[x](set:a=1) [y](set:a=2)"),
            "The figures were measured on an NVIDIA Tesla T4, but for the estimates, marked \"est.\".");
}

}  // namespace
}  // namespace warpdial::testing
