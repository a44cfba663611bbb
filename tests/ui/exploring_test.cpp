// Lessons, pins, the search, and the views that a kernel does not open on by default.
#include <QTest>

#include "engine/experiment/lesson.h"
#include "kernels/catalogue.h"
#include "tests/ui/window_support.h"
#include "ui/source/source_view.h"
#include "ui/views/occupancy_view.h"

namespace warpdial::testing {
namespace {

using namespace ui;

TEST(Exploring, EachKernelOpensOnSeveralViewsAndItsLessonsLinksSetTheControls) {
  WindowDriver driver(recordings);
  auto& lesson = driver.widget<QTextBrowser>("lesson");
  for (const auto& manifest : builtInCatalogue()) {
    driver.pickKernel(qs(manifest->title));
    EXPECT_GE(driver.window().panes().plots->inSight().size(), 2U) << manifest->id;
    // The whole lesson leaves out the answer of a prediction that is still open.
    const auto steps = lessonSteps(*manifest);
    for (size_t step = 0; step < steps.size(); ++step) {
      if (steps[step].isPrediction()) driver.window().panes().lesson->predict(step, kSkippedGuess);
    }
    const auto links = lessonLinks(*manifest);
    for (const LessonLink& link : links)
      EXPECT_THAT(lesson.toHtml().toStdString(), HasSubstr("href=\"set:" + link.target + '"'));
    Q_EMIT lesson.anchorClicked(QUrl(qs("set:" + links.back().target)));
    driver.waitForPictures();
    EXPECT_EQ(driver.scene().result->plan.settings, resolve(*manifest, links.back().settings, defaultProfile()));
  }
}

TEST(Exploring, APinnedRunIsSetAgainstLaterOnes) {
  WindowDriver driver(recordings);
  driver.waitForPoint();
  driver.click("pin");
  driver.step("padding", 1);
  driver.waitForPoint();
  WindowDriver::waitUntil([&] { return !driver.text("comparison").empty(); });
  EXPECT_THAT(driver.text("comparison"), HasSubstr("× the pin"));
  driver.pickKernel("Copy");
  EXPECT_TRUE(driver.widget<QPushButton>("pin").isChecked());
}

TEST(Exploring, FindBestMovesTheControls) {
  WindowDriver driver(recordings);
  driver.pickKernel("Reduction");
  driver.click("best");
  WindowDriver::waitUntil([&] { return !driver.widget<QPushButton>("best").isChecked(); });
  driver.waitForPoint();
  EXPECT_THAT(driver.scene().describeExperiment(), HasSubstr("method = vector"));
}

TEST(Exploring, TheStencilReadsEachElementSevenTimes) {
  WindowDriver driver(recordings);
  driver.pickKernel("Stencil");
  driver.window().panes().plots->showLarge(View("data"));
  driver.click("colours:count");
  EXPECT_THAT(summaryOf(driver, View("data")), HasSubstr("262 elements, up to 7 times each"));
  EXPECT_EQ(filledWith(driver.figure(View("data")), kLightTheme.ofSpeed(1)).size(), 250U);
}

TEST(Exploring, OneBlockMoreThanAWaveLeavesATail) {
  WindowDriver driver(recordings);
  driver.pickKernel("Copy");
  driver.window().panes().plots->showAlone(View("sms"));
  driver.type("spin:grid.x", 132 * 8 + 1);
  EXPECT_EQ(titleOf(driver, View("sms")), "Blocks onto SMs: 2 waves");
  EXPECT_THAT(summaryOf(driver, View("sms")), HasSubstr("leaves 131 SMs idle"));
  EXPECT_EQ(filledWith(driver.figure(View("sms")), kLightTheme.bad).size(), 1U);
}

TEST(Exploring, OccupancyAndTrafficFollowTheRegisters) {
  WindowDriver driver(recordings);
  driver.pickKernel("Spill");
  driver.window().panes().plots->showLarge(View("occupancy"));
  driver.step("words", 2);
  EXPECT_THAT(titleOf(driver, View("occupancy")), HasSubstr("limited by registers"));
  const auto curve =
      dynamic_cast<OccupancyView&>(driver.figure(View("occupancy"))).curve(OccupancyView::Registers).data();
  EXPECT_EQ(curve->findBegin(32, false)->value, 100);
  EXPECT_EQ(curve->findBegin(64, false)->value, 50);
  driver.window().panes().plots->showLarge(View("traffic"));
  EXPECT_THAT(summaryOf(driver, View("traffic")), Not(HasSubstr("spills")));
  driver.type("spin:registers", 24);
  EXPECT_THAT(summaryOf(driver, View("traffic")), HasSubstr("ptxas spills"));
}

TEST(Exploring, TheSweepRunsOverTheLastTwoKnobs) {
  WindowDriver driver(recordings);
  driver.pickKernel("Lookup");
  driver.window().panes().plots->showAlone(View("sweep"));
  driver.click("memory:shared");
  WindowDriver::waitUntil([&] { return driver.scene().studies.sweep.has_value(); });
  EXPECT_EQ(titleOf(driver, View("sweep")), "GB/s over memory and distinct");
  EXPECT_THAT(summaryOf(driver, View("sweep")), HasSubstr("128 of 128 points"));
  EXPECT_THAT(driver.figure(View("sweep")).tooltipAt({1.5, 31.5}).toStdString(),
              HasSubstr("memory = constant, distinct = 32: 66"));
}

TEST(Exploring, IntensityCrossesTheRidge) {
  WindowDriver driver(recordings);
  driver.pickKernel("Intensity");
  driver.window().panes().plots->showLarge(View("roofline"));
  const auto isDrawn = [&] { return driver.scene().studies.roofline && driver.scene().studies.limits; };
  WindowDriver::waitUntil(isDrawn);
  EXPECT_EQ(titleOf(driver, View("roofline")), "Roofline: under the memory roof");
  driver.type("spin:steps", 512);
  driver.waitForPoint();
  WindowDriver::waitUntil(isDrawn);
  EXPECT_EQ(titleOf(driver, View("roofline")), "Roofline: under the arithmetic roof");
}

TEST(Exploring, TheTimelineHasEveryChunk) {
  WindowDriver driver(recordings);
  driver.pickKernel("Streams");
  driver.window().panes().plots->showLarge(View("timeline"));
  driver.waitForPoint();
  EXPECT_THAT(summaryOf(driver, View("timeline")), HasSubstr("24 steps on 4 streams"));
  EXPECT_EQ(filledWith(driver.figure(View("timeline")), kLightTheme.accent).size(), 8U);
}

TEST(Exploring, TheSpeedupIsShownWithAndWithoutTransfers) {
  WindowDriver driver(recordings);
  driver.pickKernel("DAXPY");
  driver.window().panes().plots->showAlone(View("speedup"));
  WindowDriver::waitUntil([&] { return driver.scene().studies.speedup.value_or(Speedup()).points.size() >= 3; });
  EXPECT_THAT(summaryOf(driver, View("speedup")), HasSubstr("with transfers"));
}

TEST(Exploring, TheScrubberShowsADivergentPath) {
  WindowDriver driver(recordings);
  driver.pickKernel("Divergence");
  driver.window().panes().plots->showLarge(View("steps"));
  const auto& steps = driver.scene().steps();
  const auto alone = std::ranges::find_if(
      steps, [](const WarpStep& step) { return step.lanes == 1 && step.instruction->opcode == "xor"; });
  ASSERT_NE(alone, steps.end());
  EXPECT_EQ(steps.back().lanes, kAllLanes);
  driver.widget<QSlider>("step").setValue(static_cast<int>(alone - steps.begin()));
  EXPECT_THAT(summaryOf(driver, View("steps")),
              AllOf(::testing::StartsWith("Step "), HasSubstr("xor.b32"), HasSubstr("1 lane active")));
  EXPECT_EQ(driver.window().panes().source->source().selectedLine(), alone->line);
}

}  // namespace
}  // namespace warpdial::testing
