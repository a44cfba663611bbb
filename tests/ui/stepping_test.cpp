// Step's keys, buttons, timeline and table in the real window.
#include <QLineEdit>
#include <QSpinBox>
#include <QTest>

#include "engine/debug/step_frame.h"
#include "engine/propose/open_file.h"
#include "tests/support/step_kernels.h"
#include "tests/ui/window_support.h"
#include "ui/step/thread_rows.h"
#include "ui/step/thread_table.h"
#include "ui/step/timeline_slider.h"

namespace warpdial::testing {
namespace {

class SteppingWindow : public ::testing::Test {
 protected:
  void open(std::string_view source) {
    driver.window().experiment().openFile(requestFor(folder.write("k.cu", source)));
    model.setOn(true);
    settle();
    driver.window().activateWindow();
    ui::WindowDriver::waitUntil([this] { return driver.window().isActiveWindow(); });
    table.setFocus();
  }
  void settle() {
    ui::WindowDriver::waitUntil([this] { return model.isSettled(); });
  }
  void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(QApplication::focusWidget(), key, modifiers);
    settle();
  }
  /// "thread | line | value | …"
  std::string row(int thread) const {
    QStringList cells{table.rows().headerData(thread, Qt::Vertical, Qt::DisplayRole).toString()};
    for (int column = 0; column < table.rows().columnCount(); ++column)
      cells << table.rows().index(thread, column).data().toString();
    return cells.join(" | ").toStdString();
  }

  TemporaryFolder folder;
  ui::WindowDriver driver{recordings};
  ui::DebugModel& model = driver.window().debug();
  ui::ThreadTableView& table = dynamic_cast<ui::ThreadTableView&>(driver.widget<QTableView>("threads"));
  ui::TimelineSlider& timeline = dynamic_cast<ui::TimelineSlider&>(driver.widget<QSlider>("step-timeline"));
};

TEST_F(SteppingWindow, KeysStepAndChooseTheThreadUnlessAFieldHasThem) {
  open(kSteppedSum);
  press(Qt::Key_Right, Qt::ShiftModifier);
  press(Qt::Key_Right, Qt::ShiftModifier);
  press(Qt::Key_Right);
  press(Qt::Key_Right);
  press(Qt::Key_Down);
  EXPECT_EQ(model.lineNotes().at(9), "s[1]: 10 → 28");
  EXPECT_EQ(row(1), "1 | 9 | 1 | 4 | 10 | 18");
  EXPECT_EQ(row(4), "4 | waits | 4 | 4 |  | ");
  EXPECT_EQ(driver.text("threads-summary"), "4 of 16 run line 9");

  auto& field = driver.widget<QLineEdit>("watch");
  field.setFocus();
  QTest::keyClicks(&field, "t * gapp");
  press(Qt::Key_Return);
  EXPECT_THAT(driver.text("watch-refusal"), HasSubstr("gapp"));
  press(Qt::Key_Left);
  press(Qt::Key_Backspace);
  press(Qt::Key_Return);
  EXPECT_EQ(row(3), "3 | 9 | 12 | 3 | 4 | 14 | 22");
  Q_EMIT table.horizontalHeader()->sectionClicked(1);
  EXPECT_THAT(model.watches(), IsEmpty());

  press(Qt::Key_Space);
  EXPECT_TRUE(model.isPlaying());
  press(Qt::Key_End);
  EXPECT_FALSE(model.isPlaying());
  EXPECT_EQ(driver.text("step-count"), "the end");
  driver.widget<QPushButton>("step-back-line").setFocus(Qt::TabFocusReason);
  press(Qt::Key_Space);
  EXPECT_FALSE(model.isPlaying());
  EXPECT_EQ(model.line(), 12);
}

TEST_F(SteppingWindow, TheTimelineIsDraggedAndItsMarkLeadsToTheRace) {
  open(kSteppedRace);
  driver.widget<QSpinBox>("step-block-x").setValue(2);
  ui::WindowDriver::waitUntil([this] { return model.isSettled() && !model.faultMarks().empty(); });
  const auto at = [this](uint32_t moment, int y) { return QPoint(qRound(timeline.placeOf(moment)), y); };
  QTest::mouseClick(&timeline, Qt::LeftButton, {}, at(12, timeline.height() / 2));
  settle();
  EXPECT_EQ(model.frame()->moment, 12U);
  QTest::mouseClick(&timeline, Qt::LeftButton, {}, at(model.faultMarks()[0].moment, timeline.height() / 2 - 13));
  settle();
  EXPECT_EQ(model.line(), 5);
  EXPECT_TRUE(model.frame()->motion.fault);
  EXPECT_EQ(table.currentIndex().row(), static_cast<int>(model.frame()->thread));

  model.toggleBreakpoint(10);
  auto& run = driver.widget<QPushButton>("step-run");
  EXPECT_EQ(run.text(), "Breakpoint ›");
  run.click();
  settle();
  EXPECT_EQ(model.line(), 10);
  EXPECT_EQ(run.text(), "End ›");
}

}  // namespace
}  // namespace warpdial::testing
