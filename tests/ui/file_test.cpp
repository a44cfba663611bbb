// A user's own file in the real window.
#include <QComboBox>
#include <QMessageBox>
#include <QTableView>
#include <QTest>

#include "engine/base/files.h"
#include "engine/platform/process.h"
#include "tests/ui/window_support.h"
#include "ui/controls/device_menu.h"
#include "ui/files/document.h"
#include "ui/files/launch_view.h"
#include "ui/files/output_view.h"
#include "ui/views/findings_view.h"

namespace warpdial::testing {
namespace {

using ui::View;
using ui::WindowDriver;

constexpr std::string_view kEditedSource = R"(#define TILE 32
__global__ void turn(const float* in, float* out) {
  __shared__ float tile[TILE][TILE];
  tile[threadIdx.y][threadIdx.x] = in[threadIdx.y * TILE + threadIdx.x];
  __syncthreads();
  out[threadIdx.y * TILE + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void same(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }
void launch(float* in, float* out) { turn<<<1, dim3(TILE, TILE)>>>(in, out); }
)";

std::string with(std::string_view from, std::string_view to) {
  return std::string(kEditedSource).replace(kEditedSource.find(from), from.size(), to);
}

class FileInWindow : public ::testing::Test {
 protected:
  FileInWindow() {
    window.openPath(path);
    driver.waitForPoint();
  }

  void edit(const std::string& text) {
    window.source().change(text);
    driver.waitForPictures();
  }
  void showTab(QWidget& tab) { driver.widget<QTabWidget>("notes").setCurrentWidget(&tab); }

  TemporaryFolder folder;
  std::string path = folder.write("turn.cu", kEditedSource);
  WindowDriver driver{standIn};
  ui::MainWindow& window = driver.window();
};

TEST_F(FileInWindow, RunsAgainAsItIsEditedAndShowsErrorsOnTheirLines) {
  EXPECT_EQ(window.source().badge(6), "32×");
  driver.step("TILE", -1);
  EXPECT_EQ(driver.scene().launch().block, (Dim3{16, 16}));
  edit(with("__syncthreads();", "oops;"));
  EXPECT_THAT(window.source().annotation(4).toStdString(), HasSubstr("oops"));
  EXPECT_THAT(driver.text("notice"), HasSubstr("does not compile"));
  edit(with("__syncthreads();", ""));
  EXPECT_EQ(window.source().badge(4), "race");
  EXPECT_EQ(driver.scene().launch().block, (Dim3{16, 16}));
  EXPECT_EQ(readFile(path, 1000), kEditedSource);
}

TEST_F(FileInWindow, AFixIsAppliedTimedAndUndone) {
  WindowDriver::waitUntil([&] { return window.findings().fixes().has_value(); });
  window.findings().anchorClicked(QUrl("fix:1"));
  driver.waitForPoint();
  EXPECT_EQ(window.source().contents(), with("[TILE][TILE]", "[TILE][TILE + 1]"));
  EXPECT_EQ(window.source().badge(6), "1×");
  EXPECT_THAT(driver.text("comparison"), AllOf(HasSubstr("unchanged"), HasSubstr("buys nothing")));
  window.source().undo();
  driver.waitForPictures();
  EXPECT_EQ(window.source().badge(6), "32×");
  EXPECT_FALSE(window.document().isModified());
}

TEST_F(FileInWindow, FollowsAnotherEditorAndOverwritesNothingUnasked) {
  folder.write("turn.cu", with("TILE 32", "TILE 8"));
  WindowDriver::waitUntil([&] { return driver.scene().launch().block == Dim3{8, 8}; });
  edit(with("TILE 32", "TILE 4"));
  folder.write("turn.cu", kEditedSource);
  WindowDriver::waitUntil([&] { return driver.widget<QToolButton>("reload").isVisible(); });
  EXPECT_THAT(window.source().contents(), HasSubstr("TILE 4"));
  EXPECT_FALSE(answering(QMessageBox::Cancel, [&] { return window.document().save(); }));
  EXPECT_FALSE(answering(QMessageBox::Cancel, [&] { return window.close(); }));
  EXPECT_EQ(readFile(path, 1000), kEditedSource);
  EXPECT_TRUE(answering(QMessageBox::Yes, [&] { return window.document().save(); }));
  EXPECT_THAT(readFile(path, 1000), HasSubstr("TILE 4"));
}

TEST_F(FileInWindow, EditsOutlastAVisitToTheCatalogue) {
  edit(with("TILE 32", "TILE 8"));
  driver.pickKernel("Copy");
  EXPECT_TRUE(window.source().isReadOnly());
  EXPECT_THAT(window.source().contents(), Not(HasSubstr("turn")));
  driver.pickKernel("turn.cu");
  EXPECT_EQ(driver.scene().launch().block, (Dim3{8, 8}));
  window.source().undo();
  EXPECT_EQ(window.source().contents(), kEditedSource);
}

TEST_F(FileInWindow, ShowsItsOutputAndComparesIt) {
  window.launch().enter("in", "f32[1024]:iota");
  showTab(window.output());
  const QAbstractItemModel& elements = *driver.widget<QTableView>("elements").model();
  WindowDriver::waitUntil([&] { return elements.index(0, 1).data() == "32"; });
  window.output().compareWith({{}, {}, "same"});
  WindowDriver::waitUntil([&] { return driver.text("verdict").starts_with("Against"); });
  EXPECT_THAT(driver.text("verdict"), HasSubstr("out[1] is 32, not 1. Thread (1, 0)"));
  window.launch().enter("kernel", "same");
  driver.waitForPictures();
  EXPECT_EQ(driver.scene().result->plan.kernel->name, "same");
}

TEST_F(FileInWindow, ReachesARunnerChoosesItsGpuAndReadsItsCounters) {
  window.devices().connectRunner(
      fmt::format("'{}'", ownExecutable().replace_filename("warpdial-stand-in-runner").string()));
  for (const auto& [id, words] : {std::pair("1", "may not read"), {"0", "1,024"}}) {
    window.devices().choose(id, true);
    WindowDriver::waitUntil([&] { return driver.text("device").ends_with("runner"); });
    driver.waitForPoint();
    EXPECT_EQ(driver.scene().result->plan.profile.id, id);
    driver.click("validate");
    WindowDriver::waitUntil([&] { return driver.widget<QTextBrowser>("counters").toPlainText().contains("Measured"); });
    EXPECT_THAT(driver.widget<QTextBrowser>("counters").toPlainText().toStdString(), HasSubstr(words));
  }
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

TEST(Window, WithNoGpuACurveFlagsPointsThatDoLessWork) {
  const TemporaryFolder folder;
  WindowDriver driver(recordings);
  driver.window().openPath(folder.write("fill.cu",
                                        "__global__ void fill(int* p) { p[threadIdx.x] = -1; }\n"
                                        "int main() { int* p; cudaMalloc(&p, 4096); fill<<<1, 256>>>(p); }"));
  const auto differs = [](const Curve::Point& point) { return point.value == 128 && point.measurement.difference; };
  WindowDriver::waitUntil([&] { return std::ranges::any_of(driver.scene().curve.points, differs); });
  EXPECT_FALSE(driver.scene().curve.presentMeasurement().difference);
}

TEST(Window, StartsFromACopyOfACatalogueKernel) {
  WindowDriver driver(recordings);
  driver.click("copy");
  EXPECT_FALSE(driver.window().source().isReadOnly());
  EXPECT_EQ(driver.text("file"), "my_transpose.cu (not saved)");
  EXPECT_EQ(titleOf(driver, View::Banks), "Bank conflicts: 32-way");
}

}  // namespace
}  // namespace warpdial::testing
