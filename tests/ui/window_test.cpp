// Moves the real window's controls, and checks what its views hold.
#include <QTest>

#include "engine/platform/files.h"
#include "kernels/catalogue.h"
#include "tests/ui/window_support.h"
#include "ui/source/source_view.h"
#include "ui/views/warp_view.h"

namespace warpdial::testing {
namespace {

using namespace ui;

size_t marked(const Figure& figure, Cell::Mark mark) {
  return cellsWhere(figure, [&](const Cell& cell) { return cell.mark == mark; }).size();
}
std::vector<QRectF> lit(const Figure& figure) {
  return cellsWhere(figure, [](const Cell& cell) { return cell.outline == kLightTheme.selected; });
}
QRectF bounds(const std::vector<QRectF>& areas) {
  return std::accumulate(areas.begin(), areas.end(), QRectF(), std::bit_or());
}

/// Goes through the File menu and its dialogs.
void exportThroughMenu(WindowDriver& driver, View view, const std::string& path) {
  driver.window().panes().plots->showAlone(view);
  driver.widget<QAction>("action:export").trigger();
  driver.widget<QComboBox>("export-format").setCurrentText("SVG");
  QTimer::singleShot(0, [&] {
    auto* dialog = driver.window().findChild<QFileDialog*>();
    dialog->findChild<QLineEdit*>("fileNameEdit")->setText(qs(path));
    static_cast<QDialog*>(dialog)->accept();
  });
  driver.widget<QPushButton>("export-save").click();
  driver.widget<QDialog>("export").reject();
}

TEST(Window, OpensOnTheWorstRequestAndPaddingEndsIt) {
  WindowDriver driver(recordings);
  const Figure& banks = driver.figure(View("banks"));
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: 32-way");
  EXPECT_EQ(bounds(filledWith(banks, kLightTheme.ofCost(32))), QRectF(0, 0, 1, 32));
  EXPECT_THAT(banks.tooltipAt({0.5, 3.5}).toStdString(),
              AllOf(HasSubstr("collide"), HasSubstr("(31, 0)"), HasSubstr("byte 384 of tile")));
  const int line = driver.window().panes().source->source().selectedLine();
  EXPECT_EQ(driver.window().panes().source->source().badge(line), "32×");

  driver.step("padding", 1);
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: none");
  EXPECT_EQ(filledWith(banks, kLightTheme.ofCost(1)).size(), 32U);
  EXPECT_EQ(bounds(filledWith(banks, kLightTheme.ofCost(1))), QRectF(0, 0, 32, 32));
  EXPECT_EQ(driver.window().panes().source->source().selectedLine(), line);
  EXPECT_EQ(driver.window().panes().source->source().badge(line), "1×");
}

TEST(Window, TellsRecordingsFromEstimates) {
  WindowDriver driver(recordings);
  driver.waitForCurve();
  EXPECT_THAT(driver.text("headline"), HasSubstr("GB/s recorded"));
  const auto curve = bandwidthOf(driver).curveGraph().data();
  ASSERT_EQ(curve->size(), 33);
  EXPECT_NEAR(curve->at(1)->value / curve->at(0)->value, 1.7, 0.15);

  driver.type("spin:block.x", 33);
  driver.waitForCurve();
  EXPECT_EQ(titleOf(driver, View("bandwidth")), "Bandwidth over block.x");
  EXPECT_THAT(driver.text("headline"), HasSubstr("GB/s estimated"));
  EXPECT_EQ(bandwidthOf(driver).presentGraph().dataCount(), 1);
  EXPECT_GT(bandwidthOf(driver).curveGraph().dataCount(), 5);
  EXPECT_FALSE(bandwidthOf(driver).curveGraph().data()->findBegin(std::log2(33), false)->key == std::log2(33));
}

TEST(Window, ColoursThreadsByWarpInEveryShape) {
  WindowDriver driver(recordings);
  const Figure& warps = driver.figure(View("warps"));
  driver.step("block.x", -1);
  driver.step("block.y", 1);
  EXPECT_EQ(bounds(filledWith(warps, kLightTheme.ofWarp(0))), QRectF(0, 0, 16, 2));

  driver.pickKernel("DAXPY");
  driver.type("spin:n", 1024);
  EXPECT_EQ(titleOf(driver, View("warps")), "Warp layout: 8 blocks of 4 warps");
  EXPECT_EQ(driver.widget<QDoubleSpinBox>("spin:grid.x").value(), 8);
  driver.type("spin:block.x", 100);
  EXPECT_EQ(marked(warps, Cell::Mark::Cross), 28U);
  EXPECT_EQ(marked(warps, Cell::Mark::Slash), 0U);
  driver.type("block", 10);
  EXPECT_EQ(marked(warps, Cell::Mark::Slash), 76U);
  EXPECT_EQ(dynamic_cast<const WarpView&>(warps).gridCells().back().area, QRectF(10, 0, 1, 1));

  for (const auto& [axis, value] : {std::pair("spin:block.x", 7), {"spin:block.y", 5}, {"spin:block.z", 3}})
    driver.type(axis, value);
  EXPECT_EQ(marked(warps, Cell::Mark::Cross), 23U);
  EXPECT_THAT(warps.tooltipAt(warps.cells()[104].area.center()).toStdString(),
              HasSubstr("Thread (6, 4, 2): warp 3, lane 8"));
}

TEST(Window, ShowsUsedAndWastedBytes) {
  WindowDriver driver(recordings);
  driver.pickKernel("Copy");
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("no shared memory"));
  EXPECT_THAT(filledWith(driver.figure(View("sectors")), kLightTheme.warning), IsEmpty());
  driver.step("stride", 1);
  EXPECT_THAT(summaryOf(driver, View("sectors")), HasSubstr("8 sectors in 2 lines, ideal 4: 128 B used, 128 B wasted"));
  EXPECT_EQ(filledWith(driver.figure(View("sectors")), kLightTheme.warning).size(), 32U);
}

TEST(Window, HasOneSelectionAcrossItsViews) {
  WindowDriver driver(recordings);
  driver.click(View("warps"), {5.5, 3.5});
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("warp 3"));
  EXPECT_THAT(summaryOf(driver, View("sectors")), HasSubstr("warp 3"));
  EXPECT_THAT(lit(driver.figure(View("banks"))), ElementsAre(QRectF(0, 5, 32, 1)));
  EXPECT_THAT(lit(driver.figure(View("sectors"))), ElementsAre(QRectF(20, 0, 4, 1)));

  driver.type("iteration", 2);
  EXPECT_EQ(bounds(filledWith(driver.figure(View("banks")), kLightTheme.ofCost(32))), QRectF(19, 0, 1, 32));
  driver.click(View("banks"), {19.5, 0.5});
  EXPECT_EQ(lit(driver.figure(View("warps"))).size(), 32U);

  SourceView& source = driver.window().panes().source->source();
  const int store = totalOf(driver.scene().result->trace, Space::Shared, Operation::Store).site.line;
  source.bringIntoSight(store);
  QTest::mouseClick(source.viewport(), Qt::LeftButton, {}, source.pixelOf(store));
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("shared store to tile"));
  driver.click("worst");
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: 32-way");

  QTest::keyClick(&driver.widget<QComboBox>("rows"), Qt::Key_Down);
  EXPECT_EQ(bounds(filledWith(driver.figure(View("banks")), kLightTheme.ofCost(32))), QRectF(0, 0, 8, 8));
}

TEST(Window, SaysWhyALaunchIsRefused) {
  WindowDriver driver(standIn);
  driver.waitForPoint();
  const std::string headline = driver.text("headline");
  driver.type("spin:block.y", 33);
  EXPECT_THAT(driver.text("notice"), AllOf(HasSubstr("1024 threads"), HasSubstr("last good result")));
  EXPECT_EQ(driver.scene().launch().block, (Dim3{32, 8, 1}));
  EXPECT_EQ(driver.text("headline"), headline);
  driver.type("spin:block.y", 32);
  EXPECT_EQ(driver.text("notice"), "");
}

TEST(Window, TheCurveFollowsItsSliderAndAClickOnItMovesThat) {
  WindowDriver driver(standIn);
  driver.pickKernel("Copy");
  driver.step("stride", 20);
  driver.waitForCurve();

  EXPECT_EQ(bandwidthOf(driver).curveGraph().dataCount(), 32);
  EXPECT_EQ(bandwidthOf(driver).presentGraph().dataMainKey(0), 21);
  driver.click(View("bandwidth"), {4, 1000});
  EXPECT_EQ(driver.widget<QDoubleSpinBox>("spin:stride").value(), 4);
}

TEST(Window, SaysWhenALaunchWasShrunk) {
  WindowDriver driver(standIn);
  driver.pickKernel("Copy");
  driver.type("spin:grid.x", 1);
  driver.type("spin:block.x", 1);
  driver.waitForPoint();
  EXPECT_FALSE(driver.widget<QCheckBox>("fit").isChecked());
  EXPECT_THAT(driver.text("notice"), HasSubstr("Shrunk to n = "));
}

TEST(Window, ShowsAWrongResultAsWrong) {
  const Catalogue catalogue{edited("transpose", "tile[x][column(x, y)]", "tile[y][column(y, x)]")};
  WindowDriver driver(standIn, &catalogue);
  driver.type("spin:n", 64);
  driver.waitForPoint();
  EXPECT_EQ(driver.text("headline"), "Wrong result");
  EXPECT_THAT(driver.text("notice"), HasSubstr("out[1] is"));
  EXPECT_EQ(bandwidthOf(driver).presentGraph().dataCount(), 0);
}

TEST(Window, ExportsFromItsMenu) {
  const TemporaryFolder folder;
  WindowDriver driver(recordings);
  exportThroughMenu(driver, View("banks"), folder / "banks.svg");
  EXPECT_THAT(readFile(folder / "banks.svg", 1 << 24), HasSubstr("Bank conflicts: 32-way"));
}

TEST(Window, FitsASmallLaptopScreen) {
  WindowDriver driver(recordings);
  for (const auto& manifest : builtInCatalogue()) {
    driver.pickKernel(qs(manifest->title));
    EXPECT_EQ(driver.window().minimumSizeHint().expandedTo({1366, 700}), QSize(1366, 700));
  }
}

TEST(WindowOnGpu, CalibratesWithProgressAndOffersToSave) {
  Device device = openDevice({});
  if (!device.gpu) GTEST_SKIP() << device.whyNoGpu;
  WindowDriver driver([&] { return device; });
  driver.waitForCurve();
  bool offered = false;
  int progress = 0;
  QTimer watcher;
  QObject::connect(&watcher, &QTimer::timeout, [&] {
    if (const auto* bar = driver.window().findChild<QProgressDialog*>()) progress = std::max(progress, bar->value());
    if (auto* dialog = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
      offered = true;
      dialog->reject();
    }
  });
  watcher.start(10);
  driver.widget<QAction>("calibrate").trigger();
  WindowDriver::waitUntil([&] { return offered; });
  EXPECT_GT(progress, 8);
  driver.waitForCurve();
  EXPECT_THAT(driver.text("headline"), HasSubstr("measured"));
}

/// Steps through each memory space, or else each width, and returns what was not measured and found right.
Strings driveKernel(WindowDriver& driver, const Manifest& manifest) {
  Strings failures;
  const auto check = [&] {
    driver.waitForCurve();
    for (const Curve::Point& point : driver.scene().curve.points) {
      const Measurement& measurement = point.measurement;
      const bool expectedWrong = driver.scene().curve.axis.knob.id == "barrier" && point.value == 0;
      if (expectedWrong && measurement.status == Status::Wrong) continue;
      if (!measurement.timing || measurement.timing->origin != Origin::Measured ||
          measurement.verdict.value().checkedElements == 0) {
        failures.push_back(driver.scene().describeExperiment() + ": " + measurement.message);
      }
    }
  };
  driver.pickKernel(qs(manifest.title));
  check();
  for (const Knob& knob : manifest.knobs) {
    for (size_t i = 1; i <= knob.choices.size(); ++i) {
      driver.click(qs(knob.id + ':' + knob.choices[(knob.initial + i) % knob.choices.size()]));
      check();
    }
    if (knob.id == "width" || knob.id == "doubles") {
      driver.step(qs(knob.id), 1);
      check();
    }
  }
  return failures;
}

TEST(WindowOnGpu, MeasuresEveryKernelInEveryMemorySpaceAndExports) {
  Device device = openDevice({});
  if (!device.gpu) GTEST_SKIP() << device.whyNoGpu;
  WindowDriver driver([&] { return device; });
  driver.waitForPoint();
  for (const auto& manifest : builtInCatalogue()) EXPECT_THAT(driveKernel(driver, *manifest), IsEmpty());
  driver.pickKernel("Transpose");
  driver.step("padding", 1);
  driver.waitForCurve();
  EXPECT_THAT(driver.text("headline"), HasSubstr("GB/s measured"));
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: none");
  const TemporaryFolder folder;
  exportThroughMenu(driver, View("bandwidth"), folder / "measured.svg");
  EXPECT_THAT(readFile(folder / "measured.svg", 1 << 24), HasSubstr("Measured on " + device.profile.name));
}

}  // namespace
}  // namespace warpdial::testing
