// The window's desktop habits.
#include <QAccessible>
#include <QTest>

#include "engine/platform/files.h"
#include "tests/ui/window_support.h"
#include "ui/share/export_dialog.h"
#include "ui/source/source_view.h"

namespace warpdial::testing {
namespace {

using ui::View;
using ui::WindowDriver;

std::vector<QWidget*> controlsOf(QWidget& window) {
  std::vector<QWidget*> controls;
  for (QWidget* widget : window.findChildren<QWidget*>()) {
    if (widget->isVisible() && widget->isEnabled() && (widget->focusPolicy() & Qt::TabFocus) != 0 &&
        widget->focusProxy() == nullptr)
      controls.push_back(widget);
  }
  return controls;
}

void expectNamed(QWidget& window) {
  for (QWidget* widget : controlsOf(window))
    EXPECT_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty())
        << widget->metaObject()->className() << ' ' << widget->objectName().toStdString();
}

TEST(Shell, EveryControlHasANameAndTheKeyboardReachesEveryPane) {
  WindowDriver driver(recordings);
  ui::MainWindow& window = driver.window();
  window.activateWindow();
  std::set<QWidget*> reached;
  for (int press = 0; press < 9; ++press) {
    driver.trigger("next-pane");
    reached.insert(window.focusWidget());
  }
  for (QWidget* pane : std::initializer_list<QWidget*>{
           &driver.widget<QComboBox>("kernel"), &driver.widget<QComboBox>("access"), &driver.figure(View("banks")),
           &window.panes().source->source(), driver.widget<QTabWidget>("notes").tabBar()})
    EXPECT_TRUE(reached.contains(pane)) << pane->accessibleName().toStdString();
  driver.click("copy");
  auto& notes = driver.widget<QTabWidget>("notes");
  for (int tab = 0; tab < notes.count(); ++tab) {
    notes.setCurrentIndex(tab);
    expectNamed(window);
  }
  driver.trigger("export");
  expectNamed(window.sharing().exportDialog());
}

TEST(Shell, TheArrowKeysPickACell) {
  WindowDriver driver(recordings);
  for (const Qt::Key key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Down, Qt::Key_Down, Qt::Key_Return})
    QTest::keyClick(&driver.figure(View("banks")), key);
  EXPECT_EQ(driver.scene().selection.bank, 1U);
  EXPECT_EQ(driver.scene().selection.lane, 2U);
}

TEST(Shell, TheLayoutIsRememberedAndCanBeReset) {
  ui::ExperimentSetup setup = WindowDriver::setupFor(recordings);
  setup.remembers = true;
  {
    WindowDriver first(setup);
    first.widget<QDockWidget>("dock:Notes").close();
    first.window().panes().plots->dock(View("occupancy")).toggleViewAction()->trigger();
    first.window().close();
  }
  WindowDriver driver(setup);
  driver.waitForRest();
  EXPECT_FALSE(driver.widget<QDockWidget>("dock:Notes").isVisible());
  EXPECT_TRUE(driver.figure(View("occupancy")).isVisible());
  EXPECT_THAT(titleOf(driver, View("occupancy")), HasSubstr("100%"));
  driver.trigger("reset-layout");
  EXPECT_TRUE(driver.widget<QDockWidget>("dock:Notes").isVisible());
  EXPECT_FALSE(driver.figure(View("occupancy")).isVisible());
  driver.window().close();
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

TEST(Themes, ScalesAndNeighboursDifferInGreyscale) {
  for (const ui::Theme& theme : {ui::kLightTheme, ui::kDarkTheme}) {
    const auto grey = [](const QColor& colour) { return qGray(colour.rgb()); };
    for (const double cost : {1, 2, 4, 8, 16})
      EXPECT_GE((theme.isDark ? 1 : -1) * (grey(theme.ofCost(2 * cost)) - grey(theme.ofCost(cost))), 14) << cost;
    for (unsigned warp = 0; warp < ui::kWarpColours; ++warp)
      EXPECT_GE(std::abs(grey(theme.ofWarp(warp)) - grey(theme.ofWarp(warp + 1))), 50) << warp;
    EXPECT_GE(std::abs(grey(theme.accent) - grey(theme.warning)), 60);
    EXPECT_GE(std::abs(grey(theme.ofCost(1)) - grey(theme.empty)), 30);
  }
}

TEST(Shell, EveryKernelFitsASmallScreenAlsoWhilePresenting) {
  WindowDriver driver(recordings);
  ui::MainWindow& window = driver.window();
  const QSize room(1366, 700);  // Less a panel and a title bar.
  window.resize(room);
  const double usual = QApplication::font().pointSizeF();
  auto& picker = driver.widget<QComboBox>("kernel");
  for (const bool presenting : {false, true}) {
    for (int kernel = 0; kernel < picker.count(); ++kernel) {
      driver.pickKernel(picker.itemText(kernel));
      EXPECT_EQ(window.size(), room) << kernel;
      const auto* scroll = window.findChild<QScrollArea*>();
      EXPECT_LE(scroll->widget()->minimumSizeHint().width(), scroll->viewport()->width())
          << picker.currentText().toStdString();
      EXPECT_TRUE(picker.isVisible() && driver.widget<QPushButton>("worst").isVisible());
    }
    EXPECT_EQ(picker.font().pointSizeF() > 1.3 * usual, presenting);
    driver.trigger("present");
    driver.waitForRest();
  }
  EXPECT_TRUE(window.panes().source->source().isVisible());
}

TEST(Shell, LongWorkShowsProgressAndCanBeCancelled) {
  WindowDriver driver(WindowDriver::setupFor(recordings));
  const TemporaryFolder folder;
  driver.window().files().open(
      folder.write("spin.cu", "__global__ void spin(volatile int* x) { while (x[0] != -1) x[1]++; }"));
  WindowDriver::waitUntil([&] { return driver.widget<QToolButton>("cancel").isVisible(); });
  driver.click("cancel");
  EXPECT_FALSE(driver.window().experiment().isBusy());
  WindowDriver::waitUntil([&] { return !driver.widget<QToolButton>("cancel").isVisible(); });
  driver.pickKernel("Copy");
  driver.waitForPoint();
  EXPECT_THAT(driver.text("headline"), HasSubstr("recorded"));
}

TEST(Shell, TermsAreExplainedOnHover) {
  WindowDriver driver(recordings);
  driver.window().resize(1800, 900);
  driver.waitForRest();
  const auto hover = [](QWidget& widget, QPoint at) {
    QHelpEvent event(QEvent::ToolTip, at, widget.mapToGlobal(at));
    QApplication::sendEvent(&widget, &event);
    return QToolTip::text().toStdString();
  };
  EXPECT_THAT(hover(driver.figure(View("banks")), {30, 14}), HasSubstr("<b>Bank.</b>"));
  EXPECT_THAT(hover(driver.figure(View("banks")), {30, 34}),
              AllOf(HasSubstr("<b>Wavefront.</b>"), HasSubstr("<b>Warp.</b>")));
  EXPECT_THAT(hover(driver.figure(View("sectors")), {30, 34}), HasSubstr("<b>Sector.</b>"));
  EXPECT_THAT(hover(driver.widget<QLabel>("details"), {5, 5}), HasSubstr("<b>Occupancy.</b>"));
}

TEST(Shell, ALegendWrapsInANarrowPlot) {
  WindowDriver driver(recordings);
  for (const View view : {View("banks"), View("sectors"), View("warps")}) {
    const QImage picture = driver.figure(view).toPixmap(240, 500).toImage();
    int inked = 0;
    for (int y = 0; y < picture.height(); ++y) {
      for (int x = picture.width() - 4; x < picture.width(); ++x)
        inked += picture.pixel(x, y) == picture.pixel(0, 0) ? 0 : 1;
    }
    EXPECT_EQ(inked, 0) << "the edge of view " << view.name();
  }
}

TEST(Shell, TheExportDialogPreviewsCopiesAndSavesEveryView) {
  WindowDriver driver(recordings);
  driver.trigger("export");
  EXPECT_FALSE(driver.widget<QLabel>("preview").pixmap().isNull());
  driver.widget<QComboBox>("export-preset").setCurrentText("A slide");
  driver.widget<QComboBox>("export-theme").setCurrentText("Dark");
  driver.click("export-copy");
  const QImage copied = QGuiApplication::clipboard()->image();
  EXPECT_EQ(copied.size(), QSize(1920, 1080));
  EXPECT_EQ(copied.pixelColor(2, 2), ui::kDarkTheme.paper);

  const TemporaryFolder folder;
  driver.widget<QComboBox>("export-format").setCurrentText("SVG");
  driver.window().sharing().exportDialog().saveAllTo(folder / "");
  EXPECT_THAT(readFile(folder / "transpose-limits.svg", 1 << 20), HasSubstr("Time alone"));
  EXPECT_THAT(readFile(folder / "transpose-banks.svg", 1 << 20), HasSubstr("32-way"));
  driver.window().sharing().exportDialog().reject();
  ASSERT_TRUE(driver.window().sharing().saveReport(folder / "report.html"));
  EXPECT_THAT(readFile(folder / "report.html", 8 << 20),
              AllOf(HasSubstr("warpdial run transpose --set n="), HasSubstr("What limits it")));
}

TEST(Shell, AFirstStartSaysWhatWasFound) {
  QSettings().clear();
  ui::ExperimentSetup setup = WindowDriver::setupFor(
      [] { return Device{.profile = defaultProfile(), .gpu = nullptr, .whyNoGpu = "no driver"}; });
  setup.remembers = true;
  WindowDriver first(setup);
  first.waitForRest();
  EXPECT_THAT(first.text("found"), AllOf(HasSubstr("NVRTC 1"), HasSubstr("no GPU")));
  first.click("details");
  WindowDriver::waitUntil(
      [&] { return first.widget<QTextBrowser>("diagnosis").toPlainText().contains("CUDA headers"); });
  WindowDriver second(setup);
  second.waitForRest();
  EXPECT_EQ(second.window().findChild<QLabel*>("found"), nullptr);
}

}  // namespace
}  // namespace warpdial::testing
