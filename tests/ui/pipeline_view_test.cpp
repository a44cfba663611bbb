// The log of a pipeline, its model of time and its view, on events that are made by hand.
#include <QSignalSpy>
#include <QTest>

#include "engine/analysis/pipeline_recorder.h"
#include "engine/analysis/pipeline_times.h"
#include "tests/ui/tensor_view_support.h"
#include "ui/views/pipeline_view.h"

namespace warpdial::testing {
namespace {

using namespace ui;
using BarKind = PipelineBar::Kind;

/// Warp 0 fills the stages on line 11, and warps 4 to 7 multiply them on line 21.
class MadePipeline {
 public:
  static constexpr unsigned kTileBytes = 64 * 100;

  MadePipeline(unsigned stages, unsigned productCycles) : stages_(stages), productCycles_(productCycles) {
    recorder.beginBlock(0);
  }

  void fill(unsigned turn) {
    barrier(MbarrierEvent::Kind::Pass, {.warp = 0, .line = 10}, emptyOf(turn), turn / stages_);
    recorder.onBulkCopy({.issuer = {.warp = 0, .line = 11},
                         .bytes = kTileBytes,
                         .to = {.address = tileOf(turn)},
                         .barrier = fullOf(turn)});
    barrier(MbarrierEvent::Kind::Complete, {.warp = 0, .line = 11}, fullOf(turn), turn / stages_);
  }

  void multiply(unsigned turn) {
    for (unsigned warp = 4; warp < 8; ++warp) {
      barrier(MbarrierEvent::Kind::Pass, {.warp = warp, .line = 20}, fullOf(turn), turn / stages_ + 1);
      recorder.onProduct(
          {.issuer = {.warp = warp, .line = 21}, .n = 2 * productCycles_, .k = 16, .b = {.start = tileOf(turn)}});
      for (const auto kind : {GroupEvent::Kind::Commit, GroupEvent::Kind::Wait})
        recorder.onGroup({.of = GroupEvent::Of::Products, .kind = kind, .issuer = {.warp = warp, .line = 22}});
      barrier(MbarrierEvent::Kind::Arrive, {.warp = warp, .line = 23}, emptyOf(turn), turn / stages_);
    }
  }

  /// The producer runs that many turns ahead of the consumers.
  std::shared_ptr<const PipelineLog> run(unsigned turns, unsigned lead) {
    for (unsigned turn = 0; turn < turns + lead; ++turn) {
      if (turn < turns) fill(turn);
      if (turn >= lead) multiply(turn - lead);
    }
    return recorder.finish();
  }

  void barrier(MbarrierEvent::Kind kind, Issuer issuer, ClusterAddress at, unsigned phase) {
    recorder.onMbarrier({.kind = kind, .issuer = issuer, .barrier = at, .phase = phase});
  }
  ClusterAddress fullOf(unsigned turn) const { return {.address = 8 * uint64_t{turn % stages_}}; }
  ClusterAddress emptyOf(unsigned turn) const { return {.address = 128 + 8 * uint64_t{turn % stages_}}; }
  uint64_t tileOf(unsigned turn) const { return 1024 + uint64_t{kTileBytes} * (turn % stages_); }

  PipelineRecorder recorder{0};

 private:
  unsigned stages_;
  unsigned productCycles_;
};

std::vector<PipelineBar> barsOfKind(const PipelineChart& chart, BarKind kind) {
  std::vector<PipelineBar> bars = chart.bars;
  std::erase_if(bars, [&](const PipelineBar& bar) { return bar.kind != kind; });
  return bars;
}

Scene sceneOfLog(std::shared_ptr<const PipelineLog> log) {
  Result result{.plan = planSource("__global__ void k() {}", {.block = {256}}), .trace = {}};
  result.trace.pipeline = std::move(log);
  return {.result = std::make_shared<const Result>(std::move(result))};
}

TEST(PipelineChart, WithOneStageCopiesAndProductsTakeTurns) {
  const PipelineChart chart = chartOf(*MadePipeline(1, 1000).run(3, 0));
  constexpr double kCopy = PipelineCosts::kCopyLatency + 100;
  constexpr double kSignal = PipelineCosts::kBarrierLatency;
  EXPECT_EQ(chart.stages, 1U);
  EXPECT_EQ(chart.end, 3 * (kCopy + 1000) + 5 * kSignal);
  EXPECT_THAT(barsOfKind(chart, BarKind::Wait), SizeIs(5));
}

TEST(PipelineChart, SlowProductsKeepTheProducerWaitingForTheConsumers) {
  const PipelineChart chart = chartOf(*MadePipeline(3, 1000).run(9, 2));
  ASSERT_THAT(chart.rows, SizeIs(5));
  EXPECT_TRUE(chart.rows.front().isProducer());
  EXPECT_TRUE(chart.rows.back().isConsumer());
  EXPECT_EQ(chart.rows.back().warps, 4U);
  const std::vector<PipelineBar> products = barsOfKind(chart, BarKind::Product);
  ASSERT_THAT(products, SizeIs(9));
  for (unsigned turn = 0; turn < 9; ++turn) {
    EXPECT_EQ(products[turn].stage, turn % 3);
    EXPECT_EQ(products[turn].start, products[0].start + 1000 * turn);
  }
  for (const PipelineBar& wait : barsOfKind(chart, BarKind::Wait)) {
    const bool isFirstOfConsumers = wait.row == 4 && wait.start == 0;
    EXPECT_TRUE(isFirstOfConsumers || wait.row == 0);
    EXPECT_EQ(wait.cause.value().row, isFirstOfConsumers ? 1U : 4U);
  }
}

TEST(PipelineChart, DoesNotDependOnTheOrderOfTheTrace) {
  const auto timesOf = [](unsigned lead) {
    std::multiset<std::tuple<BarKind, size_t, double, double>> times;
    for (const PipelineBar& bar : chartOf(*MadePipeline(4, 100).run(12, lead)).bars)
      times.emplace(bar.kind, bar.row, bar.start, bar.end);
    return times;
  };
  EXPECT_EQ(timesOf(0), timesOf(3));
}

TEST(PipelineChart, AnotherBlockOfTheClusterCanEndAWait) {
  MadePipeline made(1, 1000);
  PipelineRecorder& recorder = made.recorder = PipelineRecorder(7);
  recorder.beginCluster(std::array<uint64_t, 2>{7, 8});
  recorder.beginBlock(8);
  recorder.onProduct({.issuer = {.warp = 4}, .n = 256, .k = 16, .b = {}});
  for (const auto kind : {GroupEvent::Kind::Commit, GroupEvent::Kind::Wait})
    recorder.onGroup({.of = GroupEvent::Of::Products, .kind = kind, .issuer = {.warp = 4}});
  made.barrier(MbarrierEvent::Kind::Arrive, {.warp = 4, .line = 23}, made.emptyOf(0), 0);
  recorder.beginBlock(7);
  made.fill(1);
  recorder.beginBlock(9);
  made.fill(2);
  const PipelineChart chart = chartOf(*recorder.finish());
  EXPECT_THAT(barsOfKind(chart, BarKind::Load), SizeIs(1)) << "block 9 is of another cluster";
  const std::vector<PipelineBar> waits = barsOfKind(chart, BarKind::Wait);
  ASSERT_THAT(waits, SizeIs(1));
  EXPECT_EQ(chart.rows[waits[0].cause.value().row.value()].kind, PipelineRow::Kind::Cluster);
}

TEST(PipelineView, NamesWhatIsPointedAtAndAClickChoosesItsLine) {
  const auto figure = tensorFigure("pipeline", sceneOfLog(MadePipeline(3, 1000).run(6, 2)));
  EXPECT_EQ(figure->title(), "Pipeline: 3 stages, 1 warp feeding 4");
  EXPECT_THAT(figure->xAxis->label().toStdString(), HasSubstr("model"));
  EXPECT_EQ(figure->itemCount(), 4) << "the first copy ends one wait, and the consumers three";
  EXPECT_THAT(tipsOf(*figure), AllOf(Contains(HasSubstr("Line 10: warp 0 waits for phase 0 of the mbarrier at")),
                                     Contains(HasSubstr("The last to arrive is warp 4, on line 23")),
                                     Contains(HasSubstr("Line 11: in flight, 6.25 KiB from memory into stage 2"))));
  QSignalSpy chosen(figure.get(), &Figure::selected);
  const auto product = std::ranges::find(figure->cells(), "1", &Cell::text);
  QTest::mouseClick(figure.get(), Qt::LeftButton, {}, figure->pixelAt(product->area.center()));
  ASSERT_EQ(chosen.size(), 1);
  EXPECT_EQ(chosen[0][0].value<Selection>().line, 21);
  EXPECT_EQ(chosen[0][0].value<Selection>().warp, 4U);
}

TEST(PipelineView, ALongRunShowsItsStartAndMovesAlong) {
  const auto log = MadePipeline(4, 500).run(5000, 3);
  EXPECT_TRUE(log->isFull);
  EXPECT_LT(log->events.size(), PipelineLog::kMostEvents + 64);
  const auto figure = tensorFigure("pipeline", sceneOfLog(log), {390, 270});
  const QCPRange first = figure->xAxis->range();
  EXPECT_EQ(first.lower, 0);
  EXPECT_LT(figure->cells().size(), 100U);
  QTest::keyClick(figure.get(), Qt::Key_PageDown);
  EXPECT_TRUE(first.contains(figure->xAxis->range().lower) && figure->xAxis->range().lower > 0);
  QTest::keyClick(figure.get(), Qt::Key_End);
  EXPECT_THAT(figure->footer().toStdString(), HasSubstr("only its start is kept"));
  QTest::keyClick(figure.get(), Qt::Key_Plus);
  EXPECT_NEAR(figure->xAxis->range().size(), first.size() / 2, first.size() / 50);
}

TEST(PipelineView, ShowsAWaitThatNeverEnds) {
  MadePipeline made(2, 100);
  made.fill(0);
  made.barrier(MbarrierEvent::Kind::Miss, {.warp = 4, .line = 20}, made.fullOf(0), 0);
  made.recorder.onFault({.kind = Fault::Kind::EndlessPhase, .site = {}});
  const auto figure = tensorFigure("pipeline", sceneOfLog(made.recorder.finish()));
  EXPECT_EQ(figure->title(), "Pipeline: a wait never ends");
  EXPECT_EQ(figure->tone(), Tone::Bad);
  EXPECT_THAT(figure->summary().toStdString(), HasSubstr("Line 20, warp 4: phase 0"));
}

}  // namespace
}  // namespace warpdial::testing
