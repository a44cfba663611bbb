// Saving, opening, recovering and undoing, in the real window.
#include "engine/base/files.h"
#include "engine/saved/file_format.h"
#include "tests/ui/window_support.h"
#include "ui/controls/control_panel.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/shell/recent_files.h"

namespace warpdial::testing {
namespace {

using ui::View;
using ui::WindowDriver;

constexpr std::string_view kKeptSource = R"(#define STRIDE 8
__global__ void spread(float* out) {
  __shared__ float tile[32 * STRIDE];
  tile[threadIdx.x * STRIDE] = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = tile[(31 - threadIdx.x) * STRIDE];
}
void launch(float* out) { spread<<<1, 32>>>(out); }
)";

class Keeping : public ::testing::Test {
 protected:
  ui::WindowSetup setup(bool remembers = false) const {
    ui::WindowSetup result = WindowDriver::setupFor([this] { return deviceOf(gpu); });
    result.remembers = remembers;
    return result;
  }
  static int64_t knob(const WindowDriver& driver, const char* id) {
    return driver.scene().result->plan.settings.knobs.at(id);
  }

  std::shared_ptr<TracedGpu> gpu = std::make_shared<TracedGpu>();
  TemporaryFolder folder;
  std::string source = folder.write("spread.cu", kKeptSource);
  std::string path = folder / "work.warpdial";
};

TEST_F(Keeping, AnExperimentComesBackWholeAndReachesNoGpuUntilAsked) {
  WindowDriver first(setup());
  first.window().openPath(source);
  first.waitForRest();
  first.click("pin");
  first.step("block.x", -1);
  first.step("STRIDE", -1);
  first.window().plots().replace(View::Sectors, View::Sweep);
  first.click(View::Banks, {4.5, 1.5});
  first.waitForRest();
  ASSERT_TRUE(first.window().saveExperiment(path));
  std::filesystem::remove(source);

  WindowDriver second(setup());
  second.waitForRest();
  const int before = gpu->measurements;
  second.window().openPath(path);
  second.waitForRest();
  EXPECT_EQ(second.window().source().contents(), kKeptSource);
  EXPECT_EQ(second.scene().result->plan.settings, first.scene().result->plan.settings);
  EXPECT_EQ(second.scene().selection, first.scene().selection);
  EXPECT_EQ(second.window().plots().places(), first.window().plots().places());
  EXPECT_EQ(second.text("comparison"), first.text("comparison"));
  const std::string swept = summaryOf(first, View::Sweep);
  EXPECT_EQ(summaryOf(second, View::Sweep), swept.substr(0, swept.find("measured")) + "recorded");
  EXPECT_EQ(second.measurement().timing.value().origin, Origin::Recorded);
  EXPECT_EQ(second.measurement().timing.value().time.microseconds,
            first.measurement().timing.value().time.microseconds);
  EXPECT_FALSE(second.window().isWindowModified());

  second.window().source().change("// edited\n" + std::string(kKeptSource));
  second.waitForRest();
  EXPECT_EQ(second.measurement().timing.value().origin, Origin::Estimated);
  EXPECT_TRUE(second.window().isWindowModified());
  EXPECT_EQ(gpu->measurements, before);
  second.click("measure");
  second.waitForRest();
  EXPECT_EQ(second.measurement().timing.value().origin, Origin::Measured);
}

TEST_F(Keeping, AWindowThatStartsOnAnExperimentNeverOpensTheGpu) {
  ui::WindowSetup start = WindowDriver::setupFor([]() -> Device { throw std::logic_error("the GPU was opened"); });
  start.saved = loadSaved(start.savedPath = dataPath("saved/format-1-catalogue.warpdial"));
  WindowDriver driver(start);
  driver.waitForRest();
  EXPECT_THAT(driver.text("device"), Not(HasSubstr("opened")));
  EXPECT_THAT(driver.text("headline"), HasSubstr("recorded"));
  EXPECT_THAT(summaryOf(driver, View::Sweep), HasSubstr("6 of 6 points"));
}

TEST_F(Keeping, SourceThatDoesNotCompileIsSavedAllTheSame) {
  WindowDriver driver(setup());
  driver.window().openPath(source);
  driver.waitForPictures();
  driver.window().source().change(std::string(kKeptSource) + "__global__ void spread(");
  ASSERT_TRUE(driver.window().saveExperiment(path));
  EXPECT_THAT(loadSaved(path).file.value().program.source, ::testing::EndsWith("void spread("));
}

TEST_F(Keeping, FailuresToSaveOrOpenAreToldAndLoseNothing) {
  WindowDriver driver(setup());
  driver.step("padding", 1);
  std::string message;
  EXPECT_FALSE(answering(
      QMessageBox::Ok, [&] { return driver.window().saveExperiment(folder / "gone/a.warpdial"); }, &message));
  EXPECT_THAT(message, HasSubstr("No such file"));
  answering(
      QMessageBox::Ok, [&] { return driver.window().openPath(folder.write("new.warpdial", R"({"format": 7})")), true; },
      &message);
  EXPECT_THAT(message, HasSubstr("newer Warpdial"));
  EXPECT_EQ(knob(driver, "padding"), 1);

  ASSERT_TRUE(driver.window().saveExperiment(path));
  driver.step("padding", 1);
  EXPECT_TRUE(answering(
      QMessageBox::Save, [&] { return driver.window().close(); }, &message));
  EXPECT_THAT(message, HasSubstr("work.warpdial"));
  EXPECT_EQ(loadSaved(path).settings.knobs.at("padding"), 2);
}

TEST_F(Keeping, EditsOutlastAWindowThatNeverClosed) {
  const std::string edited = "// unsaved\n" + std::string(kKeptSource);
  const QDir recovery(qEnvironmentVariable("XDG_DATA_HOME") + "/warpdial/recovery", "*.warpdial");
  const auto kept = [&] { return recovery.entryList(QDir::Files).size(); };
  {
    WindowDriver doomed(setup(true));
    doomed.window().openPath(source);
    doomed.window().source().change(edited);
    WindowDriver::waitUntil([&] { return kept() == 1; });
    WindowDriver neighbour(setup(true));
    EXPECT_EQ(neighbour.window().findChild<QLabel*>("recovery"), nullptr);
  }
  WindowDriver driver(setup(true));
  driver.waitForRest();
  EXPECT_THAT(driver.text("recovery"), HasSubstr("spread.cu"));
  const int before = gpu->measurements;
  driver.click("restore");
  driver.waitForRest();
  EXPECT_EQ(driver.window().source().contents(), edited);
  EXPECT_EQ(titleOf(driver, View::Banks), "Bank conflicts: 8-way");
  EXPECT_EQ(gpu->measurements, before);
  EXPECT_EQ(readFile(source, 1000), kKeptSource);
  EXPECT_EQ(kept(), 1);
  driver.trigger("save");
  EXPECT_EQ(readFile(source, 1000), edited);
  EXPECT_EQ(kept(), 0);
}

TEST_F(Keeping, UndoAndRedoCoverKnobsKernelsEditsAndTheLaunch) {
  WindowDriver driver(setup());
  driver.step("padding", 2);
  driver.pickKernel("Copy");
  driver.trigger("undo");
  EXPECT_EQ(knob(driver, "padding"), 2);
  driver.trigger("undo");
  EXPECT_EQ(knob(driver, "padding"), 1);
  driver.trigger("redo");
  EXPECT_EQ(driver.widget<QDoubleSpinBox>("spin:padding").value(), 2);

  driver.window().openPath(source);
  driver.waitForPictures();
  driver.step("STRIDE", -1);
  driver.window().source().change("// edited\n" + std::string(kKeptSource));
  driver.waitForPictures();
  driver.window().launch().enter("block", "16");
  driver.waitForPictures();
  EXPECT_EQ(driver.scene().launch().block.x, 16U);
  driver.trigger("undo");
  EXPECT_EQ(driver.scene().launch().block.x, 32U);
  driver.trigger("undo");
  EXPECT_EQ(driver.window().source().contents(), kKeptSource);
  EXPECT_LT(knob(driver, "STRIDE"), 8);
  driver.trigger("undo");
  EXPECT_EQ(knob(driver, "STRIDE"), 8);
  for (int step = 0; step < 3; ++step) driver.trigger("redo");
  EXPECT_EQ(driver.scene().launch().block.x, 16U);
  EXPECT_FALSE(driver.widget<QAction>("action:redo").isEnabled());
}

TEST(History, ADragIsOneStep) {
  ui::History history;
  const auto start = ui::History::Clock::now();
  const auto record = [&](int64_t value, const char* kind, int milliseconds) {
    history.record({nullptr, nullptr, {{{"x", value}}, {}, {}, {}}, "x"}, kind,
                   start + std::chrono::milliseconds(milliseconds));
  };
  record(0, "", 0);
  for (int value = 1; value <= 5; ++value) record(value, "x", 100 * value);
  record(6, "x", 5000);
  EXPECT_EQ(history.undo().settings.knobs.at("x"), 5);
  EXPECT_EQ(history.undo().settings.knobs.at("x"), 0);
  EXPECT_FALSE(history.canUndo());
}

TEST_F(Keeping, RecentFilesAreRememberedAndOpen) {
  WindowDriver(setup(true)).window().openPath(source);
  WindowDriver driver(setup(true));
  auto& recent = driver.widget<QMenu>("recent");
  recent.aboutToShow();
  recent.actions().front()->trigger();
  WindowDriver::waitUntil([&] { return driver.scene().result->plan.kernel->name == "spread"; });
  EXPECT_EQ(driver.text("file"), "spread.cu");
}

}  // namespace
}  // namespace warpdial::testing
