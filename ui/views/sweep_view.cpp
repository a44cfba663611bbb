#include "ui/views/sweep_view.h"

#include "engine/explore/comparison.h"
#include "ui/colours.h"
#include "ui/qt_text.h"

namespace warpdial::ui {
namespace {

/// The scale of costs, run backward: green is the fastest.
QColor colourOf(double share) { return colours::ofCost(std::exp2(5 * (1 - share))); }

}  // namespace

void SweepView::build() {
  best_.reset();
  setTexts("Sweep of two knobs", {});
  const auto& grid = scene().studies.sweep;
  if (!grid) {
    showInstead("Measuring…");
    return;
  }
  const Manifest& manifest = *scene().result->plan.manifest;
  size_t done = 0;
  for (const Curve& curve : grid->curves) {
    for (const Curve::Point& point : curve.points) {
      const auto& timing = point.measurement.timing;
      done += point.measurement.status == Status::Pending ? 0 : 1;
      if (timing && !point.measurement.difference && (!best_ || speedOf(manifest, *timing) > speedOf(manifest, *best_)))
        best_ = timing;
    }
  }
  const double top = best_ ? speedOf(manifest, *best_) : 1;
  bool differs = false;
  const Curve& first = grid->curves.front();
  for (size_t row = 0; row < grid->curves.size(); ++row) {
    for (size_t column = 0; column < first.points.size(); ++column) {
      const Measurement& measurement = grid->curves[row].points[column].measurement;
      Cell cell{QRectF(static_cast<double>(column), static_cast<double>(row), 1, 1), colours::kEmpty};
      if (measurement.difference) {
        cell.mark = Cell::Mark::Cross;
        differs = true;
      } else if (measurement.timing) {
        const double speed = speedOf(manifest, *measurement.timing);
        cell = {cell.area, colourOf(speed / top), qs(formatQuantity(speed, "")).trimmed()};
      } else if (measurement.status != Status::Pending) {
        cell.mark = Cell::Mark::Slash;
      }
      addCell(cell);
    }
  }
  addCell({.area = QRectF(static_cast<double>(first.present), static_cast<double>(grid->rows.present), 1, 1),
           .fill = {},
           .outline = colours::kSelected});
  labelAxis(xAxis, first, plotArea().width());
  labelAxis(yAxis, grid->rows, plotArea().height());

  const size_t total = grid->curves.size() * first.points.size();
  const std::string unit = speedUnit(manifest);
  setTexts(qformat("{} over {} and {}", unit, first.axis.knob.id, grid->rows.axis.knob.id),
           qformat("{} of {}{}{}", done, counted(total, "point"),
                   done < total && medium() == Medium::Screen ? " (Esc stops)" : "",
                   best_ ? "; the best is " + formatQuantity(top, unit) : ""));
  LegendEntry scale{"% of the best"};
  for (const int percent : {0, 20, 40, 60, 80, 100})
    scale.swatches.push_back({{}, colourOf(percent / 100.0), QString::number(percent)});
  std::vector<LegendEntry> entries{scale,
                                   {"refused, wrong or not recorded", {{{}, colours::kEmpty, {}, Cell::Mark::Slash}}}};
  if (differs) entries.push_back({"another output", {{{}, colours::kEmpty, {}, Cell::Mark::Cross}}});
  setLegend(std::move(entries));
}

void SweepView::labelAxis(QCPAxis* axis, const Curve& curve, int pixels) {
  setCellAxis(axis, qs(curve.axis.knob.label), curve.points.size(), pixels);
  std::vector<Tick> ticks;
  ticks.reserve(curve.points.size());
  for (const Curve::Point& point : curve.points)
    ticks.push_back({static_cast<double>(ticks.size()) + 0.5, tickLabel(curve.axis.knob, point.value)});
  setTicks(axis, ticks, pixels);
}

QString SweepView::tooltipAt(QPointF at) const {
  const auto& grid = scene().studies.sweep;
  if (!grid) return {};
  const auto row = static_cast<size_t>(at.y());
  const Knob& across = grid->curves.at(row).axis.knob;
  const Knob& down = grid->rows.axis.knob;
  const auto& [value, measurement] = grid->curves[row].points.at(static_cast<size_t>(at.x()));
  const std::string speed =
      measurement.timing ? describeSpeed(*scene().result->plan.manifest, *measurement.timing) : "";
  return qformat("{} = {}, {} = {}: {} {}", across.id, across.format(value), down.id,
                 down.format(grid->rows.points[row].value), speed, noticeOf(measurement));
}

}  // namespace warpdial::ui
