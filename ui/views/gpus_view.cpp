#include "ui/views/gpus_view.h"

#include "ui/model/qt_text.h"
#include "ui/plot/timing_columns.h"

namespace warpdial::ui {

GpusView::GpusView(const Look& look) : Figure(look), ends_(addGraph()), bands_(new QCPErrorBars(xAxis, yAxis)) {
  styleValueAxes(xAxis, yAxis);
  xAxis->setLabel("Bandwidth (GB/s)");
  yAxis->setRangeReversed(true);
  yAxis->grid()->setVisible(false);
  ends_->setLineStyle(QCPGraph::lsNone);
  bands_->setDataPlottable(ends_);
  bands_->setErrorType(QCPErrorBars::etKeyError);
  bands_->setPen(QPen(theme().ink, 1));
  bands_->setSymbolGap(0);
}

void GpusView::build() {
  ends_->data()->clear();
  bands_->data()->clear();
  setTexts("Across GPUs", {});
  auto runs = scene().studies.gpus;
  if (runs.empty()) {
    showInstead(awaiting("Estimating…"));
    return;
  }
  const auto speedOn = [](const GpuRun& run) {
    if (!run.measurement.timing) return 0.0;
    return run.measurement.timing->gbPerSecond();
  };
  std::ranges::stable_sort(runs, {}, speedOn);  // The graph keeps its points by ascending key.
  const std::array fills{theme().faded(theme().accent, 0.9), theme().faded(theme().purple, 0.6),
                         theme().faded(theme().rule, 0.7)};
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  std::set<Origin> origins;
  std::string refused;
  double widest = 1;
  auto top = static_cast<double>(runs.size());
  for (const GpuRun& run : runs) {
    const auto& timing = run.measurement.timing;
    top -= 1;
    std::string name = fmt::format("{:.24}", run.id);
    if (!run.calibrated) name += '*';
    std::string duration = "none";
    if (timing) duration = formatDuration(timing->time.microseconds);
    ticker->addTick(top + 0.5, qformat("{}: {}", name, duration));
    if (!timing) {
      refused = fmt::format("{}: {:.120}", run.id, run.measurement.message);
      continue;
    }
    const double speed = timing->gbPerSecond();
    origins.insert(timing->origin);
    addCell({.area = QRectF(0, top + 0.15, speed, 0.7), .fill = fills[static_cast<size_t>(timing->origin)]});
    ends_->addData(speed, top + 0.5);
    bands_->addData(speed - timing->lowGbPerSecond(), timing->highGbPerSecond() - speed);
    widest = std::max(widest, timing->highGbPerSecond());
  }
  yAxis->setTicker(ticker);
  yAxis->setRange(0, static_cast<double>(runs.size()));
  xAxis->setRange(0, 1.05 * widest);
  fitBarChartTicks();
  std::vector<LegendEntry> entries;
  entries.reserve(origins.size());
  for (const Origin origin : origins) {
    QString label = qs(kOriginNames[origin]);
    if (origin == Origin::Estimated) label = "estimated, with its error band";
    entries.push_back({.label = label, .swatches = {{.fill = fills[static_cast<size_t>(origin)]}}});
  }
  setLegend(std::move(entries));
  setTexts("Across GPUs", qs(refused));
}

Table GpusView::table() const {
  const Manifest& manifest = *scene().result->plan.manifest;
  Table rows{withTimingColumns({"gpu", "calibrated"}, manifest)};
  for (const GpuRun& run : scene().studies.gpus)
    rows.push_back(withTiming(rowOf(run.id, int{run.calibrated}), run.measurement, manifest));
  return rows;
}

}  // namespace warpdial::ui
