#include "ui/views/bandwidth_view.h"

#include "ui/model/qt_text.h"
#include "ui/plot/timing_columns.h"

namespace warpdial::ui {
namespace {

using Marker = QCPScatterStyle;

constexpr QColor kBand(0x80, 0x8A, 0x98, 0x38);

bool isLogarithmic(const Knob& knob) {
  const auto& stops = knob.stops;
  const bool even = stops.size() < 3 || stops[1] - stops[0] == stops.back() - stops[stops.size() - 2];
  return !even && stops.front() > 0;
}

/// `full` if it fits into that many pixels as an axis label, and else `brief`.
QString labelThatFits(const QString& full, const QString& brief, int pixels) {
  if (QFontMetrics(plotFont(11)).horizontalAdvance(full) <= pixels) return full;
  return brief;
}

std::string plottedQuantity(const Metric* metric) {
  if (metric == nullptr) return "Bandwidth";
  if (metric->isCycles()) return "Cycles";
  return metric->label;
}

}  // namespace

double BandwidthView::valueOf(const Timing& timing, double microseconds) const {
  if (metric_ != nullptr) return timing.metricAt(*metric_, microseconds);
  return timing.gbPerSecondAt(microseconds);
}

std::string BandwidthView::describePoint(const Measurement& measurement) const {
  if (const auto& timing = measurement.timing) {
    std::string text =
        fmt::format("{} {}, {}", describeSpeed(*scene().result->plan.manifest, *timing, scene().curve.axis.knob.id),
                    kOriginNames[timing->origin], formatDuration(timing->time.microseconds));
    if (!measurement.message.empty()) text += ", on a shrunk launch";
    return text;
  }
  if (measurement.status == Status::Pending) return "measuring…";
  if (measurement.status == Status::Wrong) return "wrong result: " + measurement.message;
  return measurement.message;
}

BandwidthView::BandwidthView(const Look& look)
    : Figure(look),
      ceiling_(addGraph()),
      pinned_(addGraph()),
      marker_(addGraph()),
      curve_(addGraph()),
      spread_(new QCPErrorBars(xAxis, yAxis)),
      bandTop_(addGraph()),
      bandBottom_(addGraph()),
      estimated_(addGraph()),
      shrunk_(addGraph()),
      missing_(addGraph()),
      wrong_(addGraph()),
      present_(addGraph()) {
  ceiling_->setPen(QPen(theme().muted, 1, Qt::DashLine));
  marker_->setPen(QPen(theme().selected, 1, Qt::DotLine));
  for (QCPGraph* edge : {bandTop_, bandBottom_}) edge->setPen(Qt::NoPen);
  bandTop_->setBrush(kBand);
  bandTop_->setChannelFillGraph(bandBottom_);
  estimated_->setPen(QPen(theme().muted, 1.5, Qt::DotLine));
  estimated_->setScatterStyle(Marker(Marker::ssDiamond, theme().muted, theme().paper, 7));
  spread_->setDataPlottable(curve_);
  spread_->setPen(QPen(theme().ink, 1));
  spread_->setSymbolGap(0);
  spread_->setWhiskerWidth(7);
  for (QCPGraph* dots : {shrunk_, missing_, wrong_, present_}) dots->setLineStyle(QCPGraph::lsNone);
  shrunk_->setScatterStyle(Marker(Marker::ssTriangleInverted, theme().ink, theme().warning, 10));
  missing_->setScatterStyle(Marker(Marker::ssCross, theme().muted, 6));
  wrong_->setScatterStyle(Marker(Marker::ssCrossCircle, QPen(theme().bad, 1.5), Qt::NoBrush, 10));
  present_->setScatterStyle(presentMarker());
  QColor pinColour = theme().warning;
  if (!theme().isDark) pinColour = pinColour.darker(118);
  pinned_->setPen(QPen(pinColour, 2));
  styleValueAxes(xAxis, yAxis);
}

double BandwidthView::positionOf(int64_t value) const {
  if (isLogarithmic(scene().curve.axis.knob)) return std::log2(value);
  return static_cast<double>(value);
}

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
  metric_ = metricOver(*scene().result->plan.manifest, scene().curve.axis.knob.id);
  const Timing* timing = anyTiming();
  const bool recorded = timing != nullptr && timing->origin == Origin::Recorded;
  const QColor colour = recorded ? theme().purple : theme().accent;
  if (recorded) {
    curve_->setPen(QPen(colour, 1.5, Qt::DashLine));
    curve_->setScatterStyle(Marker(Marker::ssSquare, colour, theme().paper, 5));
  } else {
    curve_->setPen(QPen(colour, 1.5, Qt::SolidLine));
    curve_->setScatterStyle(Marker(Marker::ssDisc, colour, 6));
  }
  const bool isNumeric = scene().curve.axis.knob.choices.empty();
  curve_->setLineStyle(isNumeric ? QCPGraph::lsLine : QCPGraph::lsNone);
  estimated_->setLineStyle(curve_->lineStyle());
  layOutAxes();
  drawPoints(colour);
  drawPin();

  double top = 0;
  for (const QCPGraph* values : {pinned_, curve_, estimated_, bandTop_, bandBottom_}) {
    bool found = false;
    const double upper = values->getValueRange(found).upper;
    if (found) top = std::max(top, upper);
  }
  for (const Cell& cell : cells()) top = std::max(top, cell.area.bottom());
  // A small launch of a user's kernel would lie flat on the axis, far below the DRAM's peak bandwidth.
  const Plan& plan = scene().result->plan;
  if (plan.manifest->isFile() && top > 0 && top < plan.profile.peakGbPerSecond / 10) ceiling_->data()->clear();
  if (ceiling_->dataCount() > 0) top = std::max(top, plan.profile.peakGbPerSecond);
  if (top == 0) top = 1;
  // The room below zero holds the marks of points with no value.
  yAxis->setRange(-0.05 * top, 1.08 * top);
  const double present = positionOf(scene().curve.points[scene().curve.present].value);
  if (isNumeric) marker_->setData({present, present}, {0, 1.08 * top}, true);
  describe();
}

void BandwidthView::layOutAxes() {
  const Curve& curve = scene().curve;
  const Knob& knob = curve.axis.knob;
  const double first = positionOf(curve.points.front().value);
  const double last = positionOf(curve.points.back().value);
  if (knob.choices.empty()) {
    const double margin = 0.04 * std::max(last - first, 1.0);
    xAxis->setRange(first - margin, last + margin);
    xAxis->setLabel(labelThatFits(qformat("{} ({})", knob.help, knob.id), qs(knob.label), plotArea().width() - 20));
  } else {
    xAxis->setRange(first - 0.5, last + 0.5);
    xAxis->setLabel(qs(knob.label));
  }
  std::vector<Tick> ticks;
  for (const int64_t value : knob.stops) {
    if (!isLogarithmic(knob) || std::has_single_bit(static_cast<uint64_t>(value)) || knob.stops.size() < 9)
      ticks.push_back({.position = positionOf(value), .label = tickLabel(knob, value)});
  }
  setTicks(xAxis, ticks, plotArea().width());

  if (metric_ != nullptr) {
    yAxis->setLabel(
        labelThatFits(qformat("{} ({})", metric_->label, metric_->unit), qs(metric_->unit), plotArea().height()));
  } else {
    yAxis->setLabel("Bandwidth (GB/s)");
  }
  const double peak = scene().result->plan.profile.peakGbPerSecond;
  if (metric_ == nullptr && !scene().result->plan.manifest->onChip)
    ceiling_->setData({xAxis->range().lower, xAxis->range().upper}, {peak, peak});
}

/// Draws the pinned run: its own curve where it has one over this axis, and else a horizontal line at its value.
void BandwidthView::drawPin() {
  const auto& pin = scene().pin;
  if (!pin) return;
  const Knob& knob = scene().curve.axis.knob;
  if (pin->axis == knob.id && knob.choices.empty()) {
    for (const auto& [value, timing] : pin->curve) {
      if (xAxis->range().contains(positionOf(value))) pinned_->addData(positionOf(value), valueOf(timing));
    }
  }
  if (pinned_->dataCount() < 2)
    pinned_->setData({xAxis->range().lower, xAxis->range().upper}, {valueOf(pin->timing), valueOf(pin->timing)});
}

void BandwidthView::drawPoints(const QColor& colour) {
  const Curve& curve = scene().curve;
  for (const Curve::Point& point : curve.points) {
    const double x = positionOf(point.value);
    const Measurement& measurement = point.measurement;
    if (const auto& timing = measurement.timing) {
      const double y = valueOf(*timing);
      const double fast = valueOf(*timing, timing->time.lowMicroseconds);
      const double slow = valueOf(*timing, timing->time.highMicroseconds);
      const bool isEstimate = timing->origin == Origin::Estimated;
      if (isEstimate) {
        estimated_->addData(x, y);
      } else {
        curve_->addData(x, y);
        spread_->addData(y - std::min(fast, slow), std::max(fast, slow) - y);
      }

      if (!measurement.message.empty()) shrunk_->addData(x, y);
      if (measurement.difference) wrong_->addData(x, y);
      if (!curve.axis.knob.choices.empty()) {
        QColor fill = theme().faded(colour, 0.45);
        if (isEstimate) fill = theme().empty;
        addCell({.area = QRectF(x - 0.3, 0, 0.6, y), .fill = fill, .text = qs(formatQuantity(y, "")).trimmed()});
      }
      drawBand(x, slow, fast, isEstimate);
    } else if (measurement.status != Status::Pending) {
      QCPGraph* marks = measurement.kernelAtFault() ? wrong_ : missing_;
      marks->addData(x, 0);
    }
  }
  const double x = positionOf(curve.points[curve.present].value);

  if (const auto& timing = curve.presentMeasurement().timing) present_->addData(x, valueOf(*timing));
}

/// The band narrows to the spread of a real point that lies between estimates.
void BandwidthView::drawBand(double x, double slow, double fast, bool isEstimate) {
  const auto& points = scene().curve.points;
  if (!scene().curve.axis.knob.choices.empty()) {
    if (isEstimate)
      addCell({.area = QRectF(x - 0.03, std::min(slow, fast), 0.06, std::abs(fast - slow)), .fill = theme().rule});
  } else if (std::ranges::any_of(points,
                                 [](const Curve::Point& point) { return point.measurement.estimate != nullptr; })) {
    bandTop_->addData(x, fast);
    bandBottom_->addData(x, slow);
  }
}

void BandwidthView::describe() {
  const Curve& curve = scene().curve;
  const Knob& knob = curve.axis.knob;
  const double peak = scene().result->plan.profile.peakGbPerSecond;
  setTexts(qformat("{} over {}", plottedQuantity(metric_), knob.id),
           qformat("At {} = {}: {}", knob.id, knob.format(curve.points[curve.present].value),
                   describePoint(curve.presentMeasurement())));

  std::vector<LegendEntry> entries;
  if (estimated_->dataCount() > 0) {
    entries.push_back({.label = "estimated", .line = estimated_->pen(), .marker = estimated_->scatterStyle()});
    entries.push_back(
        {.label = "error band", .swatches = {{.fill = theme().faded(QColor(kBand.rgb()), kBand.alphaF())}}});
  }
  if (const Timing* timing = anyTiming(); timing != nullptr && curve_->dataCount() > 0) {
    entries.push_back(
        {.label = qs(kOriginNames[timing->origin]), .line = curve_->pen(), .marker = curve_->scatterStyle()});
    QPainterPath whisker;
    for (const QLineF line : {QLineF(0, -5, 0, 5), QLineF(-3, -5, 3, -5), QLineF(-3, 5, 3, 5)}) {
      whisker.moveTo(line.p1());
      whisker.lineTo(line.p2());
    }
    entries.push_back({.label = "10–90% of runs", .marker = Marker(whisker, spread_->pen())});
  }
  entries.push_back({.label = "present", .marker = present_->scatterStyle()});
  if (ceiling_->dataCount() > 0)
    entries.push_back({.label = qformat("DRAM pin limit, {}", formatBandwidth(peak)), .line = ceiling_->pen()});
  if (pinned_->dataCount() > 0) entries.push_back({.label = "pinned run", .line = pinned_->pen()});
  const auto addMarks = [&](const QCPGraph* marks, const QString& label) {
    if (marks->dataCount() > 0) entries.push_back({.label = label, .marker = marks->scatterStyle()});
  };
  addMarks(shrunk_, "shrunk launch");
  addMarks(missing_, "not run");
  if (scene().result->plan.manifest->isFile()) {
    addMarks(wrong_, "another output, or failed");
  } else {
    addMarks(wrong_, "wrong result");
  }
  setLegend(std::move(entries));
}

std::string BandwidthView::provenance() const {
  std::optional<Timing> timing;
  if (const Timing* found = anyTiming()) timing = *found;
  std::string text = describeOrigin(timing);
  if (curve_->dataCount() > 0 && estimated_->dataCount() > 0) text += "; the rest estimated";
  return text;
}

const Curve::Point& BandwidthView::nearest(double position) const {
  return *std::ranges::min_element(scene().curve.points, {}, [&](const Curve::Point& point) {
    return std::abs(positionOf(point.value) - position);
  });
}

QString BandwidthView::tooltipAt(QPointF at) const {
  const Knob& knob = scene().curve.axis.knob;
  const Curve::Point& point = nearest(at.x());
  std::string text = fmt::format("{} = {}: {}", knob.id, knob.format(point.value), describePoint(point.measurement));
  if (const auto& timing = point.measurement.timing) {
    text += fmt::format("\n{} to {}", formatBandwidth(timing->lowGbPerSecond()),
                        formatBandwidth(timing->highGbPerSecond()));
    if (point.measurement.estimate) {
      text += ", the model's error band";
    } else {
      text += " over " + counted(timing->time.samples, "run");
    }
    if (!noticeOf(point.measurement).empty()) text += '\n' + noticeOf(point.measurement);
  }
  return qs(text);
}

std::vector<QPointF> BandwidthView::cursorStops() const {
  std::vector<QPointF> stops;
  for (const Curve::Point& point : scene().curve.points) stops.emplace_back(positionOf(point.value), 0);
  return stops;
}

void BandwidthView::clickAt(QPoint pixel) {
  if (const auto at = coordinatesAt(mainAxes(), pixel)) Q_EMIT curveValuePicked(nearest(at->x()).value);
}

Table BandwidthView::table() const {
  const Knob& knob = scene().curve.axis.knob;
  const Manifest& manifest = *scene().result->plan.manifest;
  Table rows{withTimingColumns({knob.id, "present"}, manifest)};
  for (const Curve::Point& point : scene().curve.points) {
    const bool isPresent = &point == &scene().curve.points[scene().curve.present];
    rows.push_back(withTiming(rowOf(knob.format(point.value), int{isPresent}), point.measurement, manifest));
  }
  return rows;
}

}  // namespace warpdial::ui
