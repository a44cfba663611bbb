#include "ui/views/timeline_view.h"

#include <set>

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr Names<Span::Kind, 4> kLabels{{"kernel", "copy to the device", "copy to the host", "copy on one side"}};
constexpr int kTallestStreamRow = 88;

QColor colourOf(Span::Kind kind, const Theme& theme) {
  return std::array{theme.accent, theme.faded(theme.accent, 0.4), theme.faded(theme.purple, 0.7),
                    theme.rule}[static_cast<size_t>(kind)];
}

/// The time that is reported comes from runs with no timers between their steps. The bars need a run that has them.
std::string describeStretch(const Timing& timing, double endMicroseconds) {
  const double percent = std::round(100 * (endMicroseconds / timing.time.microseconds - 1));
  if (percent == 0) return {};
  return fmt::format(" The bars are of an extra run with a timer on each step, which was {}% {}.", std::abs(percent),
                     percent > 0 ? "longer" : "shorter");
}

/// A single launch has no timeline of its own, so it is given one span, for its kernel.
std::vector<Span> spansOf(const Timing& timing) {
  if (!timing.timeline.empty()) return timing.timeline;
  return {Span{.kind = Span::Kind::Kernel, .endMicroseconds = timing.time.microseconds}};
}

}  // namespace

TimelineView::TimelineView(const Look& look) : Figure(look) {
  xAxis->setLabel("Time (µs)");
  xAxis->setBasePen(QPen(theme().rule));
  xAxis->setNumberFormat("f");
  xAxis->grid()->setVisible(true);
  xAxis->grid()->setPen(QPen(theme().edge));
  xAxis->grid()->setZeroLinePen(Qt::NoPen);
  mainCells().radius = 3;
}

void TimelineView::build() {
  const Measurement& measurement = scene().curve.presentMeasurement();
  setTexts("Timeline", {});
  if (!measurement.timing) {
    if (measurement.status == Status::Pending) {
      showInstead(awaiting("Measuring…"));
    } else {
      showInstead(qformat("No timeline: {}.", measurement.message));
    }
    return;
  }
  const std::vector<Span> spans = spansOf(*measurement.timing);
  std::set<Span::Kind> kinds;
  unsigned streams = 0;
  double end = 0;
  for (const Span& span : spans) {
    addCell(
        {.area = QRectF(span.startMicroseconds, span.stream + 0.1, span.endMicroseconds - span.startMicroseconds, 0.8),
         .fill = colourOf(span.kind, theme())});
    kinds.insert(span.kind);
    streams = std::max(streams, span.stream + 1);
    end = std::max(end, span.endMicroseconds);
  }
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, scaled(kTallestStreamRow) * static_cast<int>(streams));
  setCellAxis(yAxis, {}, streams);
  std::vector<Tick> names;
  names.reserve(streams);
  for (unsigned stream = 0; stream < streams; ++stream)
    names.push_back({.position = stream + 0.5, .label = qformat("stream {}", stream)});
  setTicks(yAxis, names);
  xAxis->setRange(0, 1.02 * end);
  xAxis->setNumberPrecision(end < 10 ? 1 : 0);
  const Timing& timing = *measurement.timing;
  setTexts(qformat("Timeline: {}{}", timing.origin == Origin::Estimated ? "≈ " : "",
                   formatDuration(timing.time.microseconds)),
           qformat("{} on {}, {}.{}\nA bar starts when its stream is ready, so it includes any wait for the hardware.",
                   counted(spans.size(), "step"), counted(streams, "stream"), kOriginNames[timing.origin],
                   describeStretch(timing, end)));
  std::vector<LegendEntry> entries;
  entries.reserve(kinds.size());
  for (const Span::Kind kind : kinds)
    entries.push_back({.label = qs(kLabels[kind]), .swatches = {{.fill = colourOf(kind, theme())}}});
  setLegend(std::move(entries));
}

QString TimelineView::tooltipAt(QPointF at) const {
  const auto& timing = scene().curve.presentMeasurement().timing;
  if (!timing) return {};
  for (const Span& span : spansOf(*timing)) {
    if (span.stream != static_cast<unsigned>(at.y()) || at.x() < span.startMicroseconds ||
        at.x() > span.endMicroseconds)
      continue;
    return qformat("A {}, from {} to {}", kLabels[span.kind], formatDuration(span.startMicroseconds),
                   formatDuration(span.endMicroseconds));
  }
  return {};
}

Table TimelineView::table() const {
  Table rows{{"step", "stream", "start_microseconds", "end_microseconds", "origin"}};
  const auto& timing = scene().curve.presentMeasurement().timing;
  if (!timing) return rows;
  for (const Span& span : spansOf(*timing))
    rows.push_back(rowOf(kSpanKindNames[span.kind], span.stream, span.startMicroseconds, span.endMicroseconds,
                         kOriginNames[timing->origin]));
  return rows;
}

}  // namespace warpdial::ui
