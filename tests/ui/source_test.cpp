// The card of the source on its own: its folds, marks and cards, and the list of findings.
#include <QTest>

#include "engine/saved/released_kernels.h"
#include "tests/support/sources.h"
#include "tests/ui/window_support.h"
#include "ui/model/models.h"
#include "ui/shell/fonts.h"
#include "ui/source/finding_text.h"
#include "ui/source/findings_view.h"
#include "ui/source/source_pane.h"

namespace warpdial::testing {
namespace {

constexpr std::string_view kBranchedSource = R"(#define FAST 0
__global__ void k(float* out) {
#if FAST
  out[threadIdx.x] = 1;
  out[threadIdx.x] += 2;
#else
  out[threadIdx.x] = 3;
  out[threadIdx.x] *= 4;
#endif
}
void launch(float* out) { k<<<1, 32>>>(out); }
)";

constexpr std::string_view kRacingSource = R"(__global__ void flip(int* out) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  s[t] = t;
  if (t < 64) out[t] = s[63 - t] + 1000000 + 1000000 + 1000000 + 1000000 + 1000000;
}
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
void launch(int* out) { flip<<<1, 64>>>(out); fill<<<1, 64>>>(out); }
)";

class SourceCard : public ::testing::Test {
 protected:
  SourceCard() {
    pane.resize(490, 430);
    pane.show();
    settle();
  }

  void settle() {
    ui::WindowDriver::waitUntil([&] {
      return experiment.scene().result && experiment.isCurrent() && !source.awaitsOutline() && models.debug.isSettled();
    });
    QCoreApplication::processEvents();
  }
  void open(std::string_view text, const std::string& kernel = {}) {
    experiment.openFile(requestOf(folder.write("own.cu", text), kernel));
    settle();
  }
  void waitForFixes() {
    ui::WindowDriver::waitUntil([&] { return experiment.results().fixes().has_value(); });
  }
  int lineWith(std::string_view part) const {
    const std::string text = source.contents();
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, text.find(part)), '\n'));
  }
  void clickAt(QPoint point) { QTest::mouseClick(source.viewport(), Qt::LeftButton, {}, point); }
  std::string cardUnder(int line) const { return source.cardText(line).toStdString(); }
  QWidget& firstCard() const { return *source.findChild<QWidget*>("finding-card"); }

  static ui::ExperimentSetup setup() {
    ui::ExperimentSetup setup = ui::WindowDriver::setupFor(recordings);
    setup.compiler = CompilerKind::Nvrtc;
    return setup;
  }

  TemporaryFolder folder;
  ui::Models models{setup()};
  ui::ExperimentModel& experiment = models.experiment;
  ui::SourcePane pane{experiment, models.program, models.debug};
  ui::SourceView& source = pane.source();
};

TEST_F(SourceCard, OpensOnTheConflictAndMendsItWithTheKnob) {
  const int line = lineWith("= tile[x]");
  EXPECT_EQ(source.selectedLine(), line);
  EXPECT_THAT(cardUnder(line), AllOf(HasSubstr("32-way bank conflict on tile[x]["), HasSubstr("32 passes where 1")));
  for (const int width : {360, 490}) {
    pane.resize(width, 430);
    QCoreApplication::processEvents();
    EXPECT_EQ(pane.width(), width);
    EXPECT_TRUE(source.viewport()->rect().contains(firstCard().geometry()));
    EXPECT_GE(firstCard().y(), source.topOf(line) + source.rowHeight());
    EXPECT_LE(firstCard().geometry().bottom(), source.topOf(line + 1));
  }
  auto* pad = source.findChild<QPushButton*>("remedy:0");
  EXPECT_EQ(pad->text(), "Pad by 1");
  pad->click();
  settle();
  EXPECT_EQ(experiment.settings().values().knobs.at("padding"), 1);
  EXPECT_EQ(source.badge(line), "1×");
  EXPECT_EQ(cardUnder(line), "");
}

TEST_F(SourceCard, FollowsTheZoom) {
  const int line = source.selectedLine();
  const QSize usual(source.widthOf(line), source.rowHeight());
  const int button = source.findChild<QPushButton*>("remedy:0")->height();
  ui::setZoom(2);
  pane.resize(980, 860);
  settle();
  EXPECT_NEAR(source.widthOf(line), 2 * usual.width(), 0.1 * usual.width());
  EXPECT_EQ(source.rowHeight(), 2 * usual.height());
  // The scroll bars and the cards follow over a few turns of the event loop.
  EXPECT_TRUE(QTest::qWaitFor([&] { return source.findChild<QPushButton*>("remedy:0")->height() > 1.5 * button; }));
  EXPECT_TRUE(QTest::qWaitFor([&] { return source.viewport()->rect().contains(firstCard().geometry()); }));
  ui::setZoom(1);
  pane.resize(490, 430);
  settle();
  EXPECT_EQ(QSize(source.widthOf(line), source.rowHeight()), usual);
}

TEST(FindingText, SaysInItsTitleThatItRestsOnAGuess) {
  Finding finding{.kind = FindingKind::OutOfBounds, .line = 1, .message = "Thread 0 reads a[9]."};
  EXPECT_EQ(ui::wordFinding(finding, nullptr).title, "Out of bounds");
  finding.restsOnGuess = true;
  EXPECT_EQ(ui::wordFinding(finding, nullptr).title, "Out of bounds, if the guesses are right");
}

/// The released transpose chooses its code with macros, as a teacher's kernel may.
TEST_F(SourceCard, FoldsAndLightsFollowTheKnobs) {
  experiment.settings().choose(findKernel(releasedKernels(), "transpose"));
  settle();
  const int direct = lineWith("out[x * n + y]");
  const int tile = lineWith("__shared__");
  EXPECT_TRUE(source.isFolded(direct));
  EXPECT_TRUE(source.isFolded(lineWith("#if SHARED")));
  experiment.settings().pointAt("padding");
  EXPECT_THAT(source.marks().lit, ElementsAre(tile));
  experiment.settings().pointAt({});
  EXPECT_THAT(source.marks().lit, IsEmpty());
  experiment.settings().move(findAxis(experiment.manifest(), "memory"), 0);
  settle();
  EXPECT_FALSE(source.isFolded(direct));
  EXPECT_TRUE(source.isFolded(tile));
  EXPECT_THAT(cardUnder(direct), HasSubstr("Uncoalesced write to out[x * n + y]"));
  EXPECT_TRUE(source.linesInSight().contains(direct));
}

TEST_F(SourceCard, TheBadgeIsOfTheRequestThatIsPlotted) {
  open(R"(__global__ void k(float* out) {
  __shared__ volatile float s[256];
  for (int step = 1; step <= 8; step *= 2) s[threadIdx.x * step] = 0;
}
void launch(float* out) { k<<<1, 32>>>(out); }
)");
  EXPECT_EQ(experiment.scene().sharedFocus().kept->cost.ratio(), 8);
  EXPECT_EQ(source.badge(3), "8×");
  EXPECT_THAT(cardUnder(3), HasSubstr("8-way bank conflict on s[threadIdx.x * step]"));
}

TEST_F(SourceCard, AFoldNeverHidesWhatIsEdited) {
  open(kBranchedSource);
  EXPECT_TRUE(source.isFolded(4) && source.isFolded(5) && !source.isFolded(3));
  EXPECT_EQ(source.contents(), kBranchedSource);
  const QPoint mark(source.textLeft() - 5, source.topOf(6));
  clickAt(mark);
  EXPECT_FALSE(source.isFolded(4));
  clickAt(mark + QPoint(0, 8));
  EXPECT_TRUE(source.isFolded(4));

  source.insertAt("// one\n", 0, 0);
  settle();
  EXPECT_TRUE(source.isFolded(5) && source.isFolded(6) && !source.isFolded(4));
  source.setCursorPosition(6, 0);
  QTest::keyClick(&source, Qt::Key_Backspace);
  QCoreApplication::processEvents();
  EXPECT_FALSE(source.isFolded(5) || source.isFolded(6));

  // A branch that an edit makes dead stays in sight.
  source.change(replaceAll(std::string(kBranchedSource), "FAST 0", "FAST 1"));
  settle();
  EXPECT_THAT(source.folds().all(), ElementsAre(ui::Fold{.lines = {.first = 7, .last = 8}, .isOpen = true}));
  source.findChild<QAction*>("folds")->trigger();
  EXPECT_TRUE(source.isFolded(7));
  source.selectAll();
  ui::WindowDriver::waitUntil([&] { return !source.isFolded(7); });
}

TEST_F(SourceCard, ARaceMarksBothLinesAndItsBarrierAndLeadsToItsMoment) {
  open(kRacingSource, "flip");
  waitForFixes();
  EXPECT_THAT(cardUnder(5), HasSubstr("Race on s"));
  EXPECT_EQ(source.marks().tints.at(4), ui::Tone::Bad);
  EXPECT_EQ(source.marks().tints.at(5), ui::Tone::Bad);
  EXPECT_EQ(source.marks().barriers.at(4), "__syncthreads() is missing here");

  source.insertAt("\n", 0, 0);
  EXPECT_THAT(cardUnder(6), HasSubstr("Race on s"));
  EXPECT_EQ(source.badge(5), "race");
  source.undo();
  settle();
  QTest::mouseClick(&firstCard(), Qt::LeftButton);
  settle();
  EXPECT_TRUE(models.debug.isOn());
  EXPECT_THAT(source.marks().presentLine, ::testing::AnyOf(4, 5));

  models.debug.setOn(false);
  models.program.chooseKernel("fill");
  settle();
  EXPECT_EQ(source.selectedLine(), 7);
  EXPECT_THAT(source.marks().tints, ElementsAre(::testing::Key(7)));
}

TEST_F(SourceCard, ACardGoesWithItsLineEvenIfAPaintComesFirst) {
  open(kRacingSource, "flip");
  const auto isShown = [](const QWidget* card) { return card->isVisible(); };
  ASSERT_TRUE(std::ranges::any_of(source.findChildren<QWidget*>("finding-card"), isShown));
  source.selectAll();
  source.removeSelectedText();
  source.viewport()->grab();
  EXPECT_TRUE(std::ranges::none_of(source.findChildren<QWidget*>("finding-card"), isShown));
}

TEST_F(SourceCard, AClickSelectsALineOfTheKernel) {
  open(kEditedSource, "turn");
  clickAt(source.pixelOf(4));
  EXPECT_EQ(experiment.scene().focus().access->site.line, 4);
  clickAt(source.pixelOf(1));
  EXPECT_EQ(source.selectedLine(), 4);
  source.setCursorPosition(4, 0);
  QTest::keyClick(&source, Qt::Key_Down);
  EXPECT_EQ(experiment.scene().focus().access->site.line, 6);
}

TEST_F(SourceCard, SteppingMovesNoTextAndCoversNoCode) {
  open(replaceAll(std::string(kRacingSource), "s[t] = t;", "s[t] = t; __syncthreads();"), "flip");
  models.debug.setOn(true);
  models.debug.chooseThread(1);
  settle();
  EXPECT_EQ(pane.findChild<QLabel*>("values-of")->text(), "values of thread 1");
  clickAt({4, source.pixelOf(4).y()});
  source.setCursorPosition(4, 0);
  source.findChild<QAction*>("breakpoint")->trigger();
  EXPECT_THAT(source.marks().breakpoints, ElementsAre(4, 5));

  const int end = source.topOf(6);
  std::map<int, QString> seen;
  while (models.debug.line() != 0) {
    EXPECT_EQ(source.marks().presentLine, models.debug.line());
    EXPECT_EQ(source.topOf(6), end);
    for (const auto& [line, note] : source.marks().notes) {
      seen[line] = note;
      const QRect code(source.textLeft(), source.topOf(line), source.widthOf(line), source.rowHeight());
      EXPECT_FALSE(source.roomForNote(line).intersects(code)) << line;
      EXPECT_GT(source.roomForNote(line).width(), 100) << line;
    }
    models.debug.step(ui::Heading::Forward);
    settle();
  }
  EXPECT_EQ(seen[3], "t = 1");
  EXPECT_THAT(seen[5].toStdString(), HasSubstr("5000062"));

  // An edit takes the values away at once, as they are of the old text.
  models.debug.seek(2);
  settle();
  EXPECT_THAT(source.marks().notes, Not(IsEmpty()));
  source.insertAt("// one\n", 0, 0);
  EXPECT_THAT(source.marks().notes, IsEmpty());
  EXPECT_EQ(source.marks().presentLine, 0);
  EXPECT_THAT(source.marks().breakpoints, ElementsAre(5, 6));
}

TEST_F(SourceCard, TheListHasEveryFindingWithItsFixes) {
  ui::FindingsView list(experiment, models.debug);
  list.show();
  open(kRacingSource, "flip");
  waitForFixes();
  EXPECT_THAT(list.widget()->findChild<QLabel*>("findings-headline")->text().toStdString(), HasSubstr("1 error"));
  QTest::keyClick(list.widget()->findChild<QWidget*>("finding:0"), Qt::Key_Return);
  EXPECT_EQ(experiment.scene().selection.line, 4);
  auto* apply = list.widget()->findChild<QPushButton*>("apply");
  EXPECT_EQ(apply->text(), "Add the barrier");
  apply->click();
  settle();
  EXPECT_THAT(source.contents(), HasSubstr("__syncthreads();"));
  EXPECT_EQ(list.widget()->findChild<QWidget*>("finding:0"), nullptr);
}

}  // namespace
}  // namespace warpdial::testing
