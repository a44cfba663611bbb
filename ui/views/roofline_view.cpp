// Both axes hold decimal logarithms.
#include "ui/views/roofline_view.h"

#include "engine/estimate/flops.h"
#include "ui/model/qt_text.h"
#include "ui/model/speed_change.h"
#include "ui/model/split_scene.h"
#include "ui/plot/label_placer.h"

namespace warpdial::ui {
namespace {

// The axes take in at least these, so that they stay put while the points move.
constexpr double kLeastFlopPerByte = 0.05;
constexpr double kMostFlopPerByte = 300;
constexpr double kLowestShareOfPeak = 1e-2;

QPointF logPoint(double flopPerByte, double gflops) { return {std::log10(flopPerByte), std::log10(gflops)}; }

void addLogPoint(QCPGraph& graph, double flopPerByte, double gflops) {
  graph.addData(std::log10(flopPerByte), std::log10(gflops));
}

/// In GFLOP/s. A launch that was shrunk to be timed did less of the work, and moved as much less.
std::optional<double> reachedIn(const Scene& scene) {
  const auto& timing = scene.curve.presentMeasurement().timing;
  const Plan& plan = scene.result->plan;
  const double flops = flopsOf(plan, estimateIn(scene)).count;
  if (!timing || flops == 0) return std::nullopt;
  if (plan.experiment.usefulBytes > 0)
    return timing->gbPerSecond() * flops / static_cast<double>(plan.experiment.usefulBytes);
  if (scene.curve.presentMeasurement().shrunkTo) return std::nullopt;
  return flops / timing->time.microseconds / 1e3;
}

std::string plainNumber(double value) { return std::string(trim(formatQuantity(value, ""))); }

}  // namespace

RooflineView::RooflineView(const Look& look)
    : Figure(look), ceiling_(addGraph()), headroom_(addGraph()), pinned_(addGraph()) {
  for (QCPAxis* axis : {xAxis, yAxis}) axis->setBasePen(QPen(theme().rule));
  xAxis->setLabel("FLOP for each byte moved, estimated");
  yAxis->setLabel("GFLOP/s");
  ceiling_->setPen(QPen(theme().ink, 1.5));
  headroom_->setPen(QPen(theme().muted, 1, Qt::DotLine));
  pinned_->setLineStyle(QCPGraph::lsNone);
  pinned_->setScatterStyle({QCPScatterStyle::ssCircle, QPen(theme().muted, 1.5), Qt::NoBrush, 8});
  const std::array colours{theme().warning, theme().purple, theme().accent};
  const std::array shapes{QCPScatterStyle::ssDiamond, QCPScatterStyle::ssSquare, QCPScatterStyle::ssCircle};
  const std::array sizes{14.0, 9.0, 9.0};
  for (size_t level = 0; level < slopes_.size(); ++level) {
    slopes_[level] = addGraph();
    slopes_[level]->setPen(QPen(colours[level], 1.5));
  }
  for (size_t level = 0; level < points_.size(); ++level) {
    points_[level] = addGraph();
    points_[level]->setScatterStyle({shapes[level], QPen(theme().paper, 1), colours[level], sizes[level]});
  }
}

std::optional<RooflineView::Chart> RooflineView::makeChart() {
  const Plan& plan = scene().result->plan;
  const auto& roofline = scene().studies.roofline;
  const bool hasEstimated = scene().studies.limits || estimateIn(scene()) != nullptr;
  const FlopCount counted = flopsOf(plan, estimateIn(scene()));
  const double flops = counted.count;
  if (hasEstimated) lastFlops_ = counted;
  if (flops == 0 && hasEstimated) {
    if (const auto& limits = scene().studies.limits; limits && !limits->estimate) {
      showInstead(qformat("The floating-point work could not be counted: {}.", limits->message));
    } else {
      showInstead("This kernel states no floating-point work, and none was counted.");
    }
    return std::nullopt;
  }
  if (flops == 0 || !roofline) {
    showInstead(awaiting("Measuring…"));
    return std::nullopt;
  }
  const auto& memory = roofline->memory.timing;
  const auto& arithmetic = roofline->arithmetic.timing;
  if (!memory || !arithmetic) {
    const auto& failed = memory ? roofline->arithmetic : roofline->memory;
    showInstead(qformat("No ceilings: {}.", failed.message));
    return std::nullopt;
  }
  Chart chart{.peak = arithmetic->metricCount / arithmetic->time.microseconds / 1e3,
              .peakOrigin = arithmetic->origin,
              .roofs = levelRoofs(plan, estimateIn(scene()), memory->gbPerSecond()),
              .reached = reachedIn(scene()),
              .isOfUsefulBytes = hasEstimated && estimateIn(scene()) == nullptr};
  // No catalogue kernel times the other kinds, so their ceilings are the profile's. The catalogue keeps the timed one,
  // but for a kernel on the tensor cores, which would lie far above it.
  const bool hasOwnCeiling =
      lastFlops_.kind == FlopKind::Tensor || (lastFlops_.kind != FlopKind::F32 && plan.manifest->isUsersCode());
  if (const double peak = peakGflopsOf(plan.profile, lastFlops_); hasOwnCeiling && peak > 0) {
    chart.peak = peak;
    chart.kind = lastFlops_.kind;
    chart.peakOrigin = Origin::Estimated;
  }
  uint64_t usefulBytes = plan.experiment.usefulBytes;
  if (const auto& timing = scene().curve.presentMeasurement().timing; timing && usefulBytes == 0)
    usefulBytes = timing->usefulBytes;
  if (usefulBytes > 0) chart.flopPerUsefulByte = flops / static_cast<double>(usefulBytes);
  if (chart.isOfUsefulBytes) chart.roofs.back().flopPerByte = chart.flopPerUsefulByte;
  return chart;
}

void RooflineView::build() {
  for (int index = 0; index < graphCount(); ++index) graph(index)->data()->clear();
  setTexts("Roofline", {});
  chart_ = makeChart();
  if (!chart_) return;
  const Chart& chart = *chart_;
  for (const LevelRoof& roof : chart.roofs) {
    if (roof.flopPerByte && chart.reached)
      addLogPoint(*points_[static_cast<size_t>(roof.level)], *roof.flopPerByte, *chart.reached);
  }
  drawPinned(chart);
  QCPRange across(std::log10(kLeastFlopPerByte), std::log10(kMostFlopPerByte));
  // Each slope meets the ceiling within the axes.
  for (const LevelRoof& roof : chart.roofs) across.expand(std::log10(chart.peak / roof.gbPerSecond));
  double bottom = std::log10(kLowestShareOfPeak * chart.peak);
  for (const QCPGraph* dots : {points_[0], points_[1], points_[2], pinned_}) {
    for (const QCPGraphData& point : *dots->data()) {
      across.expand(point.key);
      bottom = std::min(bottom, point.value);
    }
  }
  setLogAxis(xAxis, across.lower - 0.3, across.upper + 0.3);
  setLogAxis(yAxis, bottom - 0.2, std::log10(chart.peak) + 0.35);
  drawRoofs(chart);
  describe(chart);
  labelPoints(chart);
}

/// Each line starts where it enters the axes, since an SVG is not clipped.
void RooflineView::drawRoofs(const Chart& chart) {
  const double top = std::log10(chart.peak);
  double firstRidge = xAxis->range().upper;
  for (const LevelRoof& roof : chart.roofs) {
    const double height = std::log10(roof.gbPerSecond);
    const double start = std::max(xAxis->range().lower, yAxis->range().lower - height);
    slopes_[static_cast<size_t>(roof.level)]->setData({start, top - height}, {start + height, top}, true);
    firstRidge = std::min(firstRidge, top - height);
  }
  ceiling_->setData({firstRidge, xAxis->range().upper}, {top, top}, true);
  addNote({.at = {xAxis->range().upper, top},
           .text = qformat("{} arithmetic: {}", sentence(kFlopKindTitles[chart.kind]).toStdString(),
                           plainNumber(chart.peak)),
           .alignment = Qt::AlignRight | Qt::AlignBottom});
}

void RooflineView::drawPinned(const Chart& chart) {
  const Scene* before = scene().before.get();
  if (!differsFromPin(scene()) || !before->result) return;
  const auto reached = reachedIn(*before);
  for (const LevelRoof& roof : levelRoofs(before->result->plan, estimateIn(*before), chart.roofs.back().gbPerSecond)) {
    if (roof.flopPerByte && reached) addLogPoint(*pinned_, *roof.flopPerByte, *reached);
  }
}

/// Points that lie on each other share a label.
void RooflineView::labelPoints(const Chart& chart) {
  constexpr double kApartPixels = 12;
  constexpr Names<MemoryLevel, 3> kShortTitles{{"L1", "L2", "DRAM"}};
  const double pixelsInUnit = plotArea().width() / xAxis->range().size();
  LabelPlacer placer(xAxis->range(), yAxis->range(), plotArea());
  for (int index = 0; index < graphCount(); ++index) placer.avoid(*graph(index));
  std::vector<Note> labels;
  for (const LevelRoof& roof : chart.roofs) {
    if (!roof.flopPerByte || !chart.reached) continue;
    const QPointF at = logPoint(*roof.flopPerByte, *chart.reached);
    placer.avoid({.at = at, .text = {}, .alignment = Qt::AlignCenter}, {12, 12});
    const auto near = std::ranges::find_if(
        labels, [&](const Note& label) { return std::abs(label.at.x() - at.x()) * pixelsInUnit < kApartPixels; });
    if (near != labels.end()) {
      near->text += qformat(", {}", kShortTitles[roof.level]);
      near->colour = theme().ink;
      continue;
    }
    labels.push_back({.at = at,
                      .text = qs(kShortTitles[roof.level]),
                      .colour = slopes_[static_cast<size_t>(roof.level)]->pen().color(),
                      .style = {.isBold = true}});
  }
  for (Note& label : labels) {
    const TextStyle style{.pixels = scaled(label.style.pixels), .isBold = true};
    placer.place(label, {lettering_.width(label.text, style), static_cast<double>(style.lineHeight())});
    addNote(label);
  }
}

void RooflineView::describe(const Chart& chart) {
  std::vector<LegendEntry> entries;
  for (const LevelRoof& roof : chart.roofs) {
    const auto level = static_cast<size_t>(roof.level);
    const std::string label =
        fmt::format("{}: {} TB/s", kMemoryLevelTitles[roof.level], plainNumber(roof.gbPerSecond / 1e3));
    entries.push_back({.label = qs(label), .line = slopes_[level]->pen(), .marker = points_[level]->scatterStyle()});
  }
  if (!pinned_->data()->isEmpty()) entries.push_back({.label = "pinned", .marker = pinned_->scatterStyle()});
  setLegend(std::move(entries));
  if (!scene().studies.limits && estimateIn(scene()) == nullptr) {
    setTexts("Roofline", awaiting("Counting the bytes…"));
    return;
  }
  std::string_view name = "arithmetic";
  double limit = chart.peak;
  if (const LevelRoof* lowest = lowestRoof(chart.roofs, chart.peak)) {
    name = std::array{"L1", "L2", "memory"}[static_cast<size_t>(lowest->level)];
    const double flopPerByte = lowest->flopPerByte.value_or(0);
    limit = flopPerByte * lowest->gbPerSecond;
    for (const double height : {chart.reached.value_or(limit), limit}) addLogPoint(*headroom_, flopPerByte, height);
  }
  std::string speed = "This point has no timing";
  if (const auto& timing = scene().curve.presentMeasurement().timing; timing && chart.reached) {
    speed = fmt::format("{} {}, {:.0f}% of that roof", formatQuantity(*chart.reached, "GFLOP/s"),
                        kOriginNames[timing->origin], 100 * *chart.reached / limit);
  }
  setTexts(qformat("Roofline: under the {} roof", name),
           qformat("{}\nEach point has the roof of its colour. Reuse moves it to the right.", speed));
}

std::string RooflineView::provenance() const {
  std::string time = describeOrigin(scene().curve.presentMeasurement().timing);
  if (const auto& roofs = scene().studies.roofline; roofs && roofs->usesEarlierKernels)
    time += "; roofs timed by an earlier version of copy or intensity";
  if (chart_ && chart_->kind != FlopKind::F32) time += "; ceiling from the GPU's profile";
  if (chart_ && chart_->isOfUsefulBytes) return time + "; useful bytes, as the model has no estimate";
  if (scene().result->plan.experiment.flops == 0) return time + "; bytes and FLOP estimated";
  return time + "; bytes estimated";
}

std::vector<QPointF> RooflineView::cursorStops() const {
  std::vector<QPointF> stops;
  for (const QCPGraph* dots : points_) {
    if (!dots->data()->isEmpty()) stops.emplace_back(dots->dataMainKey(0), dots->dataMainValue(0));
  }
  return stops;
}

QString RooflineView::tooltipAt(QPointF at) const {
  constexpr int kNearPixels = 14;
  if (!chart_ || !chart_->reached) return {};
  QStringList lines;
  for (const LevelRoof& roof : chart_->roofs) {
    if (!roof.flopPerByte) continue;
    if ((pixelAt(logPoint(*roof.flopPerByte, *chart_->reached)) - pixelAt(at)).manhattanLength() > kNearPixels)
      continue;
    lines << qformat("{}: about {} FLOP for each byte. Its {} could feed {}", kMemoryLevelTitles[roof.level],
                     plainNumber(*roof.flopPerByte), formatBandwidth(roof.gbPerSecond),
                     formatQuantity(*roof.flopPerByte * roof.gbPerSecond, "GFLOP/s"));
  }
  return lines.join('\n');
}

/// "roof" is DRAM's and arithmetic's, and "kernel" is by useful bytes. The levels' rows follow.
Table RooflineView::table() const {
  Table rows{{"point", "flop_per_byte", "gflop_per_s", "origin"}};
  const auto& roofline = scene().studies.roofline;
  if (!chart_ || !roofline || !roofline->memory.timing) return rows;
  const Chart& chart = *chart_;
  const auto addRoof = [&](const std::string& name, double gbPerSecond, Origin origin) {
    for (const double x :
         {std::pow(10, xAxis->range().lower), chart.peak / gbPerSecond, std::pow(10, xAxis->range().upper)})
      rows.push_back(rowOf(name, x, std::min(chart.peak, x * gbPerSecond), kOriginNames[origin]));
  };
  const bool isEstimated = chart.peakOrigin == Origin::Estimated;
  addRoof("roof", chart.roofs.back().gbPerSecond, isEstimated ? Origin::Estimated : roofline->memory.timing->origin);
  const auto& timing = scene().curve.presentMeasurement().timing;
  if (timing && chart.reached && chart.flopPerUsefulByte) {
    const bool statesFlops = scene().result->plan.experiment.flops > 0;
    const Origin origin = statesFlops ? timing->origin : Origin::Estimated;
    rows.push_back(rowOf("kernel", *chart.flopPerUsefulByte, *chart.reached, kOriginNames[origin]));
  }
  for (const LevelRoof& roof : chart.roofs) {
    const std::string_view level = kMemoryLevelNames[roof.level];
    if (roof.level != MemoryLevel::Dram) addRoof(fmt::format("{}-roof", level), roof.gbPerSecond, Origin::Estimated);
    if (roof.flopPerByte && chart.reached && !chart.isOfUsefulBytes)
      rows.push_back(rowOf(level, *roof.flopPerByte, *chart.reached, kOriginNames[Origin::Estimated]));
  }
  return rows;
}

}  // namespace warpdial::ui
