// The bandwidth view's axes, points and bars.
#include "ui/views/bandwidth_view.h"

#include "engine/estimate/flops.h"
#include "ui/model/qt_text.h"
#include "ui/views/timing_table.h"

namespace warpdial::ui {
namespace {

using Marker = QCPScatterStyle;

bool isLogarithmic(const Knob& knob) {
  const auto& stops = knob.stops;
  const bool even = stops.size() < 3 || stops[1] - stops[0] == stops.back() - stops[stops.size() - 2];
  return !even && stops.front() > 0;
}

QColor translucent(QColor colour, float opacity) {
  colour.setAlphaF(opacity);
  return colour;
}

}  // namespace

BandwidthView::BandwidthView(const Look& look)
    : Figure(look),
      peak_(addGraph()),
      bandTop_(addGraph()),
      bandBottom_(addGraph()),
      pinnedCurve_(addGraph()),
      pinnedLevel_(addGraph()),
      estimated_(addGraph()),
      curve_(addGraph()),
      spreadMiddles_(addGraph()),
      spread_(new QCPErrorBars(xAxis, yAxis)),
      pinnedPoint_(addGraph()),
      shrunk_(addGraph()),
      missing_(addGraph()),
      differing_(addGraph()),
      present_(addGraph()),
      wrong_(addGraph()) {
  for (QCPGraph* dots : {spreadMiddles_, pinnedPoint_, shrunk_, missing_, differing_, wrong_, present_})
    dots->setLineStyle(QCPGraph::lsNone);
  peak_->setPen(QPen(theme().muted, 1, Qt::DashLine));
  for (QCPGraph* edge : {bandTop_, bandBottom_}) edge->setPen(Qt::NoPen);
  bandTop_->setBrush(translucent(theme().muted, 0.14F));
  bandTop_->setChannelFillGraph(bandBottom_);
  // It is wider than the present curve, so it shows on both sides where the two coincide.
  pinnedCurve_->setPen(QPen(theme().faded(theme().purple, 0.4), 6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  pinnedLevel_->setPen(QPen(theme().purple, 1, Qt::DotLine));
  pinnedPoint_->setScatterStyle(Marker(Marker::ssSquare, theme().paper, theme().purple, 9));
  estimated_->setPen(QPen(theme().muted, 1.5, Qt::DashLine));
  estimated_->setScatterStyle(Marker(Marker::ssDiamond, theme().muted, theme().paper, 6));
  curve_->setPen(QPen(theme().accent, 2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
  curve_->setScatterStyle(Marker(Marker::ssDisc, theme().accent, 3));
  spread_->setDataPlottable(spreadMiddles_);
  spread_->setPen(QPen(theme().muted, 1));
  spread_->setSymbolGap(0);
  spread_->setWhiskerWidth(6);
  shrunk_->setScatterStyle(Marker(Marker::ssTriangleInverted, theme().warning, theme().warningPaper, 9));
  missing_->setScatterStyle(Marker(Marker::ssCross, theme().muted, 6));
  differing_->setScatterStyle(Marker(Marker::ssCross, QPen(theme().bad, 2), Qt::NoBrush, 8));
  wrong_->setScatterStyle(Marker(Marker::ssCrossCircle, QPen(theme().bad, 1.5), theme().paper, 11));
  setPlottingHint(QCP::phFastPolylines, false);  // It would leave notches at the corners of the wide lines.
  styleValueAxes(xAxis, yAxis);
  yAxis->setNumberPrecision(9);  // Tensor cores reach a million GFLOP/s, which would be written 1E+06.
  mainCells().radius = 3;
}

/// A curve that has no timing yet stays in GFLOP/s if the last one was, or its titles would flicker in a drag.
void BandwidthView::chooseUnit() {
  const Curve& curve = scene().curve;
  std::optional<Timing> leading = curve.leadingTiming();
  if (!leading) leading.emplace().flops.outweighsBytes = unit_.isFlops();
  leading->flops.outweighsBytes |= curve.staysInFlops;
  unit_ = SpeedUnit::shownOver(*scene().result->plan.manifest, leading, knob().id);
}

double BandwidthView::positionOf(int64_t value) const {
  if (isLogarithmic(knob())) return std::log2(value);
  return static_cast<double>(value);
}

/// A real one, if there is any.
const Timing* BandwidthView::anyTiming() const {
  const Timing* estimated = nullptr;
  for (const Curve::Point& point : scene().curve.points) {
    if (!point.measurement.timing) continue;
    if (!point.measurement.estimate) return &*point.measurement.timing;
    estimated = &*point.measurement.timing;
  }
  return estimated;
}

void BandwidthView::build() {
  for (int i = 0; i < graphCount(); ++i) graph(i)->data()->clear();
  spread_->data()->clear();
  chooseUnit();
  for (QCPGraph* line : {curve_, estimated_, present_}) line->setVisible(!hasBars());
  present_->setScatterStyle(Marker(Marker::ssCircle, QPen(presentColour(), 2.5), theme().paper, 11));
  layOutAxes();
  drawPoints();
  drawPin();
  fitValueAxis();
  describe();
  addLegend();
  addLabels();
}

void BandwidthView::layOutAxes() {
  const double first = positionOf(scene().curve.points.front().value);
  const double last = positionOf(scene().curve.points.back().value);
  const QString help = qformat("{} ({})", knob().help, knob().id);
  const bool helpFits = !hasBars() && lettering_.width(help, {.pixels = scaled(11)}) <= plotArea().width();
  xAxis->setLabel(helpFits ? help : qs(knob().label));
  yAxis->setLabel(qs(unit_.name()));
  yAxis->ticker()->setTickCount(plotArea().height() < 400 ? 3 : 5);
  xAxis->setTickLabelRotation(0);
  if (hasBars()) {
    xAxis->setRange(first - 0.5, last + 0.5);
    nameBars();
    return;
  }
  const double margin = 0.035 * std::max(last - first, 1.0);
  xAxis->setRange(first - margin, last + margin);
  constexpr size_t kMostEvenTicks = 12;
  const size_t step = isLogarithmic(knob()) ? 1 : std::bit_ceil(divideUp(knob().stops.size(), kMostEvenTicks));
  std::vector<Tick> ticks;
  // A knob from 1 to 32 is marked at 4, 8, 12, and not at 1, 5, 9.
  const size_t start = knob().stops.front() == 1 ? step - 1 : 0;
  for (size_t stop = start; stop < knob().stops.size(); stop += step) {
    const int64_t value = knob().stops[stop];
    if (!isLogarithmic(knob()) || std::has_single_bit(static_cast<uint64_t>(value)) || knob().stops.size() < 9)
      ticks.push_back({.position = positionOf(value), .label = tickLabel(knob(), value)});
  }
  setTicks(xAxis, ticks);
}

/// Every bar has its name. Names that do not fit side by side take two rows in turn, or else slant.
void BandwidthView::nameBars() {
  const auto& points = scene().curve.points;
  const double barWidth = plotArea().width() / xAxis->range().size();
  const auto fit = [&](size_t apart) {
    const auto width = [&](size_t bar) {
      return lettering_.width(tickLabel(knob(), points[bar].value), {.pixels = scaled(10)});
    };
    for (size_t bar = apart; bar < points.size(); ++bar) {
      if ((width(bar) + width(bar - apart)) / 2 + 5 > static_cast<double>(apart) * barWidth) return false;
    }
    return true;
  };
  const bool staggers = !fit(1) && fit(2);
  if (!fit(1) && !staggers) xAxis->setTickLabelRotation(-40);
  const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
  for (size_t bar = 0; bar < points.size(); ++bar) {
    const QString name = tickLabel(knob(), points[bar].value);
    ticker->addTick(positionOf(points[bar].value), staggers && bar % 2 == 1 ? '\n' + name : name);
  }
  xAxis->setTicker(ticker);
}

void BandwidthView::drawPoints() {
  const Curve& curve = scene().curve;
  const auto isEstimate = [](const Curve::Point& point) { return point.measurement.estimate != nullptr; };
  const bool hasBand = !hasBars() && std::ranges::any_of(curve.points, isEstimate);
  double highest = 0;
  for (const Curve::Point& point : curve.points) {
    if (point.measurement.timing) highest = std::max(highest, valueOf(*point.measurement.timing));
  }
  for (const Curve::Point& point : curve.points) {
    const double x = positionOf(point.value);
    const Measurement& measurement = point.measurement;
    if (const auto& timing = measurement.timing) {
      const bool isPresent = &point == &curve.points[curve.present];
      drawPoint(x, *timing, isPresent);
      drawSpread(x, *timing, hasBand, highest);
      if (!measurement.message.empty()) shrunk_->addData(x, valueOf(*timing));
      if (measurement.difference) differing_->addData(x, valueOf(*timing));
      if (isPresent && scene().checked().hasError()) wrong_->addData(x, valueOf(*timing));
    } else if (measurement.status != Status::Pending) {
      QCPGraph* marks = measurement.kernelAtFault() ? wrong_ : missing_;
      marks->addData(x, 0);
    }
  }
}

/// The band narrows to the spread of a real point that lies between estimates. A spread too small to see is left out.
void BandwidthView::drawSpread(double x, const Timing& timing, bool hasBand, double highest) {
  constexpr double kNoticeableShare = 0.04;
  const double y = valueOf(timing);
  const auto [low, high] =
      std::minmax({unit_.at(timing, timing.time.lowMicroseconds), unit_.at(timing, timing.time.highMicroseconds)});
  if (hasBand) {
    bandTop_->addData(x, high);
    bandBottom_->addData(x, low);
  } else if (high - low > kNoticeableShare * highest) {
    spreadMiddles_->addData(x, y);
    spread_->addData(y - low, high - y);
  }
}

void BandwidthView::drawPoint(double x, const Timing& timing, bool isPresent) {
  const double y = valueOf(timing);
  const bool isEstimate = timing.origin == Origin::Estimated;
  (isEstimate ? estimated_ : curve_)->addData(x, y);
  if (isPresent) present_->addData(x, y);
  if (!hasBars()) return;
  QColor fill = isPresent ? presentColour() : theme().faded(theme().accent, 0.35);
  if (isEstimate) fill = theme().faded(theme().muted, isPresent ? 0.55 : 0.22);
  addCell({.area = QRectF(x - kBarShare / 2, 0, kBarShare, y), .fill = fill});
}

/// The present point looks bad where the knob offers something much better.
QColor BandwidthView::presentColour() const {
  constexpr double kMuchBetter = 1.25;
  const auto& now = scene().curve.presentMeasurement().timing;
  if (!now || knob().isSize) return theme().accent;
  const bool lessIsBetter = unit_.isCycles();
  const auto isMuchBetter = [&](const Curve::Point& point) {
    const auto& timing = point.measurement.timing;
    if (!timing || point.measurement.difference) return false;
    if (lessIsBetter) return kMuchBetter * valueOf(*timing) < valueOf(*now);
    return valueOf(*timing) > kMuchBetter * valueOf(*now);
  };
  return std::ranges::any_of(scene().curve.points, isMuchBetter) ? theme().bad : theme().accent;
}

void BandwidthView::fitValueAxis() {
  double top = 0;
  for (const QCPGraph* values : {pinnedCurve_, pinnedLevel_, curve_, estimated_, bandTop_, bandBottom_}) {
    for (const QCPGraphData& point : *values->data()) top = std::max(top, point.value);
  }
  for (int i = 0; i < spread_->dataCount(); ++i) top = std::max(top, spread_->dataValueRange(i).upper);
  const Plan& plan = scene().result->plan;
  double peak = 0;
  if (unit_.isBandwidth() && !plan.manifest->onChip) peak = plan.profile.peakGbPerSecond;
  if (const Timing* timing = anyTiming(); timing != nullptr && unit_.isFlops())
    peak = peakGflopsOf(plan.profile, timing->flops);
  // A small or a slow launch would lie flat on the axis, far below the peak.
  const bool isFarBelow = top > 0 && top < peak / 10;
  if (peak > 0 && !isFarBelow) {
    peak_->setData({xAxis->range().lower, xAxis->range().upper}, {peak, peak}, true);
    top = std::max(top, peak);
  }
  if (top == 0) top = 1;
  // The room above holds a label, and that below zero the marks of points with no value.
  const double perPixel = top / plotArea().height();
  const bool hasMarksAtZero = missing_->dataCount() + wrong_->dataCount() > 0;
  yAxis->setRange(hasMarksAtZero ? -6 * perPixel : 0, top + scaled(20) * perPixel);
}

const Curve::Point& BandwidthView::nearest(double position) const {
  return *std::ranges::min_element(scene().curve.points, {}, [&](const Curve::Point& point) {
    return std::abs(positionOf(point.value) - position);
  });
}

std::vector<QPointF> BandwidthView::cursorStops() const {
  std::vector<QPointF> stops;
  stops.reserve(scene().curve.points.size());
  for (const Curve::Point& point : scene().curve.points) stops.emplace_back(positionOf(point.value), 0);
  return stops;
}

void BandwidthView::clickAt(QPoint pixel) {
  if (const auto at = coordinatesAt(mainAxes(), pixel)) Q_EMIT curveValuePicked(nearest(at->x()).value);
}

Table BandwidthView::table() const {
  TimingTable rows({knob().id, "present"}, *scene().result->plan.manifest, unit_);
  for (const Curve::Point& point : scene().curve.points) {
    const bool isPresent = &point == &scene().curve.points[scene().curve.present];
    rows.add(rowOf(knob().format(point.value), int{isPresent}), point.measurement);
  }
  return rows.table();
}

}  // namespace warpdial::ui
