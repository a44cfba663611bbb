// The card of the source as the controls move along a ladder.
#include "tests/support/stair_kernel.h"
#include "tests/ui/window_support.h"
#include "ui/model/models.h"
#include "ui/model/run_differences.h"
#include "ui/source/source_pane.h"

namespace warpdial::testing {
namespace {

class RungsInThePane : public ::testing::Test {
 protected:
  RungsInThePane() {
    pane.resize(500, 430);
    pane.show();
    experiment.settings().choose(stair);
    settle();
  }

  void settle() {
    ui::WindowDriver::waitUntil([&] {
      return experiment.scene().result && experiment.isCurrent() && !source.awaitsOutline() && models.debug.isSettled();
    });
    QCoreApplication::processEvents();
  }
  void move(std::string_view axis, int64_t value) {
    experiment.settings().move(findAxis(*stair, axis), value);
    settle();
  }
  /// Empty where it is hidden.
  std::string label(const char* name) const {
    const auto* found = pane.findChild<QLabel*>(name);
    return found->isVisible() ? found->text().toStdString() : "";
  }
  ui::ExperimentSetup setup() const {
    ui::ExperimentSetup start = ui::WindowDriver::setupFor(recordings);
    start.catalogue.push_back(stair);
    start.manifest = stair;
    start.settings = initialSettings(*stair);
    return start;
  }

  std::shared_ptr<const Manifest> stair = stairKernel();
  ui::Models models{setup()};
  ui::ExperimentModel& experiment = models.experiment;
  ui::SourcePane pane{experiment, models.program, models.debug};
  ui::SourceView& source = pane.source();
};

TEST_F(RungsInThePane, MarksWhatARungChanged) {
  EXPECT_EQ(label("file") + ' ' + label("rung"), "direct.cu 1 of 3 · Direct");
  EXPECT_THAT(source.marks().added, IsEmpty());
  move("way", 1);
  EXPECT_EQ(label("file") + ' ' + label("rung"), "tiled.cu 2 of 3 · Through a tile");
  EXPECT_EQ(source.contents(), stairFiles().at("tiled.cu"));
  EXPECT_THAT(source.marks().added, ElementsAre(2, 5, 6, 7, 8));
  EXPECT_EQ(label("rung-change"), "5 new lines since “Direct”");

  const int rows = source.rowOf(9);
  auto* button = pane.findChild<QPushButton*>("removed-lines");
  EXPECT_EQ(button->text(), "Show 1 old line");
  button->click();
  EXPECT_EQ(source.marks().removed.at(8), QStringList{"  float value = in[i];"});
  EXPECT_EQ(source.rowOf(9), rows + 1);

  experiment.settings().choose(kernelNamed("daxpy"));
  settle();
  EXPECT_THAT(source.marks().added, IsEmpty());
  EXPECT_EQ(label("rung-change"), "");
}

TEST_F(RungsInThePane, BringsTheChangeIntoSight) {
  pane.resize(500, 200);
  move("way", 2);
  move("shown", 1);
  move("way", 0);
  move("way", 2);
  const int first = source.rungChange().code.first;
  EXPECT_FALSE(source.isFolded(first));
  EXPECT_TRUE(source.linesInSight().contains(first));
  EXPECT_TRUE(source.isFolded(7));
  EXPECT_EQ(source.folds().all().front().kernels, "first");
}

TEST_F(RungsInThePane, AConstantFollowsItsSliderInPlace) {
  move("way", 1);
  const auto buttons = source.findChildren<QPushButton*>("remedy:0");
  const auto pad = std::ranges::find_if(buttons, &QPushButton::isVisible);
  ASSERT_NE(pad, buttons.end());
  EXPECT_EQ((*pad)->text(), "Pad by 1");
  (*pad)->click();
  settle();
  EXPECT_EQ(source.text(1), "constexpr int PADDING = 1;\n");

  pane.resize(500, 170);
  QCoreApplication::processEvents();
  models.debug.toggleBreakpoint(9);
  source.setSelection(3, 2, 3, 7);
  source.verticalScrollBar()->triggerAction(QAbstractSlider::SliderToMaximum);
  const int top = source.firstVisibleLine();
  ASSERT_GT(top, 0);
  move("padding", 17);
  EXPECT_EQ(source.contents(), experiment.scene().result->plan.program().source);
  EXPECT_EQ(source.text(1), "constexpr int PADDING = 17;\n");
  EXPECT_EQ(source.firstVisibleLine(), top);
  EXPECT_EQ(source.selectedText(), "int i");
  EXPECT_THAT(models.debug.breakpoints(), ElementsAre(9));
  EXPECT_THAT(source.marks().added, SizeIs(5));
  EXPECT_TRUE(source.isReadOnly());
  EXPECT_FALSE(source.isUndoAvailable());
  experiment.settings().pointAt("padding");
  EXPECT_THAT(source.marks().lit, ElementsAre(2, 5));
}

TEST_F(RungsInThePane, ASelectionAndBreakpointsFollowTheirLines) {
  models.debug.toggleBreakpoint(4);
  models.debug.toggleBreakpoint(5);
  Q_EMIT source.lineChosen(5);
  move("way", 1);
  EXPECT_THAT(models.debug.breakpoints(), ElementsAre(9));
  EXPECT_EQ(source.selectedLine(), 9);
  EXPECT_EQ(experiment.scene().focus().access->buffer, "out");

  models.debug.toggleBreakpoint(9);
  Q_EMIT source.lineChosen(6);
  move("way", 0);
  EXPECT_THAT(models.debug.breakpoints(), ElementsAre(4));
  EXPECT_EQ(experiment.scene().selection.line, std::nullopt);
}

TEST_F(RungsInThePane, SaysWhyTheGeneralFormRuns) {
  experiment.results().setPinned(true);
  EXPECT_EQ(label("general-form"), "");
  move("grid.x", 1);
  EXPECT_EQ(label("file") + ' ' + label("rung"), "general.cu General form");
  EXPECT_EQ(label("general-form"), "The general form runs, because the grid is too small for the data.");
  EXPECT_THAT(source.marks().added, IsEmpty());
  const ui::Scene& scene = experiment.scene();
  EXPECT_EQ(ui::describeDifferences(ui::differencesBetween(*scene.before, scene)),
            "grid 2 → 1, short form → general form");
  move("grid.x", 2);
  EXPECT_EQ(label("general-form"), "");
  EXPECT_THAT(source.marks().added, IsEmpty());
}

}  // namespace
}  // namespace warpdial::testing
