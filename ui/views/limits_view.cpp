#include "ui/views/limits_view.h"

#include "engine/estimate/estimate.h"
#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostTerms = 7;

}  // namespace

LimitsView::LimitsView(const Look& look) : Figure(look), estimated_(addGraph()), measured_(addGraph()) {
  styleValueAxes(xAxis, yAxis);
  yAxis->setRangeReversed(true);
  yAxis->grid()->setVisible(false);
  estimated_->setPen(QPen(theme().muted, 1.5, Qt::DotLine));
  measured_->setPen(QPen(theme().accent, 1.5));
}

void LimitsView::build() {
  for (QCPGraph* line : {estimated_, measured_}) line->data()->clear();
  setTexts("What limits it", {});
  const auto& study = scene().studies.limits;
  if (!study) {
    showInstead(awaiting("Estimating…"));
    return;
  }
  if (!study->estimate) {
    showInstead(qformat("No estimate: {}.", study->message));
    return;
  }
  const Estimate& estimate = *study->estimate;
  const auto measured = scene().curve.presentMeasurement().realTiming();
  double longest = estimate.timing.time.microseconds;
  if (measured) longest = std::max(longest, measured->time.microseconds);
  double unit = 1;  // In microseconds.
  QString label = "Time alone (µs)";
  if (longest >= 1e3) {
    unit = 1e3;
    label = "Time alone (ms)";
  }
  const size_t rows = std::min(estimate.terms.size(), kMostTerms);
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (size_t row = 0; row < rows; ++row) {
    const Estimate::Term& term = estimate.terms[row];
    const auto top = static_cast<double>(row);
    ticker->addTick(top + 0.5, qformat("{} {:.0f}%", kLimitTitles[term.limit], 100 * term.share));
    addCell({.area = QRectF(0, top + 0.15, std::min(term.microseconds, longest) / unit, 0.7),
             .fill = row == 0 ? theme().warning : theme().rule});
  }
  yAxis->setTicker(ticker);
  yAxis->setRange(0, static_cast<double>(rows));
  xAxis->setRange(0, 1.05 * longest / unit);
  fitBarChartTicks();
  xAxis->setLabel(label);
  std::vector<LegendEntry> entries;
  const auto mark = [&](QCPGraph* line, const Timing& timing) {
    const double x = timing.time.microseconds / unit;
    line->setData({x, x}, {0, static_cast<double>(rows)}, true);
    entries.push_back({.label = qformat("{} {}", formatDuration(timing.time.microseconds), kOriginNames[timing.origin]),
                       .line = line->pen()});
  };
  mark(estimated_, estimate.timing);
  if (measured) mark(measured_, *measured);
  setLegend(std::move(entries));
  setTexts("What limits it", qs(estimate.sentence(measured)));
}

std::string LimitsView::provenance() const {
  const auto& study = scene().studies.limits;
  if (!study || !study->timing) return {};
  return describeOrigin(study->timing);
}

Table LimitsView::table() const {
  Table rows{{"limit", "microseconds_alone", "share", "origin"}};
  const auto& study = scene().studies.limits;
  if (!study || !study->estimate) return rows;
  for (const Estimate::Term& term : study->estimate->terms)
    rows.push_back(rowOf(kLimitNames[term.limit], term.microseconds, term.share, kOriginNames[Origin::Estimated]));
  return rows;
}

}  // namespace warpdial::ui
