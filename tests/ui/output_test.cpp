// The Output tab: a buffer's shape, its wrong elements, and the way to their writers.
#include <QPushButton>
#include <QSpinBox>
#include <QTableView>

#include "tests/ui/window_support.h"
#include "ui/files/output_view.h"

namespace warpdial::testing {
namespace {

/// `faulty` is wrong in column 13, from row 9 down.
constexpr const char* kDoubledMatrix = R"(__global__ void faulty(const float* in, float* out, int n) {
  const int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  out[y * n + x] = 2 * in[y * n + x];
  if (x == 13 && y >= 9) out[y * n + x] = -1;
}
__global__ void right(const float* in, float* out, int n) {
  const int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  out[y * n + x] = 2 * in[y * n + x];
}
void launch(const float* in, float* out) { faulty<<<dim3(2, 2), dim3(8, 8)>>>(in, out, 16); }
)";

TEST(OutputTab, ShowsAMatrixInItsShapeAndLeadsFromAWrongElementToItsWriter) {
  const TemporaryFolder folder;
  ui::WindowDriver driver{recordings};
  ui::MainWindow& window = driver.window();
  window.files().open(folder.write("doubled.cu", kDoubledMatrix));
  driver.waitForPictures();
  ui::OutputView& output = window.panes().notes->output();
  window.panes().notes->open(output);
  ui::WindowDriver::waitUntil([&] { return driver.text("verdict").starts_with("Computed"); });
  output.compareWith({.kernel = "right"});
  ui::WindowDriver::waitUntil([&] { return driver.text("verdict").starts_with("Against"); });

  EXPECT_THAT(driver.text("made-up"), HasSubstr("made up random numbers for in."));
  auto& table = driver.widget<QTableView>("elements");
  const QAbstractItemModel& elements = *table.model();
  EXPECT_EQ(elements.columnCount(), 16);
  EXPECT_THAT(driver.text("shape"), HasSubstr("7 of 256 elements differ"));
  EXPECT_TRUE(elements.index(15, 13).data(Qt::BackgroundRole).isValid());
  EXPECT_FALSE(elements.index(8, 13).data(Qt::BackgroundRole).isValid());
  driver.widget<QSpinBox>("columns").setValue(8);
  EXPECT_EQ(elements.index(19, 5).data(), "-1");

  driver.widget<QPushButton>("first-wrong").click();
  ui::WindowDriver::waitUntil(
      [&] { return window.debug().headline() == "Block (1, 1)" && window.debug().line() == 4; });
  EXPECT_EQ(window.debug().threadName(), "(5, 1)");

  Q_EMIT table.activated(elements.index(0, 2));
  ui::WindowDriver::waitUntil(
      [&] { return window.debug().headline() == "Block (0, 0)" && window.debug().line() == 3; });
  EXPECT_EQ(window.debug().threadName(), "(2, 0)");
}

}  // namespace
}  // namespace warpdial::testing
