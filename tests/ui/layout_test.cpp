// What stands where in the window: the places of the plots, the folded controls, the zoom, and what is remembered.
#include "engine/platform/files.h"
#include "tests/ui/window_support.h"
#include "ui/controls/plot_places.h"
#include "ui/shell/fonts.h"

namespace warpdial::testing {
namespace {

using ui::View;
using ui::WindowDriver;

/// Less a panel and a title bar.
constexpr QSize kLaptopRoom(1366, 700);

class Layout : public ::testing::Test {
 protected:
  Layout() {
    window.resize(kLaptopRoom);
    driver.waitForRest();
  }
  ~Layout() override { ui::setZoom(1); }

  Strings viewsInSight() const {
    Strings names;
    for (const View view : plots.inSight()) names.emplace_back(view.name());
    return names;
  }
  bool isShown(const QString& name) { return driver.widget<QWidget>(name).isVisible(); }
  std::string verdict() { return driver.widget<QPushButton>("verdict").text().toStdString(); }

  WindowDriver driver{recordings};
  ui::MainWindow& window = driver.window();
  ui::PlotGrid& plots = *window.panes().plots;
};

TEST_F(Layout, TheFirstScreenHasThreeViewsAndTheMainSliders) {
  EXPECT_THAT(viewsInSight(), ElementsAre("bandwidth", "warps", "banks"));
  EXPECT_EQ(plots.large(), View("banks"));
  for (const char* name : {"slider:block.x", "slider:block.y", "slider:grid.x", "memory:shared", "slider:padding"})
    EXPECT_TRUE(isShown(name)) << name;
  EXPECT_FALSE(isShown("slider:grid.z"));
  driver.click("more-controls");
  EXPECT_TRUE(isShown("slider:grid.z"));
}

TEST_F(Layout, AKnobThatIsSetFromElsewhereUnfolds) {
  ASSERT_FALSE(isShown("slider:batch"));
  ui::SettingsModel& settings = window.experiment().settings();
  settings.move(findAxis(*settings.manifest(), "batch"), 2);
  EXPECT_TRUE(isShown("slider:batch"));
}

TEST_F(Layout, AViewWithNothingToShowGivesUpItsPlace) {
  driver.click("memory:global");
  EXPECT_THAT(viewsInSight(), ElementsAre("bandwidth", "warps", "sectors"));
  EXPECT_EQ(plots.large(), View("sectors"));
  driver.click("memory:shared");
  EXPECT_EQ(plots.large(), View("banks"));

  driver.click("memory:global");
  plots.showLarge(View("banks"));
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("shared memory"));
}

TEST_F(Layout, AChipPutsItsViewOrPageInTheLargePlace) {
  driver.click("chip:sectors");
  EXPECT_EQ(plots.large(), View("sectors"));
  driver.click("verdict");
  EXPECT_TRUE(window.panes().notes->findings().isVisible());
  EXPECT_TRUE(driver.widget<QPushButton>("chip:findings").isChecked());
  driver.click("chip:banks");
  EXPECT_FALSE(window.panes().notes->findings().isVisible());
  EXPECT_THAT(viewsInSight(), ElementsAre("bandwidth", "warps", "banks"));
}

TEST_F(Layout, TheLargePictureFollowsTheChosenAccess) {
  const auto& accesses = driver.scene().result->trace.accesses;
  const auto load = std::ranges::find(accesses, "in", &AccessSummary::buffer);
  ASSERT_NE(load, accesses.end());
  window.experiment().results().select(driver.scene().choosing(*load));
  EXPECT_EQ(plots.large(), View("sectors"));
  driver.click("worst");
  EXPECT_EQ(plots.large(), View("banks"));
}

TEST_F(Layout, APinSplitsTheLargePicture) {
  driver.click("pin");
  driver.step("padding", 1);
  driver.waitForPoint();
  EXPECT_THAT(viewsInSight(), ElementsAre("bandwidth", "banks", "changes"));
  const ui::Figure* before = plots.card(View("banks")).figureBefore();
  ASSERT_NE(before, nullptr);
  EXPECT_THAT(before->title().toStdString(), HasSubstr("32-way"));
  EXPECT_THAT(titleOf(driver, View("banks")), HasSubstr("none"));
  EXPECT_THAT(driver.text("comparison"), HasSubstr("× the pin"));
  driver.click("pin");
  EXPECT_EQ(plots.card(View("banks")).figureBefore(), nullptr);
  EXPECT_THAT(viewsInSight(), ElementsAre("bandwidth", "warps", "banks"));
}

TEST_F(Layout, StepHasTheThreadsInPlaceOfTheSliders) {
  driver.click("mode:step");
  EXPECT_THAT(viewsInSight(), ElementsAre("motion"));
  EXPECT_TRUE(window.panes().threads->isVisible() && window.panes().transport->isVisible());
  EXPECT_FALSE(isShown("slider:block.x"));
  driver.trigger("step");
  EXPECT_TRUE(driver.widget<QPushButton>("mode:explore").isChecked());
  EXPECT_EQ(plots.large(), View("banks"));
}

TEST_F(Layout, OnlyACheckedResultIsCalledRight) {
  EXPECT_EQ(verdict(), "✓ Result is right");
  driver.type("spin:block.x", 33);
  driver.waitForPoint();
  EXPECT_THAT(verdict(), Not(HasSubstr("right"))) << "an estimate checks no result";

  const TemporaryFolder folder;
  window.files().open(folder.write(
      "one.cu", "__global__ void k(float* x) { x[0] = threadIdx.x; }\nvoid f(float* x) { k<<<1, 64>>>(x); }"));
  WindowDriver::waitUntil([&] { return verdict() == "✗ 1 error"; });
  window.panes().source->source().change("__global__ void k(float* x) { oops }");
  WindowDriver::waitUntil([&] { return verdict() == "Not checked"; });
}

TEST_F(Layout, OpeningAnEditedFileAgainReturnsToItsEdits) {
  const TemporaryFolder folder;
  const std::string path = folder.write("one.cu", "__global__ void k(float* x) { x[threadIdx.x] = 1; }");
  const std::string edited = "__global__ void k(float* x) { x[threadIdx.x] = 2; }";
  window.files().open(path);
  driver.waitForPictures();
  window.panes().source->source().change(edited);
  driver.waitForPictures();
  driver.pickKernel("Copy");
  window.files().open(path);
  driver.waitForPictures();
  EXPECT_EQ(window.panes().source->source().contents(), edited);
}

TEST_F(Layout, EveryKernelFitsASmallScreenAlsoWhilePresenting) {
  auto& picker = driver.widget<QComboBox>("kernel");
  for (const bool presenting : {false, true}) {
    for (int kernel = 0; kernel < picker.count(); ++kernel) {
      driver.pickKernel(picker.itemText(kernel));
      EXPECT_EQ(window.size(), kLaptopRoom) << kernel;
      const auto& scroll = driver.widget<QScrollArea>("controls");
      EXPECT_LE(scroll.widget()->minimumSizeHint().width(), scroll.viewport()->width())
          << picker.currentText().toStdString();
    }
    EXPECT_EQ(ui::zoom() > 1.2, presenting);
    EXPECT_TRUE(window.panes().source->source().isVisible());
    driver.trigger("present");
  }
}

TEST_F(Layout, TheZoomStopsWhereTheWindowWouldOverflow) {
  driver.trigger("zoom-in");
  EXPECT_GT(ui::zoom(), 1.1);
  for (int press = 0; press < 6; ++press) driver.trigger("zoom-in");
  EXPECT_LT(ui::zoom(), 1.6);
  EXPECT_EQ(window.size(), kLaptopRoom);
  driver.trigger("zoom-reset");
  EXPECT_EQ(ui::zoom(), 1);
}

TEST(RememberedLayout, ComesBackAndCanBeReset) {
  ui::ExperimentSetup setup = WindowDriver::setupFor(recordings);
  setup.remembers = true;
  {
    WindowDriver first(setup);
    first.window().panes().plots->dock(View("occupancy")).toggleViewAction()->trigger();
    first.window().close();
  }
  WindowDriver driver(setup);
  driver.waitForRest();
  EXPECT_TRUE(driver.figure(View("occupancy")).isVisible());
  EXPECT_THAT(titleOf(driver, View("occupancy")), HasSubstr("100%"));
  driver.trigger("reset-layout");
  EXPECT_FALSE(driver.figure(View("occupancy")).isVisible());
  driver.window().close();
}

TEST(Values, AreNeverCutInTheMiddleOfANumber) {
  const QFontMetrics metrics(ui::codeFont(12));
  const QString note = "epsilon = 1.001e-05";
  EXPECT_EQ(ui::elideValue(metrics, note, metrics.horizontalAdvance("epsilon = 1.001e")), "epsilon = …");
  EXPECT_EQ(ui::elideValue(metrics, note, 1000), note);
}

TEST(Places, TheKernelsQuestionGetsTheLargeOne) {
  Manifest manifest;
  manifest.views = {"bandwidth", "steps", "unknown", "steps", "motion", "warps"};
  EXPECT_THAT(ui::firstPlacesOf(manifest), ElementsAre(View("steps"), View("bandwidth"), View("warps")));
  EXPECT_THAT(ui::fillPlaces(ui::firstPlacesOf(manifest), 3, [](View /*view*/) { return true; }),
              ElementsAre(View("steps")));
}

}  // namespace
}  // namespace warpdial::testing
