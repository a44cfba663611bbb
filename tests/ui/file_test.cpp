// The editor, the tabs and the questions for a user's own file. tests/models has what happens behind them.
#include <QComboBox>
#include <QMessageBox>
#include <QTableView>
#include <QTest>

#include "engine/platform/files.h"
#include "tests/support/sources.h"
#include "tests/ui/window_support.h"
#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/model/source_document.h"
#include "ui/source/findings_view.h"

namespace warpdial::testing {
namespace {

using ui::View;
using ui::WindowDriver;

std::string with(std::string_view from, std::string_view to) {
  return std::string(kEditedSource).replace(kEditedSource.find(from), from.size(), to);
}

class FileInWindow : public ::testing::Test {
 protected:
  FileInWindow() {
    window.files().open(path);
    driver.waitForPoint();
  }

  void edit(const std::string& text) {
    window.panes().source->source().change(text);
    driver.waitForPictures();
  }
  void showTab(QWidget& tab) { driver.widget<QTabWidget>("notes").setCurrentWidget(&tab); }

  TemporaryFolder folder;
  std::string path = folder.write("turn.cu", kEditedSource);
  WindowDriver driver{standIn};
  ui::MainWindow& window = driver.window();
};

TEST_F(FileInWindow, ShowsCostsAndErrorsOnTheirLines) {
  EXPECT_EQ(window.panes().source->source().badge(6), "32×");

  edit(with("__syncthreads();", "oops;"));
  EXPECT_THAT(window.panes().source->source().cardText(5).toStdString(), HasSubstr("oops"));
  EXPECT_THAT(driver.text("notice"), HasSubstr("does not compile"));
  edit(with("__syncthreads();", ""));
  EXPECT_EQ(window.panes().source->source().badge(4), "race");

  WindowDriver::waitUntil([&] { return window.experiment().results().fixes().has_value(); });
  EXPECT_EQ(driver.widget<QPushButton>("remedy:0").text(), "Add the barrier");
  driver.click("remedy:0");
  driver.waitForPoint();
  EXPECT_NE(window.panes().source->source().badge(4), "race");
  EXPECT_THAT(driver.text("applied"), HasSubstr("no race"));
}

TEST_F(FileInWindow, TheVerdictIsInSightAndAWarningIsMarked) {
  EXPECT_THAT(driver.text("launch-verdict"), HasSubstr("No error in"));
  edit(with("__syncthreads();", ""));
  EXPECT_THAT(driver.text("launch-verdict"), ::testing::ContainsRegex("^[0-9]+ errors? in"));
  edit(with("__syncthreads();", "oops;"));
  EXPECT_EQ(driver.text("launch-verdict"), "Not checked");
  edit(
      "__global__ void turn(float* out) {\n  __shared__ volatile float cell[4];\n  if (blockIdx.x + threadIdx.x == 0) "
      "*out = cell[1];\n}");
  driver.waitForPoint();
  EXPECT_EQ(window.panes().source->source().badge(3), "warn");
  EXPECT_TRUE(driver.widget<QLabel>("launch-verdict").isVisible());
}

TEST_F(FileInWindow, AFixIsAppliedByItsButtonAndUndoneInTheEditor) {
  WindowDriver::waitUntil([&] { return window.experiment().results().fixes().has_value(); });
  EXPECT_EQ(driver.widget<QPushButton>("remedy:1").text(), "Pad by 1");
  driver.click("remedy:1");
  driver.waitForPoint();
  EXPECT_EQ(window.panes().source->source().contents(), with("[TILE][TILE]", "[TILE][TILE + 1]"));
  EXPECT_EQ(window.panes().source->source().badge(6), "1×");
  EXPECT_THAT(driver.text("applied"), AllOf(HasSubstr("unchanged"), HasSubstr("buys nothing")));
  window.panes().source->source().undo();
  driver.waitForPictures();
  EXPECT_EQ(window.panes().source->source().badge(6), "32×");
  EXPECT_FALSE(window.experiment().document().isModified());
}

TEST_F(FileInWindow, TheLaunchHasRowsForTheUsersVariablesAndForAMapsBuffer) {
  ui::LaunchView& launch = window.panes().notes->launch();
  const auto hasCell = [&](const char* text) { return !launch.findItems(text, Qt::MatchExactly).isEmpty(); };
  edit(
      "namespace cub { __device__ int theirs = 1; }\n__device__ int ours = 2;\n"
      "__global__ void turn(const float* in, float* out) { out[threadIdx.x] = in[0] + ours + cub::theirs; }");
  WindowDriver::waitUntil([&] { return hasCell("ours"); });
  EXPECT_FALSE(hasCell("theirs"));

  launch.enter("in", "tensormap(pixels, dims=[32], box=[32])");
  WindowDriver::waitUntil([&] { return hasCell("pixels"); });
  EXPECT_TRUE(hasCell("missing"));
  launch.enter("pixels", "f32[32]");
  WindowDriver::waitUntil([&] { return !hasCell("missing"); });
  EXPECT_TRUE(hasCell("pixels"));
}

TEST_F(FileInWindow, OverwritesNothingUnasked) {
  edit(with("TILE 32", "TILE 4"));
  const std::string theirs = with("TILE 32", "TILE 8");
  folder.write("turn.cu", theirs);
  WindowDriver::waitUntil([&] { return driver.widget<QPushButton>("reload").isVisible(); });
  EXPECT_THAT(window.panes().source->source().contents(), HasSubstr("TILE 4"));
  EXPECT_FALSE(answering(QMessageBox::Cancel, [&] { return window.files().saveSource(); }));
  EXPECT_FALSE(answering(QMessageBox::Cancel, [&] { return window.close(); }));
  EXPECT_EQ(readFile(path, 1000), theirs);
  EXPECT_TRUE(answering(QMessageBox::Yes, [&] { return window.files().saveSource(); }));
  EXPECT_THAT(readFile(path, 1000), HasSubstr("TILE 4"));
}

TEST_F(FileInWindow, EditsOutlastAVisitToTheCatalogue) {
  edit(with("TILE 32", "TILE 8"));
  driver.pickKernel("Copy");
  EXPECT_TRUE(window.panes().source->source().isReadOnly());
  EXPECT_THAT(window.panes().source->source().contents(), Not(HasSubstr("turn")));
  driver.pickKernel("turn.cu");
  EXPECT_EQ(driver.scene().launch().block, (Dim3{8, 8}));
  window.panes().source->source().undo();
  EXPECT_EQ(window.panes().source->source().contents(), kEditedSource);
}

TEST_F(FileInWindow, ShowsItsOutputAndComparesIt) {
  window.panes().notes->launch().enter("in", "f32[1024]:iota");
  showTab(window.panes().notes->output());
  const QAbstractItemModel& elements = *driver.widget<QTableView>("elements").model();
  WindowDriver::waitUntil([&] { return elements.index(0, 1).data() == "32"; });
  window.panes().notes->output().compareWith({.kernel = "same"});
  WindowDriver::waitUntil([&] { return driver.text("verdict").starts_with("Against"); });
  EXPECT_THAT(driver.text("verdict"), HasSubstr("out[1] is 32, not 1. Thread (1, 0)"));
  window.panes().notes->launch().enter("kernel", "same");
  driver.waitForPictures();
  EXPECT_EQ(driver.scene().result->plan.kernel->name, "same");
}

TEST_F(FileInWindow, ShowsTheCountersUntilTheLaunchChanges) {
  const auto counters = [&] { return driver.widget<QTextBrowser>("counters").toPlainText(); };
  driver.click("validate");
  WindowDriver::waitUntil([&] { return counters().contains("1,024"); });
  driver.step("TILE", -1);
  EXPECT_FALSE(counters().contains("1,024"));
}

TEST_F(FileInWindow, NamesItsKernelAboveTheSource) {
  auto& kernels = driver.widget<QComboBox>("file-kernels");
  EXPECT_EQ(kernels.currentText(), "turn");
  QTest::keyClick(&kernels, Qt::Key_Down);
  driver.waitForPictures();
  EXPECT_EQ(driver.scene().result->plan.kernel->name, "same");
  driver.pickKernel("Copy");
  EXPECT_FALSE(kernels.isVisible());
}

TEST(Window, StartsFromACopyOfACatalogueKernel) {
  WindowDriver driver(recordings);
  driver.click("copy");
  EXPECT_FALSE(driver.window().panes().source->source().isReadOnly());
  EXPECT_EQ(driver.text("file"), "my_transpose.cu (not saved)");
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: 32-way");
}

}  // namespace
}  // namespace warpdial::testing
