// The views that are drawn from the trace, each given a scene directly.
#include <QSignalSpy>
#include <QTest>

#include "engine/debug/step_frame.h"
#include "tests/support/support.h"
#include "ui/model/view_content.h"
#include "ui/views/access_words.h"
#include "ui/views/bank_view.h"
#include "ui/views/view_table.h"

namespace warpdial::testing {
namespace {

using namespace ui;

Scene tracedScene(const Plan& plan) {
  Result result{.plan = plan, .trace = {}};
  result.trace = traceAndAnalyse(plan.job(), {});
  return {.result = std::make_shared<const Result>(std::move(result))};
}

/// Line 2 declares shared memory, and line 3 writes `element` of it.
Scene sceneWriting(const std::string& declaration, const std::string& element, uint64_t dynamicBytes = 0) {
  const std::string source = "struct Three { float a, b, c; }; __global__ void k(char* out, int at) {\n" + declaration +
                             "; const int t = threadIdx.x;\n" + element +
                             " = {};\n__syncthreads(); out[t] = reinterpret_cast<char*>(s)[at]; }";
  Scene scene = tracedScene(planSource(source, {.arguments = {"out=u8[32]", "at=0"}, .sharedBytes = dynamicBytes}));
  scene.selection.line = 3;
  return scene;
}

std::unique_ptr<Figure> figureOf(std::string_view view, const Scene& scene, QSize size = {440, 560}, Look look = {}) {
  auto figure = View(view).makeFigure(look);
  figure->resize(size);
  figure->setViewport(QRect(QPoint(), size));
  figure->present(scene);
  return figure;
}

std::vector<QPointF> cornersOf(const std::vector<Cell>& cells, const QColor& fill) {
  std::vector<QPointF> corners;
  for (const Cell& cell : cells) {
    if (cell.fill == fill) corners.push_back(cell.area.topLeft());
  }
  return corners;
}

const std::vector<Cell>& passesOf(const Figure& figure) { return dynamic_cast<const BankView&>(figure).passCells(); }

std::string tipOfFirst(const Figure& figure, const QColor& fill, size_t nth) {
  return figure.tooltipAt(cornersOf(figure.cells(), fill).at(nth) + QPointF(0.5, 0.5)).toStdString();
}

ptrdiff_t countMarked(const Figure& figure, Cell::Mark mark) {
  return std::ranges::count(figure.cells(), mark, &Cell::mark);
}

const char* const kBranchingKernel = R"(__global__ void k(int* out, const int* in) {
  __shared__ int s[64];
  const int t = threadIdx.x;
  s[t] = in[2 * t];
  __syncthreads();
  if (t < 5)
    out[t] = s[63 - t];
})";

Scene branchingScene() {
  return tracedScene(planSource(kBranchingKernel, {.arguments = {"out=i32[64]", "in=i32[128]"}, .block = {64}}));
}

TEST(BankPicture, AColumnOfASquareTileLiesInOneBank) {
  const auto figure = figureOf("banks", sceneWriting("__shared__ float s[32][32]", "s[t][3]"));
  EXPECT_EQ(figure->title(), "Bank conflicts: 32-way");
  EXPECT_EQ(figure->tone(), Tone::Bad);
  EXPECT_THAT(figure->summary().toStdString(), HasSubstr("Line 3, warp 0 writes s[t][3]"));
  EXPECT_THAT(cornersOf(figure->cells(), kLightTheme.bad),
              AllOf(SizeIs(32), Each(::testing::Property(&QPointF::x, 3))));
  EXPECT_EQ(cornersOf(passesOf(*figure), kLightTheme.bad).back(), QPointF(3, 31));
  EXPECT_THAT(figure->notes(), Contains(Field(&Note::text, "32 passes")));
  EXPECT_THAT(figure->notes(), Contains(Field(&Note::text, "31 banks are idle")));
}

TEST(BankPicture, PaddingShiftsEachRowByOneBank) {
  const auto figure = figureOf("banks", sceneWriting("__shared__ float s[32][33]", "s[t][3]"));
  EXPECT_EQ(figure->tone(), Tone::Plain);
  ASSERT_THAT(figure->cells(), SizeIs(32 * 33));
  EXPECT_EQ(figure->cells()[32].area, QRectF(32, 0, 1, 1));
  EXPECT_EQ(figure->cells()[33].fill, kLightTheme.ofBank(1));
  EXPECT_THAT(tipOfFirst(*figure, kLightTheme.accent, 10), HasSubstr("s[10][3], in bank 13"));
  EXPECT_THAT(cornersOf(passesOf(*figure), kLightTheme.accent),
              AllOf(SizeIs(32), Each(::testing::Property(&QPointF::y, 0))));
}

TEST(BankPicture, EveryKindOfArrayShowsTheWholeRequest) {
  struct Case {
    std::string declaration;
    std::string element;
    ptrdiff_t cells;  ///< Those that the request touches.
    std::string last;
    unsigned passes;
  };
  const std::vector<Case> cases{{"__shared__ float s[32][32]", "s[t][t ^ 5]", 32, "s[31][26], in bank 26", 1},
                                {"__shared__ int s[256]", "s[8 * t]", 32, "s[248], in bank 24", 8},
                                {"__shared__ double s[32][16]", "s[t][1]", 64, "s[31][1], in bank 3", 32},
                                {"__shared__ float4 s[64]", "s[t]", 128, "s[31], in bank 31", 4},
                                {"__shared__ short s[32][33]", "s[t][0]", 32, "s[31][0], in bank 31", 1},
                                {"__shared__ Three s[40]", "s[t].b", 32, "s[31], in bank 30", 1},
                                {"__shared__ float s[4][8][34]", "s[t / 8][t % 8][0]", 32, "s[3][7][0], in bank 30", 2},
                                {"__shared__ float s[12000]", "s[352 * t]", 32, "s[10912], in bank 0", 32},
                                {"__shared__ float s[3][4000]", "s[2][100 * t]", 32, "s[2][3100], in bank 28", 4},
                                {"extern __shared__ float s[]", "s[2 * t]", 32, "s[62], in bank 30", 2}};
  for (const Case& one : cases) {
    const Scene scene = sceneWriting(one.declaration, one.element, one.declaration.starts_with("extern") ? 512 : 0);
    for (const QSize size : {QSize(390, 275), QSize(1400, 900)}) {
      SCOPED_TRACE(one.declaration + ", " + one.element);
      const auto figure = figureOf("banks", scene, size);
      const auto isAskedFor = [](const Cell& cell) {
        return cell.fill == kLightTheme.bad || cell.fill == kLightTheme.accent;
      };
      ASSERT_EQ(std::ranges::count_if(figure->cells(), isAskedFor), one.cells);
      const auto last = std::find_if(figure->cells().rbegin(), figure->cells().rend(), isAskedFor);
      EXPECT_THAT(figure->tooltipAt(last->area.center()).toStdString(), HasSubstr(one.last));
      double top = 0;
      for (const Cell& cell : passesOf(*figure)) top = std::max(top, cell.area.bottom());
      EXPECT_EQ(top, one.passes);
    }
  }
}

TEST(BankPicture, TheHeatmapsRemainAndTheNumbersAreTheSame) {
  Scene scene = sceneWriting("__shared__ int s[256]", "s[8 * t]");
  const auto figure = figureOf("banks", scene);
  const Table ofArray = figure->table();
  scene.selection.bankRows = BankRows::Lanes;
  figure->present(scene);
  EXPECT_EQ(figure->table(), ofArray);
  EXPECT_THAT(figure->summary().toStdString(), HasSubstr("8 wavefronts, ideal 1: 8-way conflict"));
  EXPECT_EQ(cornersOf(figure->cells(), kLightTheme.ofCost(8)).at(5), QPointF(8, 5));
  scene.selection.bankRows = BankRows::Warps;
  figure->present(scene);
  EXPECT_THAT(cornersOf(figure->cells(), kLightTheme.ofCost(8)), SizeIs(4));
  scene.selection.bankRows = BankRows::Array;
  figure->present(scene);
  EXPECT_THAT(passesOf(*figure), SizeIs(32));
}

TEST(BankPicture, AClickOnAWordChoosesItsLaneAndBank) {
  const auto figure = figureOf("banks", sceneWriting("__shared__ float s[32][33]", "s[t][3]"));
  Selection chosen;
  QObject::connect(figure.get(), &Figure::selected, [&](const Selection& selection) { chosen = selection; });
  QTest::mouseClick(figure.get(), Qt::LeftButton, {}, figure->pixelAt({3.5, 10.5}));
  EXPECT_EQ(chosen.lane, 10U);
  EXPECT_EQ(chosen.bank, 13U);
}

TEST(DataPicture, APaddedTileKeepsItsWidth) {
  const auto figure = figureOf("data", sceneWriting("__shared__ float s[32][33]", "s[t][32]"));
  EXPECT_THAT(cornersOf(figure->cells(), kLightTheme.accent),
              AllOf(SizeIs(32), Each(::testing::Property(&QPointF::x, 32))));
  EXPECT_THAT(tipOfFirst(*figure, kLightTheme.accent, 7), HasSubstr("s[7][32]: touched 1 time"));
}

TEST(TracedViews, DescribeTheChosenLineOrSayWhyNot) {
  Scene scene = branchingScene();
  scene.selection.line = 7;
  EXPECT_THAT(figureOf("banks", scene)->summary().toStdString(), HasSubstr("Line 7, warp 0 reads s[63 - t]"));
  EXPECT_THAT(figureOf("sectors", scene)->summary().toStdString(), HasSubstr("Line 7, warp 0 writes out[t]"));
  EXPECT_THAT(figureOf("warps", scene)->summary().toStdString(), HasSubstr("5 at work on line 7"));
  EXPECT_THAT(figureOf("steps", scene)->summary().toStdString(), HasSubstr("line 7: "));
  scene.selection.line = 5;
  EXPECT_THAT(figureOf("banks", scene)->summary().toStdString(), HasSubstr("Line 5 has no shared access. Line "));
  EXPECT_THAT(figureOf("warps", scene)->summary().toStdString(), HasSubstr("all at work on line 5"));
  EXPECT_THAT(figureOf("steps", scene)->summary().toStdString(), HasSubstr("line 5: bar"));
  scene.selection.line = 4;
  const auto sectors = figureOf("sectors", scene);
  EXPECT_EQ(sectors->title(), "Global memory: 50% of the bytes used");
  EXPECT_THAT(sectors->yAxis->tickVectorLabels(), Contains("in[8]"));
}

TEST(SectorPicture, ATallOneListsEveryGlobalAccessAndAClickChoosesOne) {
  const Scene scene = branchingScene();
  EXPECT_THAT(figureOf("sectors", scene, {390, 275})->notes(), IsEmpty());
  const auto figure = figureOf("sectors", scene);
  EXPECT_THAT(figure->notes(),
              AllOf(Contains(Field(&Note::text, "Line 4 reads in[2 * t]")), Contains(Field(&Note::text, "50% used"))));
  const auto store = std::ranges::find(figure->notes(), "Line 7 writes out[t]", &Note::text);
  ASSERT_NE(store, figure->notes().end());
  Selection chosen;
  QObject::connect(figure.get(), &Figure::selected, [&](const Selection& selection) { chosen = selection; });
  const double y = store->axes->axis(QCPAxis::atLeft)->coordToPixel(store->at.y());
  QTest::mouseClick(figure.get(), Qt::LeftButton, {}, QPoint(100, qRound(y)));
  EXPECT_EQ(chosen.access.value_or(AccessKey()).line, 7);
}

TEST(WarpLayout, FollowsTheChosenInstruction) {
  Scene scene = branchingScene();
  const std::vector<WarpStep>& steps = scene.result->trace.steps[0];
  scene.selection.warp = 0;
  scene.selection.step = std::ranges::find(steps, firstLanes(5), &WarpStep::lanes) - steps.begin();
  const auto figure = figureOf("warps", scene);
  EXPECT_THAT(figure->summary().toStdString(), HasSubstr("5 lanes of warp 0 active"));
  EXPECT_EQ(countMarked(*figure, Cell::Mark::Slash), 59);
  scene.selection.step = 0;
  figure->present(scene);
  EXPECT_EQ(countMarked(*figure, Cell::Mark::Slash), 0);
}

TEST(WarpLayout, FollowsTheSteppedBlockAndAClickChoosesAThread) {
  Scene scene = branchingScene();
  debug::Timeline timeline;
  timeline.steps = {{.line = 7}};
  debug::StepFrame frame;
  frame.timeline = std::make_shared<const debug::Timeline>(timeline);
  frame.thread = 33;
  frame.places.assign(64, {.status = debug::ThreadStatus::Waits});
  frame.places[33].status = debug::ThreadStatus::Runs;
  frame.places[0].status = debug::ThreadStatus::AtBarrier;
  scene.step = std::make_shared<const debug::StepFrame>(frame);
  const auto figure = figureOf("warps", scene);
  EXPECT_THAT(figure->summary().toStdString(), HasSubstr("1 at work on line 7"));
  EXPECT_THAT(cornersOf(figure->cells(), kLightTheme.accent), ElementsAre(QPointF(1, 1)));
  EXPECT_EQ(countMarked(*figure, Cell::Mark::Slash), 62);
  const QSignalSpy chosen(figure.get(), &Figure::threadChosen);
  QTest::mouseClick(figure.get(), Qt::LeftButton, {}, figure->pixelAt({8.5, 1.5}));
  ASSERT_EQ(chosen.size(), 1);
  EXPECT_EQ(chosen[0][0].toUInt(), 40U);
}

TEST(Figures, APictureThatHasNotChangedIsNotPaintedAgain) {
  Scene scene = branchingScene();
  const auto figure = figureOf("warps", scene);
  const QSignalSpy repaints(figure.get(), &QCustomPlot::afterReplot);
  figure->present(scene);
  scene.result = std::make_shared<const Result>(*scene.result);
  figure->present(scene);
  EXPECT_EQ(repaints.size(), 0);
  scene.selection.warp = 1;
  figure->present(scene);
  scene.caption = "Before";
  figure->present(scene);
  EXPECT_EQ(repaints.size(), 2);
}

TEST(Figures, OnlyAnExportHasAFooterAndItCanBeLeftOff) {
  const Scene scene = branchingScene();
  EXPECT_EQ(figureOf("banks", scene)->footer(), "");
  const QSize slide(640, 360);
  const auto exported = figureOf("banks", scene, slide, {.medium = Medium::Export});
  EXPECT_THAT(exported->footer().toStdString(), AllOf(HasSubstr("block 64"), HasSubstr("Traced for")));
  EXPECT_EQ(figureOf("banks", scene, slide, {.medium = Medium::Export, .hasFooter = false})->footer(), "");
  for (const char* view : {"warps", "sectors", "steps", "occupancy"})
    EXPECT_GT(figureOf(view, scene, slide, {.medium = Medium::Export})->xAxis->axisRect()->height(), 170) << view;
}

TEST(Figures, LabelsOfRowsNeverOverlap) {
  const Scene scene = tracedScene(planKernel("copy", {"stride=32", "n=65536"}));
  for (const char* view : {"warps", "sectors", "data", "steps", "sms"}) {
    for (const QSize size : {QSize(390, 275), QSize(420, 300), QSize(1400, 900)}) {
      const auto figure = figureOf(view, scene, size);
      const QCPAxis& axis = *figure->yAxis;
      const QVector<double> ticks = axis.tickVector();
      ASSERT_FALSE(ticks.empty()) << view;
      for (qsizetype i = 1; i < ticks.size(); ++i)
        EXPECT_GE(axis.coordToPixel(ticks[i]) - axis.coordToPixel(ticks[i - 1]), axis.tickLabelFont().pixelSize());
    }
  }
}

TEST(Figures, AreLaidOutAtAnySizeWithoutAWarning) {
  static int warnings = 0;
  const Scene tile = sceneWriting("__shared__ float s[32][33]", "s[t][3]");
  const Scene flat = branchingScene();
  const QtMessageHandler usual = qInstallMessageHandler(
      [](QtMsgType /*type*/, const QMessageLogContext& /*context*/, const QString& /*text*/) { ++warnings; });
  for (const char* view : {"warps", "banks", "sectors", "data", "steps", "traffic", "occupancy", "sms"}) {
    for (const QSize size : {QSize(50, 50), QSize(900, 70), QSize(90, 700), QSize(390, 200)}) {
      for (const Scene* scene : {&tile, &flat}) EXPECT_EQ(figureOf(view, *scene, size)->grab().size(), size);
    }
  }
  qInstallMessageHandler(usual);
  EXPECT_EQ(warnings, 0);
}

TEST(Figures, WhetherAViewIsEmptyIsKnownWithoutBuildingIt) {
  for (const Scene& scene : {branchingScene(), tracedScene(planSource("__global__ void k() {}", {}))}) {
    for (const char* view : {"warps", "banks", "sectors", "data", "steps", "traffic", "occupancy", "sms"})
      EXPECT_EQ(hasSomethingToShow(view, scene), figureOf(view, scene)->hasPicture()) << view;
  }
}

TEST(AccessWords, AnAccessIsQuotedOnlyWhereTheLineLeavesNoDoubt) {
  EXPECT_EQ(accessAsWritten("s[t] += s[t + gap];", "s", Operation::Store), "s[t]");
  EXPECT_EQ(accessAsWritten("s[t] += s[t + gap];", "s", Operation::Load), "s");
  EXPECT_EQ(accessAsWritten("s[t].x = s[key[t]].y;", "s", Operation::Load), "s[key[t]]");
  EXPECT_EQ(accessAsWritten("atomicAdd(&bins[v], bins[0]);", "bins", Operation::Atomic), "bins[v]");
  EXPECT_EQ(accessAsWritten("x = *(s + 1) + s[2];", "s", Operation::Load), "s");
  EXPECT_EQ(accessAsWritten("x = s[t +", "s", Operation::Load), "s");
}

TEST(AccessWords, AnyLineGivesTheNameOrAPieceOfItself) {
  const Strings pieces{"s", "[", "]", "(", ")", ".", "=", "+=", "&", " ", "\"", "/*", "//", "1", "\\", "é"};
  uint32_t state = 15;
  for (int round = 0; round < 3000; ++round) {
    std::string line;
    for (int i = 0; i < 10; ++i) {
      state = state * 1664525 + 1013904223;
      line += pieces[state >> 28];
    }
    const std::string quoted = accessAsWritten(line, "s", static_cast<Operation>(round % 3));
    EXPECT_TRUE(quoted == "s" || line.find(quoted) != std::string::npos) << line;
  }
}

}  // namespace
}  // namespace warpdial::testing
