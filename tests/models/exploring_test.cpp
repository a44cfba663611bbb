// Moving controls, pinning, searching and cancelling.
#include "engine/experiment/lesson.h"
#include "tests/models/model_driver.h"

namespace warpdial::testing {
namespace {

TEST(ExploringModel, EveryLinkOfEveryLessonLeadsToARecordedPoint) {
  ModelDriver driver(setupOn());
  for (const auto& manifest : builtInCatalogue()) {
    driver.choose(manifest->id);
    EXPECT_EQ(driver.experiment.plots().places, manifest->views);
    const auto links = lessonLinks(*manifest);
    EXPECT_GE(links.size(), 3U) << manifest->id;
    for (const LessonLink& link : links) {
      SCOPED_TRACE(manifest->id + ' ' + link.target);
      driver.experiment.settings().apply(link.settings, link.axis.knob.id);
      driver.waitForPoint();
      EXPECT_EQ(driver.plan().settings, resolve(*manifest, link.settings, defaultProfile()));
      EXPECT_EQ(driver.measurement().status, meantToBeWrong(*manifest, link.settings) ? Status::Wrong : Status::Timed);
    }
  }
}

TEST(ExploringModel, ARefusedLaunchKeepsTheLastGoodResult) {
  ModelDriver driver(setupOn(std::make_shared<TracedGpu>()));
  driver.move("block.y", 33);
  EXPECT_THAT(driver.experiment.results().refusal(), HasSubstr("1024 threads"));
  EXPECT_EQ(driver.scene().launch().block, Dim3(32, 8));
  EXPECT_TRUE(driver.measurement().timing);
  driver.move("block.y", 32);
  EXPECT_EQ(driver.experiment.results().refusal(), "");
}

TEST(ExploringModel, ADragEndsOnItsLastPositionAndIsOneStep) {
  ModelDriver driver(setupOn(std::make_shared<TracedGpu>()));
  driver.choose("copy");
  const Axis stride = findAxis(driver.experiment.manifest(), "stride");
  for (int64_t value = 2; value <= 21; ++value) driver.experiment.settings().move(stride, value, ui::Gesture::Drag);
  driver.waitForRest();
  EXPECT_EQ(driver.knob("stride"), 21);
  EXPECT_EQ(driver.measurement().timing.value().usefulBytes, driver.plan().experiment.usefulBytes);
  driver.undo.undo();
  driver.waitForPoint();
  EXPECT_EQ(driver.knob("stride"), 1);
}

TEST(ExploringModel, AutomaticValuesFollowTheResult) {
  ModelDriver driver(setupOn());
  driver.choose("daxpy");
  const ui::SettingsModel& settings = driver.experiment.settings();
  EXPECT_EQ(settings.valueOf(findAxis(*settings.manifest(), "n")), driver.knob("n"));
  driver.move("n", 1024);
  EXPECT_EQ(settings.valueOf(findAxis(*settings.manifest(), "grid.x")), 1024 / driver.scene().launch().block.x);
}

TEST(ExploringModel, APinnedRunIsSetAgainstLaterOnesOfItsKernel) {
  ModelDriver driver(setupOn());
  driver.experiment.results().setPinned(true);
  driver.move("padding", 1);
  EXPECT_THAT(driver.scene().describePin(), ::testing::MatchesRegex("1\\.[678].*pinned run.*padding 0 → 1"));
  driver.choose("copy");
  EXPECT_EQ(driver.scene().pin, nullptr);
}

TEST(ExploringModel, FindBestMovesTheControls) {
  ModelDriver driver(setupOn());
  driver.choose("reduction");
  driver.experiment.startSearch();
  waitUntil([&] { return !driver.experiment.isSearching(); });
  driver.waitForPoint();
  EXPECT_EQ(driver.experiment.manifest().findKnob("method")->format(driver.knob("method")), "vector");
  EXPECT_GT(driver.measurement().timing.value().gbPerSecond(), 3000);
}

TEST(ExploringModel, OnlyTheStudiesInSightAreMeasured) {
  ModelDriver driver(setupOn());
  driver.waitForRest();
  EXPECT_FALSE(driver.scene().studies.limits);
  driver.experiment.showPlots({.places = {"limits"}}, {Study::Limits});
  driver.waitForRest();
  EXPECT_TRUE(driver.scene().studies.limits);
  EXPECT_FALSE(driver.scene().studies.roofline);
}

TEST(ExploringModel, NothingThatWasCancelledIsShown) {
  ModelDriver driver(setupOn());
  driver.experiment.settings().move(findAxis(driver.experiment.manifest(), "padding"), 3);
  driver.experiment.cancel();
  driver.waitForRest();
  EXPECT_EQ(driver.knob("padding"), 0);
  EXPECT_THAT(driver.experiment.results().refusal(), HasSubstr("cancelled"));
  driver.move("padding", 2);
  EXPECT_EQ(driver.knob("padding"), 2);
}

TEST(ExploringModel, TwoExperimentsSideBySideShareNothing) {
  ModelDriver left(setupOn());
  ModelDriver right(setupOn(std::make_shared<TracedGpu>()));
  left.experiment.results().setPinned(true);
  left.experiment.settings().move(findAxis(left.experiment.manifest(), "padding"), 1);
  right.choose("copy");
  left.waitForPoint();
  EXPECT_EQ(left.knob("padding"), 1);
  EXPECT_EQ(left.measurement().timing.value().origin, Origin::Recorded);
  EXPECT_EQ(right.measurement().timing.value().origin, Origin::Measured);
  EXPECT_EQ(right.scene().pin, nullptr);
  right.undo.undo();
  right.waitForPoint();
  EXPECT_EQ(right.knob("padding"), 0);
  EXPECT_TRUE(left.undo.canUndo());
}

}  // namespace

}  // namespace warpdial::testing
