// What the traced views show in the real window, and the selection that they share.
#include <QTest>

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

TEST(Window, OpensOnTheWorstRequestAndPaddingEndsIt) {
  WindowDriver driver(recordings);
  const Figure& banks = driver.figure(View("banks"));
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: 32-way");
  EXPECT_EQ(bounds(filledWith(banks, kLightTheme.ofCost(32))), QRectF(0, 0, 1, 32));
  EXPECT_THAT(banks.tooltipAt({0.5, 3.5}).toStdString(),
              AllOf(HasSubstr("collide"), HasSubstr("(31, 0)"), HasSubstr("tile[3][0]")));
  const int line = driver.window().panes().source->source().selectedLine();
  EXPECT_EQ(driver.window().panes().source->source().badge(line), "32×");

  driver.step("padding", 1);
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: none");
  EXPECT_EQ(filledWith(banks, kLightTheme.ofCost(1)).size(), 32U);
  EXPECT_EQ(bounds(filledWith(banks, kLightTheme.ofCost(1))), QRectF(0, 0, 1, 32));
  EXPECT_EQ(driver.window().panes().source->source().selectedLine(), line);
  EXPECT_EQ(driver.window().panes().source->source().badge(line), "1×");
}

TEST(Window, ColoursThreadsByWarpInEveryShape) {
  WindowDriver driver(recordings);
  const Figure& warps = driver.figure(View("warps"));
  driver.step("block.x", -1);
  driver.step("block.y", 1);
  EXPECT_EQ(bounds(filledWith(warps, kLightTheme.accent)), QRectF(0, 0, 16, 2));

  driver.pickKernel("DAXPY");
  driver.window().panes().plots->showLarge(View("warps"));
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
  driver.window().panes().plots->showLarge(View("banks"));
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("no shared memory"));
  driver.window().panes().plots->showLarge(View("sectors"));
  const QColor wasted = kLightTheme.faded(kLightTheme.bad, 0.4);
  EXPECT_THAT(filledWith(driver.figure(View("sectors")), wasted), IsEmpty());
  driver.step("stride", 1);
  EXPECT_THAT(summaryOf(driver, View("sectors")), HasSubstr("8 sectors in 2 lines, ideal 4: 128 B used, 128 B wasted"));
  EXPECT_EQ(filledWith(driver.figure(View("sectors")), wasted).size(), 32U);
}

TEST(Window, HasOneSelectionAcrossItsViews) {
  WindowDriver driver(recordings);
  driver.window().panes().plots->replace(View("bandwidth"), View("sectors"));
  driver.waitForPictures();
  driver.click(View("warps"), {5.5, 3.5});
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("warp 3"));
  EXPECT_THAT(summaryOf(driver, View("sectors")), HasSubstr("warp 3"));
  EXPECT_THAT(lit(driver.figure(View("banks"))), ElementsAre(QRectF(3, 5, 1, 1)));
  EXPECT_THAT(lit(driver.figure(View("sectors"))), ElementsAre(QRectF(20, 0, 4, 1)));

  driver.type("iteration", 2);
  EXPECT_EQ(bounds(filledWith(driver.figure(View("banks")), kLightTheme.ofCost(32))), QRectF(19, 0, 1, 32));
  driver.click(View("banks"), {19.5, 0.5});
  EXPECT_EQ(lit(driver.figure(View("warps"))).size(), 32U);

  SourceView& source = driver.window().panes().source->source();
  const int store = totalOf(driver.scene().result->trace, Space::Shared, Operation::Store).site.line;
  source.bringIntoSight(store);
  QTest::mouseClick(source.viewport(), Qt::LeftButton, {}, source.pixelOf(store));
  EXPECT_THAT(summaryOf(driver, View("banks")), HasSubstr("writes tile"));
  driver.click("worst");
  EXPECT_EQ(titleOf(driver, View("banks")), "Bank conflicts: 32-way");

  driver.click("rows:warps");
  EXPECT_EQ(bounds(filledWith(driver.figure(View("banks")), kLightTheme.ofCost(32))), QRectF(0, 0, 8, 8));
}

TEST(Shell, TheArrowKeysPickACell) {
  WindowDriver driver(recordings);
  driver.click("rows:lanes");
  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Down, Qt::Key_Down, Qt::Key_Return})
    QTest::keyClick(&driver.figure(View("banks")), key);
  EXPECT_EQ(driver.scene().selection.bank, 1U);
  EXPECT_EQ(driver.scene().selection.lane, 2U);
}

TEST(Themes, ScalesAndNeighboursDifferInGreyscale) {
  for (const ui::Theme& theme : {ui::kLightTheme, ui::kDarkTheme}) {
    const auto grey = [](const QColor& colour) { return qGray(colour.rgb()); };
    for (const double cost : {1, 2, 4, 8})
      EXPECT_GE((theme.isDark ? 1 : -1) * (grey(theme.ofCost(4 * cost)) - grey(theme.ofCost(2 * cost))), 14) << cost;
    EXPECT_GE(std::abs(grey(theme.ofWarp(0)) - grey(theme.ofWarp(1))), 15);
    EXPECT_GE(std::abs(grey(theme.accent) - grey(theme.ofWarp(1))), 60);
    EXPECT_GE(std::abs(grey(theme.ofBank(0)) - grey(theme.ofBank(31))), 60);
    EXPECT_EQ(theme.ofCost(1), theme.accent);
    EXPECT_EQ(theme.ofCost(32), theme.bad);
  }
}

TEST(Shell, TermsAreExplainedOnHover) {
  WindowDriver driver(recordings);
  driver.window().panes().plots->replace(View("bandwidth"), View("sectors"));
  driver.click("rows:lanes");
  driver.waitForRest();
  const auto hover = [](QWidget& widget, QPoint at) {
    QHelpEvent event(QEvent::ToolTip, at, widget.mapToGlobal(at));
    QApplication::sendEvent(&widget, &event);
    return QToolTip::text().toStdString();
  };
  EXPECT_THAT(hover(driver.figure(View("banks")), {30, 14}), HasSubstr("<b>Bank.</b>"));
  EXPECT_THAT(hover(driver.figure(View("banks")), {30, 38}),
              AllOf(HasSubstr("<b>Wavefront.</b>"), HasSubstr("<b>Warp.</b>")));
  EXPECT_THAT(hover(driver.figure(View("sectors")), {30, 38}), HasSubstr("<b>Sector.</b>"));
  EXPECT_THAT(hover(driver.widget<QLabel>("resources"), {5, 5}), HasSubstr("<b>Occupancy.</b>"));
}

TEST(Shell, ALegendWrapsInANarrowPlot) {
  const WindowDriver driver(recordings);
  for (const View view : {View("banks"), View("sectors"), View("warps")}) {
    const auto figure = view.makeFigure({});
    figure->resize(240, 500);
    figure->present(driver.scene());
    const QImage picture = figure->grab().toImage();
    int inked = 0;
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = picture.width() - 4; x < picture.width(); ++x)
        inked += picture.pixel(x, y) == picture.pixel(0, 0) ? 0 : 1;
    }
    EXPECT_EQ(inked, 0) << "the edge of view " << view.name();
  }
}

TEST(Shell, TheThemeFollowsThePaletteOrTheSwitch) {
  WindowDriver driver(recordings);
  const auto paper = [&] {
    driver.waitForRest();
    return driver.figure(View("banks")).grab().toImage().pixelColor(3, 3);
  };
  QApplication::setPalette(QPalette(QColor(40, 40, 40)));
  WindowDriver::waitUntil([&] { return paper() == ui::kDarkTheme.paper; });
  EXPECT_EQ(filledWith(driver.figure(View("banks")), ui::kDarkTheme.ofCost(32)).size(), 32U);
  driver.trigger("theme-light");
  WindowDriver::waitUntil([&] { return paper() == ui::kLightTheme.paper; });
  driver.click(View("banks"), {0.5, 3.5});
  EXPECT_EQ(driver.scene().selection.lane, 3U);
  driver.trigger("theme-system");
}

}  // namespace
}  // namespace warpdial::testing
