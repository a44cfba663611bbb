// The Run button and the run's page. tests/models has what happens behind them.
#include <QAccessible>
#include <QTest>

#include "tests/support/small_program.h"
#include "tests/ui/window_support.h"
#include "ui/share/export.h"
#include "ui/share/report.h"

namespace warpdial::testing {
namespace {

TEST(ProgramInWindow, RunsShowsItsLaunchesAndLabelsItsData) {
  using ui::View;
  using ui::WindowDriver;
  const TemporaryFolder folder;
  ui::ExperimentSetup setup = WindowDriver::setupFor(recordings);
  setup.compiler = CompilerKind::Nvrtc;
  WindowDriver driver(setup);
  ui::MainWindow& window = driver.window();
  window.resize(1366, 720);
  ui::RunPage& page = window.panes().middle->runPage();
  ui::SourceView& source = window.panes().source->source();
  auto& run = driver.widget<QPushButton>("run");
  const auto runToItsEnd = [&] {
    run.click();
    EXPECT_EQ(run.text(), "Stop");
    WindowDriver::waitUntil([&] { return run.text() == "Run"; });
    driver.waitForPictures();
  };
  const auto exported = [&](ui::FileFormat format) { return ui::render(View("sectors"), driver.scene(), format, {}); };
  EXPECT_FALSE(run.isVisible());
  const QSize plots = window.panes().plots->size();

  window.files().open(folder.write("turn.cu", kSmallProgram));
  WindowDriver::waitUntil([&] { return run.isVisible(); });
  driver.waitForPoint();
  EXPECT_EQ(driver.text("data-origin"), "Made-up data");
  EXPECT_THAT(exported(ui::FileFormat::Svg), HasSubstr("made-up"));
  driver.widget<QLineEdit>("arguments").setText("2");
  runToItsEnd();
  ASSERT_TRUE(page.isVisible());
  EXPECT_EQ(page.output().toPlainText().toStdString(), "last = 66\nno input");
  EXPECT_THAT(driver.text("run-summary"), HasSubstr("3 launches. Times are estimated"));
  EXPECT_EQ(driver.text("run-verdict"), "Errors");
  for (QWidget* widget : std::initializer_list<QWidget*>{&run, &page.table(), &page.timeline(), &page.findings()})
    EXPECT_FALSE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name).isEmpty());
  EXPECT_EQ(source.badge(24), "error");
  page.findings().anchorClicked(QUrl("place:0"));
  EXPECT_EQ(source.selectedLine(), 24);

  const QRect row = page.table().visualRect(page.table().rows().placeOf(0));
  QTest::mouseClick(page.table().viewport(), Qt::LeftButton, {}, row.center());
  driver.waitForPoint();
  EXPECT_EQ(driver.scene().result->plan.kernel->name, "fill");
  EXPECT_TRUE(window.panes().plots->isVisible());
  EXPECT_GE(window.panes().plots->height(), plots.height() - 40);
  EXPECT_EQ(driver.text("data-origin"), "The program's data");
  EXPECT_THAT(exported(ui::FileFormat::Csv), AllOf(HasSubstr(",data"), HasSubstr(",program")));
  EXPECT_THAT(ui::reportHtml(driver.scene(), {}, "turn.warpdial", ""), HasSubstr("the program&#39;s own"));

  driver.trigger("page");
  QTest::mouseClick(&page.timeline(), Qt::LeftButton, {}, page.timeline().areaOf(2).center().toPoint());
  driver.waitForPoint();
  EXPECT_EQ(window.panes().middle->tabs().tabText(1).toStdString(), "Plots: launch 2, the program's data");
  EXPECT_EQ(source.badge(7), "race");
  driver.click("made-up");
  EXPECT_EQ(driver.text("data-origin"), "Made-up data");

  source.change(replaceAll(std::string(kSmallProgram), "fflush(stdout)", "oops"));
  EXPECT_THAT(driver.text("stale"), HasSubstr("edited"));
  runToItsEnd();
  EXPECT_EQ(driver.text("run-verdict"), "Not run");
  EXPECT_THAT(source.cardText(22).toStdString(), HasSubstr("oops"));
  source.change(std::string(kSmallProgram));
  EXPECT_EQ(source.cardText(22).toStdString(), "");
}

}  // namespace
}  // namespace warpdial::testing
