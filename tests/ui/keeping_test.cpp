// The window's questions, banners and menus for saving, opening and undoing. tests/models has what they do.
#include "engine/platform/files.h"
#include "engine/saved/file_format.h"
#include "tests/support/sources.h"
#include "tests/ui/window_support.h"
#include "ui/controls/control_panel.h"
#include "ui/files/launch_view.h"
#include "ui/model/source_document.h"
#include "ui/shell/recent_files.h"

namespace warpdial::testing {
namespace {

using ui::View;
using ui::WindowDriver;

class Keeping : public ::testing::Test {
 protected:
  ui::ExperimentSetup setup(bool remembers = false) const {
    ui::ExperimentSetup result = WindowDriver::setupFor([this] { return deviceOf(gpu); });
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

TEST_F(Keeping, AWindowThatStartsOnAnExperimentNeverOpensTheGpu) {
  ui::ExperimentSetup start = WindowDriver::setupFor([]() -> Device { throw std::logic_error("the GPU was opened"); });
  start.saved = loadSaved(start.savedPath = dataPath("saved/format-1-catalogue.warpdial"));
  WindowDriver driver(start);
  driver.waitForRest();
  EXPECT_THAT(driver.window().experiment().device().status(), Not(HasSubstr("opened")));
  EXPECT_THAT(driver.text("details"), HasSubstr("recorded"));
  EXPECT_THAT(summaryOf(driver, View("sweep")), HasSubstr("6 of 6 points"));
}

TEST_F(Keeping, ASavedExperimentBringsItsPlotsItsTitleAndAButtonForTheGpu) {
  WindowDriver driver(setup());
  driver.window().panes().plots->replace(View("sectors"), View("occupancy"));
  ASSERT_TRUE(driver.window().files().saveExperiment(path));
  WindowDriver second(setup());
  second.window().files().open(path);
  second.waitForRest();
  EXPECT_EQ(second.window().panes().plots->places(), driver.window().panes().plots->places());
  EXPECT_FALSE(second.window().isWindowModified());
  second.step("padding", 1);
  EXPECT_TRUE(second.window().isWindowModified());
  second.click("measure");
  second.waitForRest();
  EXPECT_THAT(second.text("details"), HasSubstr("measured"));
}

TEST_F(Keeping, UndoAndRedoMoveTheControlsAndTheEditor) {
  WindowDriver driver(setup());
  EXPECT_FALSE(driver.widget<QAction>("action:undo").isEnabled());
  driver.step("padding", 2);
  driver.trigger("undo");
  EXPECT_EQ(driver.widget<QDoubleSpinBox>("spin:padding").value(), 1);
  driver.trigger("redo");
  EXPECT_EQ(driver.widget<QDoubleSpinBox>("spin:padding").value(), 2);
  EXPECT_FALSE(driver.widget<QAction>("action:redo").isEnabled());

  driver.window().files().open(source);
  driver.waitForPictures();
  ui::SourceView& editor = driver.window().panes().source->source();
  editor.change("// edited\n" + std::string(kKeptSource));
  driver.trigger("undo");
  EXPECT_EQ(editor.contents(), kKeptSource);
}

TEST_F(Keeping, CtrlSKeepsAFilesEncodingOrAsksToChangeIt) {
  WindowDriver driver(setup());
  driver.window().files().open(folder.write("spread.cu", "// f\xFCr\r\n" + std::string(kKeptSource)));
  ui::SourceView& editor = driver.window().panes().source->source();
  editor.append("// é");
  driver.trigger("save");
  EXPECT_EQ(readFile(source, 1000), "// f\xFCr\r\n" + std::string(kKeptSource) + "// \xE9");
  editor.append("线");
  std::string question;
  EXPECT_TRUE(answering(
      QMessageBox::Yes, [&] { return driver.window().files().saveSource(); }, &question));
  EXPECT_THAT(question, HasSubstr("UTF-8"));
  EXPECT_EQ(readFile(source, 1000), "// für\r\n" + std::string(kKeptSource) + "// é线");
}

TEST_F(Keeping, ASecondWindowHasAnExperimentOfItsOwn) {
  WindowDriver driver(setup());
  driver.step("padding", 1);
  driver.trigger("new-window");
  for (QWidget* widget : QApplication::topLevelWidgets()) {
    auto* other = dynamic_cast<ui::MainWindow*>(widget);
    if (other == nullptr || other == &driver.window()) continue;
    WindowDriver::waitUntil([&] { return other->experiment().scene().result != nullptr; });
    EXPECT_EQ(other->experiment().scene().result->plan.settings.knobs.at("padding"), 0);
    delete other;
    EXPECT_EQ(knob(driver, "padding"), 1);
    return;
  }
  FAIL() << "there is no second window";
}

TEST_F(Keeping, FailuresToSaveOrOpenAreToldAndLoseNothing) {
  WindowDriver driver(setup());
  driver.step("padding", 1);
  std::string message;
  EXPECT_FALSE(answering(
      QMessageBox::Ok, [&] { return driver.window().files().saveExperiment(folder / "gone/a.warpdial"); }, &message));
  EXPECT_THAT(message, HasSubstr("No such file"));
  answering(
      QMessageBox::Ok,
      [&] { return driver.window().files().open(folder.write("new.warpdial", R"({"format": 7})")), true; }, &message);
  EXPECT_THAT(message, HasSubstr("newer Warpdial"));
  EXPECT_EQ(knob(driver, "padding"), 1);

  ASSERT_TRUE(driver.window().files().saveExperiment(path));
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
    doomed.window().files().open(source);
    doomed.window().panes().source->source().change(edited);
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
  EXPECT_EQ(driver.window().panes().source->source().contents(), edited);
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: 8-way");
  EXPECT_EQ(gpu->measurements, before);
  EXPECT_EQ(readFile(source, 1000), kKeptSource);
  EXPECT_EQ(kept(), 1);
  driver.trigger("save");
  EXPECT_EQ(readFile(source, 1000), edited);
  EXPECT_EQ(kept(), 0);
}

TEST_F(Keeping, RecentFilesAreRememberedAndOpen) {
  WindowDriver(setup(true)).window().files().open(source);
  WindowDriver driver(setup(true));
  auto& recent = driver.widget<QMenu>("recent");
  recent.aboutToShow();
  recent.actions().front()->trigger();
  WindowDriver::waitUntil([&] { return driver.scene().result->plan.kernel->name == "spread"; });
  EXPECT_EQ(driver.text("file"), "spread.cu");
}

}  // namespace
}  // namespace warpdial::testing
