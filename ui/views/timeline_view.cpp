#include "ui/views/timeline_view.h"

#include <set>

#include "engine/analysis/timed_launches.h"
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

/// For each span: the name of its kernel, or nothing for a copy. The kernels' spans are in the order of their steps.
std::vector<std::string> kernelsOfSpans(const std::vector<Span>& spans, const Plan& plan) {
  const std::vector<size_t> steps = timedLaunches(plan.experiment);
  std::vector<std::string> names(spans.size());
  if (std::ranges::count(spans, Span::Kind::Kernel, &Span::kind) != std::ssize(steps)) return names;
  auto step = steps.begin();
  for (size_t i = 0; i < spans.size(); ++i) {
    if (spans[i].kind == Span::Kind::Kernel) names[i] = plan.kernels[*step++]->name;
  }
  return names;
}

/// Launches that simply follow each other are told apart by name, so each has a row. Other steps have their stream's.
bool hasRowForEachLaunch(const std::vector<Span>& spans, const Plan& plan) {
  return plan.experiment.form && plan.manifest->steps.empty() && spans.size() == timedLaunches(plan.experiment).size();
}

}  // namespace

TimelineView::TimelineView(const Look& look) : Figure(look) {
  xAxis->setLabel("Time (µs)");
  xAxis->setBasePen(QPen(theme().rule));
  xAxis->setNumberFormat("g");
  xAxis->setNumberPrecision(9);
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
  if (hasRowForEachLaunch(spans, scene().result->plan)) {
    showLaunches(spans, *measurement.timing);
  } else {
    showStreams(spans, *measurement.timing);
  }
}

void TimelineView::showLaunches(const std::vector<Span>& spans, const Timing& timing) {
  const Plan& plan = scene().result->plan;
  const std::vector<std::string> kernels = kernelsOfSpans(spans, plan);
  const std::vector<size_t> steps = timedLaunches(plan.experiment);
  const QColor others = theme().faded(theme().accent, 0.4);
  std::vector<Tick> names;
  names.reserve(spans.size());
  for (size_t i = 0; i < spans.size(); ++i) {
    const auto row = static_cast<double>(i);
    const double length = spans[i].endMicroseconds - spans[i].startMicroseconds;
    addCell({.area = QRectF(spans[i].startMicroseconds, row + 0.1, length, 0.8),
             .fill = steps[i] == plan.experiment.shownStep ? theme().accent : others});
    names.push_back({.position = row + 0.5, .label = qformat("{}: {}", kernels[i], formatDuration(length))});
  }
  const double end = spans.back().endMicroseconds;
  QString summary = qformat("One launch, {}.", kOriginNames[timing.origin]);
  if (spans.size() > 1) {
    summary = qformat("{} launches, one after another, {}.\n{}", spans.size(), kOriginNames[timing.origin],
                      trim(describeStretch(timing, end)));
    setLegend({{.label = "the kernel on screen", .swatches = {{.fill = theme().accent}}},
               {.label = "the others", .swatches = {{.fill = others}}}});
  }
  finish(names, end, timing, summary.trimmed());
}

void TimelineView::finish(const std::vector<Tick>& rows, double endMicroseconds, const Timing& timing,
                          const QString& summary) {
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, scaled(kTallestStreamRow) * static_cast<int>(rows.size()));
  setCellAxis(yAxis, {}, rows.size());
  setTicks(yAxis, rows);
  xAxis->setRange(0, 1.02 * endMicroseconds);
  setTexts(qformat("Timeline: {}{}", timing.origin == Origin::Estimated ? "≈ " : "",
                   formatDuration(timing.time.microseconds)),
           summary);
}

void TimelineView::showStreams(const std::vector<Span>& spans, const Timing& timing) {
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
  std::vector<Tick> names;
  names.reserve(streams);
  for (unsigned stream = 0; stream < streams; ++stream)
    names.push_back({.position = stream + 0.5, .label = qformat("stream {}", stream)});
  finish(names, end, timing,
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
  const std::vector<Span> spans = spansOf(*timing);
  const Plan& plan = scene().result->plan;
  const bool isByLaunch = hasRowForEachLaunch(spans, plan);
  for (size_t i = 0; i < spans.size(); ++i) {
    const Span& span = spans[i];
    const size_t row = isByLaunch ? i : span.stream;
    if (row != static_cast<size_t>(at.y()) || at.x() < span.startMicroseconds || at.x() > span.endMicroseconds)
      continue;
    std::string what = fmt::format("A {}", kLabels[span.kind]);
    if (isByLaunch) what = "The kernel " + kernelsOfSpans(spans, plan)[i];
    return qformat("{}, from {} to {}", what, formatDuration(span.startMicroseconds),
                   formatDuration(span.endMicroseconds));
  }
  return {};
}

Table TimelineView::table() const {
  Table rows{{"step", "stream", "start_microseconds", "end_microseconds", "origin", "kernel"}};
  const auto& timing = scene().curve.presentMeasurement().timing;
  if (!timing) return rows;
  const std::vector<Span> spans = spansOf(*timing);
  const std::vector<std::string> kernels = kernelsOfSpans(spans, scene().result->plan);
  rows.reserve(spans.size() + 1);
  for (size_t i = 0; i < spans.size(); ++i) {
    const Span& span = spans[i];
    rows.push_back(rowOf(kSpanKindNames[span.kind], span.stream, span.startMicroseconds, span.endMicroseconds,
                         kOriginNames[timing->origin], kernels[i]));
  }
  return rows;
}

}  // namespace warpdial::ui
