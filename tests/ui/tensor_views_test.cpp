// The fragment, swizzle and pipeline views, on traced kernels.
#include <QSignalSpy>
#include <QTest>

#include "engine/analysis/pipeline_chart.h"
#include "tests/ui/tensor_view_support.h"
#include "ui/controls/plot_places.h"
#include "ui/model/matrix_choice.h"
#include "ui/model/view_content.h"
#include "ui/source/cost_badges.h"

namespace warpdial::testing {
namespace {

using namespace ui;

Scene sceneOfFirstBlock(const Plan& plan) {
  Result result{.plan = plan, .trace = {}};
  result.trace = traceAndAnalyse(plan.job(), {.blocks = {0}});
  return {.result = std::make_shared<const Result>(std::move(result))};
}

Scene hgemmScene(Strings assignments) {
  static std::map<Strings, Scene> scenes;
  assignments.emplace_back("n=512");
  if (!scenes.contains(assignments)) scenes[assignments] = sceneOfFirstBlock(planKernel("hgemm", assignments));
  return scenes[assignments];
}

/// Each lane gives the row `r` of column `c` to an ldmatrix, at the piece `place` of an array.
Scene sceneOfTile(unsigned columns, const std::string& place) {
  const std::string source = fmt::format(R"(__global__ void k(unsigned* out) {{
  __shared__ uint4 s[256];
  for (int i = threadIdx.x; i < 256; i += 32) s[i] = {{}};
  __syncwarp();
  for (int c = 0, r = threadIdx.x % 8; c < {}; ++c)
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {{%0}}, [%1];" : "=r"(out[c * 32 + threadIdx.x])
                 : "r"((unsigned)__cvta_generic_to_shared(&s[{}])));
}})",
                                         columns, place);
  return sceneOfFirstBlock(planSource(source, {.arguments = {"out=u32[512]"}}));
}

QPoint pixelOfTip(const Figure& figure, std::string_view start) {
  const Strings tips = tipsOf(figure);
  const auto tip = std::ranges::find_if(tips, [&](const std::string& one) { return one.starts_with(start); });
  return figure.pixelAt(figure.cells().at(tip - tips.begin()).area.center());
}

TEST(SwizzleView, FindsTheLayoutOfATileInTheTracedAddresses) {
  struct Case {
    unsigned columns;
    std::string place;
    std::string title;
  };
  for (const auto& [columns, place, title] : {Case{8, "r * 8 + c", "none, 8 wavefronts"},
                                              {8, "r * 8 + (c ^ r)", "1 wavefront, not 8"},
                                              {8, "r * 8 + (c + r) % 8", "1 wavefront, not 8"},
                                              {8, "r * 9 + c", "padded, 1 wavefront, not 8"},
                                              {4, "r * 4 + (c ^ r / 2)", "1 wavefront, not 4"},
                                              {4, "(r * 4 + c) ^ r / 2", "1 wavefront, not 4"},
                                              {16, "r * 16 + (c ^ r % 4)", "2 wavefronts, not 8"}}) {
    const Scene scene = sceneOfTile(columns, place);
    EXPECT_EQ(tensorFigure("swizzle", scene)->title().toStdString(), "Swizzle: " + title) << place;
    const SharedTile tile = sharedTilesFor(scene).at(0);
    EXPECT_EQ(tile.rowBytes, 16 * columns) << place;
    EXPECT_THAT(tile.pieces, SizeIs(8 * columns)) << place;
  }
  EXPECT_EQ(shuffleOf(sharedTilesFor(sceneOfTile(1, "r * r * 37 % 256")).at(0)), TileShuffle::Unknown);
}

TEST(SwizzleView, ACopyAndItsReaderAgreeOnEveryPiece) {
  for (const char* method : {"method=pipelined", "method=wgmma"}) {
    Scene scene = hgemmScene({method});
    std::vector<SharedTile> tiles = scene.result->trace.pipeline->tiles;
    tiles.push_back(sharedTilesFor(scene).at(0));
    EXPECT_GE(tiles.size(), 3U);
    for (const SharedTile& tile : tiles) {
      ASSERT_THAT(tile.pieces, SizeIs(64)) << method;
      for (const auto& [row, column, address] : tile.pieces)
        EXPECT_EQ(address - tile.pieces[0].address, 128 * row + 16 * (column ^ row)) << method << tile.line;
    }
  }
}

TEST(SwizzleView, AClickMarksAColumnInBothForms) {
  const auto figure = tensorFigure("swizzle", hgemmScene({"method=wgmma"}));
  QTest::mouseClick(figure.get(), Qt::LeftButton, {}, pixelOfTip(*figure, "Row 3, column 5"));
  std::map<QRgb, int> marked;
  for (const Cell& cell : figure->cells()) {
    if (cell.text == "5") ++marked[cell.fill.rgb()];
  }
  EXPECT_EQ(marked, (std::map<QRgb, int>{{kLightTheme.bad.rgb(), 8}, {kLightTheme.accent.rgb(), 8}}));
}

TEST(FragmentView, SaysWhoHoldsAnElementAndAClickChoosesThatLane) {
  Scene scene = hgemmScene({"method=pipelined"});
  const auto figure = tensorFigure("fragments", scene);
  EXPECT_EQ(figure->title(), "Fragments: mma m16n8k16");
  EXPECT_THAT(figure->summary().toStdString(), HasSubstr("lane 0 holds 8 of A, 4 of B, 4 of D"));
  // By the ISA's figure, rows 8 to 15 are in the third and fourth sums, and four lanes share a row.
  EXPECT_THAT(tipsOf(*figure), Contains(HasSubstr("D[9][3] is in lane 5,\nin register d3")));
  QSignalSpy chosen(figure.get(), &Figure::selected);
  QTest::mouseClick(figure.get(), Qt::LeftButton, {}, pixelOfTip(*figure, "D[9][3]"));
  ASSERT_EQ(chosen.size(), 1);
  scene.selection = chosen[0][0].value<Selection>();
  EXPECT_EQ(scene.selection.lane, 5U);
  figure->present(scene);
  EXPECT_THAT(figure->tooltipAt(std::ranges::find(figure->cells(), "d3", &Cell::text)->area.center()).toStdString(),
              HasSubstr("D[9][3]"));

  scene.selection.line = sharedTilesFor(scene).at(0).line;
  EXPECT_EQ(tensorFigure("fragments", scene)->title(), "Fragments: ldmatrix x4");
}

TEST(FragmentView, AWgmmaHasItsOperandsInSharedMemoryAndARowOfSumsForEachWarp) {
  Scene scene = hgemmScene({"method=wgmma"});
  scene.selection.warp = 6;
  EXPECT_THAT(tipsOf(*tensorFigure("fragments", scene)),
              AllOf(Contains(HasSubstr("B 16×256 is in no lane's registers: the tensor cores read it from shared "
                                       "memory, under a 128-byte swizzle")),
                    Contains(HasSubstr("D[32][0] is in lane 0 of warp 6"))));
}

TEST(PipelineView, FindsTheStagesOfEachKindOfPipeline) {
  for (const auto& [method, stages] :
       {std::pair("method=pipelined", 3U), {"method=wgmma", 3U}, {"method=persistent", 4U}}) {
    const PipelineChart chart = chartOf(*hgemmScene({method}).result->trace.pipeline);
    EXPECT_EQ(chart.stages, stages) << method;
    unsigned turn = 0;
    for (const PipelineBar& bar : chart.bars) {
      if (bar.kind != PipelineBar::Kind::Product || chart.rows[bar.row].firstWarp > 0) continue;
      EXPECT_EQ(bar.stage, turn++ % stages) << method;
    }
    EXPECT_EQ(turn, 512 / 64) << method;
  }
}

TEST(TensorViews, AreOfferedOnlyWhereTheyHaveAPictureAndFitAnySize) {
  const Scene plain = sceneOfFirstBlock(planSource("__global__ void k() {}", {}));
  const Scene hopper = hgemmScene({"method=persistent"});
  for (const Scene& scene : {plain, hgemmScene({"method=pipelined"}), hopper}) {
    for (const char* view : {"fragments", "swizzle", "pipeline"}) {
      EXPECT_EQ(hasSomethingToShow(view, scene), scene.result != plain.result) << view;
      for (const QSize size : {QSize(50, 50), QSize(900, 70), QSize(90, 700), QSize(390, 270)}) {
        const auto figure = tensorFigure(view, scene, size);
        EXPECT_EQ(figure->hasPicture(), scene.result != plain.result) << view;
        EXPECT_EQ(figure->grab().size(), size);
      }
    }
  }
  const Manifest& file = *plain.result->plan.manifest;
  EXPECT_EQ(firstPlacesOf(file, plain).front(), View("banks"));
  EXPECT_THAT(firstPlacesOf(file, hopper),
              ElementsAre(View("pipeline"), View("fragments"), View("swizzle"), View("bandwidth")));
}

TEST(TensorViews, ALineOfTmaHasABadge) {
  const Scene scene = hgemmScene({"method=wgmma"});
  const TraceReport& trace = scene.result->trace;
  const int line = trace.pipeline->tiles.at(0).line;
  EXPECT_EQ(badgesOf({}, &trace).at(line).text, "TMA");
  EXPECT_THAT(describeLine(line, {}, &trace).toStdString(), HasSubstr("swizzle"));
}

}  // namespace
}  // namespace warpdial::testing
