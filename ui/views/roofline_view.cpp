#include "ui/views/roofline_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {

RooflineView::RooflineView(const Look& look) : Figure(look), roof_(addGraph()), present_(addGraph()) {
  styleValueAxes(xAxis, yAxis);
  xAxis->setLabel("FLOP for each useful byte");
  yAxis->setLabel("Arithmetic (GFLOP/s)");
  roof_->setPen(QPen(theme().ink, 1.5));
  present_->setScatterStyle(presentMarker());
}

// Both axes hold logarithms.
void RooflineView::build() {
  roof_->data()->clear();
  present_->data()->clear();
  setTexts("Roofline", {});
  const Experiment& experiment = scene().result->plan.experiment;
  const auto& roofline = scene().studies.roofline;
  if (experiment.flops == 0) {
    showInstead("This kernel states no floating-point work, so it has no place on a roofline.");
    return;
  }
  if (!roofline) {
    showInstead(awaiting("Measuring…"));
    return;
  }
  const auto& memory = roofline->memory.timing;
  const auto& arithmetic = roofline->arithmetic.timing;
  if (!memory || !arithmetic) {
    const auto& failed = memory ? roofline->arithmetic : roofline->memory;
    showInstead(qformat("No ceilings: {}.", failed.message));
    return;
  }
  const double bandwidth = memory->gbPerSecond();
  const double peak = arithmetic->metricCount / arithmetic->time.microseconds / 1e3;
  const double intensity = experiment.flops / static_cast<double>(experiment.usefulBytes);
  const double ridge = peak / bandwidth;
  const double left = std::log10(std::min(intensity, 0.1) / 2);
  const double right = std::log10(std::max(intensity, 300.0) * 2);
  roof_->setData({left, std::log10(ridge), right}, {left + std::log10(bandwidth), std::log10(peak), std::log10(peak)});
  double bottom = left + std::log10(bandwidth);
  const double limit = std::min(peak, bandwidth * intensity);
  std::string speed = "This point has no timing";
  if (const auto& timing = scene().curve.presentMeasurement().timing) {
    const double reached = timing->gbPerSecond() * intensity;
    present_->addData(std::log10(intensity), std::log10(reached));
    bottom = std::min(bottom, std::log10(reached) - 0.2);
    speed = fmt::format("{}, {:.0f}% of the roof above it", formatQuantity(reached, "GFLOP/s"), 100 * reached / limit);
  }
  setLogAxis(xAxis, left, right, plotArea().width());
  setLogAxis(yAxis, bottom, std::log10(peak) + 0.3, plotArea().height());
  setTexts(qformat("Roofline: under the {} roof", intensity < ridge ? "memory" : "arithmetic"),
           qformat("{}\n{:.3g} FLOP a byte; the ridge is at {:.3g}", speed, intensity, ridge));
  setLegend({{.label = qformat("{} and {} (FP32), {}", formatBandwidth(bandwidth), formatQuantity(peak, "GFLOP/s"),
                               kOriginNames[memory->origin]),
              .line = roof_->pen()},
             {.label = "present", .marker = presentMarker()}});
}

Table RooflineView::table() const {
  Table rows{{"point", "flop_per_byte", "gflop_per_s", "origin"}};
  const auto add = [&](const QCPGraph& graph, const char* name, const std::optional<Timing>& timing) {
    std::string origin;
    if (timing) origin = kOriginNames[timing->origin];
    for (const QCPGraphData& point : *graph.data())
      rows.push_back(rowOf(name, std::pow(10, point.key), std::pow(10, point.value), origin));
  };
  if (const auto& roofline = scene().studies.roofline) add(*roof_, "roof", roofline->memory.timing);
  add(*present_, "kernel", scene().curve.presentMeasurement().timing);
  return rows;
}

}  // namespace warpdial::ui
