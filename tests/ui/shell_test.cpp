// The window's desktop habits.
#include <QAccessible>
#include <QTest>

#include "engine/platform/files.h"
#include "tests/ui/window_support.h"
#include "ui/share/export_dialog.h"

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
  for (int press = 0; press < 12; ++press) {
    driver.trigger("next-pane");
    reached.insert(window.focusWidget());
  }
  for (QWidget* pane : std::initializer_list<QWidget*>{&driver.widget<QComboBox>("kernel"),
                                                       &driver.figure(View("banks")), &window.panes().source->source()})
    EXPECT_TRUE(reached.contains(pane)) << pane->accessibleName().toStdString();
  expectNamed(window);
  driver.click("copy");
  auto& notes = driver.widget<QTabWidget>("notes");
  for (int tab = 0; tab < notes.count(); ++tab) {
    window.panes().notes->open(*notes.widget(tab));
    expectNamed(window);
  }
  for (const char* action : {"step", "course"}) {
    driver.trigger(action);
    expectNamed(window);
  }
  driver.trigger("export");
  expectNamed(window.sharing().exportDialog());
}

TEST(Shell, HavingNoGpuGetsAChipAndNoBanner) {
  WindowDriver driver([] { return Device{.profile = defaultProfile(), .gpu = nullptr, .whyNoGpu = "no driver"}; });
  driver.waitForRest();
  EXPECT_EQ(driver.widget<QPushButton>("gpu").text().toStdString(), "H100, stored");
  EXPECT_THAT(driver.widget<QPushButton>("gpu").toolTip().toStdString(), HasSubstr("no driver"));
  EXPECT_EQ(driver.window().findChild<QLabel*>("found"), nullptr);
  driver.trigger("doctor");
  WindowDriver::waitUntil(
      [&] { return driver.widget<QTextBrowser>("diagnosis").toPlainText().contains("CUDA headers"); });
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
  EXPECT_THAT(driver.text("details"), HasSubstr("recorded"));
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
  EXPECT_THAT(readFile(folder / "transpose-limits.svg", 1 << 20), HasSubstr("What limits it: Shared memory"));
  EXPECT_THAT(readFile(folder / "transpose-banks.svg", 1 << 20), HasSubstr("32-way"));
  driver.window().sharing().exportDialog().reject();
  ASSERT_TRUE(driver.window().sharing().saveReport(folder / "report.html"));
  EXPECT_THAT(readFile(folder / "report.html", 8 << 20),
              AllOf(HasSubstr("warpdial run transpose --set n="), HasSubstr("What limits it")));
}

}  // namespace
}  // namespace warpdial::testing
