#include "ui/views/sweep_view.h"

#include "engine/study/pin.h"
#include "ui/model/qt_text.h"
#include "ui/plot/timing_columns.h"

namespace warpdial::ui {

void SweepView::build() {
  best_.reset();
  setTexts("Sweep of two knobs", {});
  const auto& grid = scene().studies.sweep;
  if (!grid) {
    showInstead(awaiting("Measuring…"));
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
      Cell cell{.area = QRectF(static_cast<double>(column), static_cast<double>(row), 1, 1), .fill = theme().empty};
      if (measurement.difference) {
        cell.mark = Cell::Mark::Cross;
        differs = true;
      } else if (measurement.timing) {
        const double speed = speedOf(manifest, *measurement.timing);
        cell = {.area = cell.area,
                .fill = theme().ofSpeed(speed / top),
                .text = (measurement.estimate ? "≈" : "") + qs(formatQuantity(speed, "")).trimmed()};
      } else if (measurement.status != Status::Pending) {
        cell.mark = Cell::Mark::Slash;
      }
      addCell(cell);
    }
  }
  addCell({.area = QRectF(static_cast<double>(first.present), static_cast<double>(grid->rows.present), 1, 1),
           .fill = {},
           .outline = theme().selected});
  labelAxis(xAxis, first, plotArea().width());
  labelAxis(yAxis, grid->rows, plotArea().height());

  const size_t total = grid->curves.size() * first.points.size();
  const std::string unit = speedUnit(manifest);
  setTexts(qformat("{} over {} and {}", unit, first.axis.knob.id, grid->rows.axis.knob.id),
           qformat("{} of {}{}{}", done, counted(total, "point"),
                   done < total && !scene().stopped && medium() == Medium::Screen ? " (Esc stops)" : "",
                   best_ ? fmt::format("; the best is {}, {}", formatQuantity(top, unit), kOriginNames[best_->origin])
                         : ""));
  LegendEntry scale{.label = "% of the best"};
  for (const int percent : {0, 20, 40, 60, 80, 100})
    scale.swatches.push_back({.fill = theme().ofSpeed(percent / 100.0), .text = QString::number(percent)});
  std::vector<LegendEntry> entries{scale,
                                   {.label = "refused, wrong or not recorded",
                                    .swatches = {{.fill = theme().empty, .text = {}, .mark = Cell::Mark::Slash}}}};
  if (differs)
    entries.push_back(
        {.label = "another output", .swatches = {{.fill = theme().empty, .text = {}, .mark = Cell::Mark::Cross}}});
  setLegend(std::move(entries));
}

std::string SweepView::provenance() const {
  std::optional<Timing> real;
  size_t estimates = 0;
  if (const auto& grid = scene().studies.sweep) {
    for (const Curve& curve : grid->curves) {
      for (const Curve::Point& point : curve.points) {
        estimates += point.measurement.estimate ? 1 : 0;
        if (!real) real = point.measurement.realTiming();
      }
    }
  }
  return describeOrigin(real ? real : best_) +
         (real && estimates > 0 ? fmt::format("; {} estimated", counted(estimates, "point")) : "");
}

void SweepView::labelAxis(QCPAxis* axis, const Curve& curve, int pixels) {
  setCellAxis(axis, qs(curve.axis.knob.label), curve.points.size(), pixels);
  std::vector<Tick> ticks;
  ticks.reserve(curve.points.size());
  for (const Curve::Point& point : curve.points)
    ticks.push_back(
        {.position = static_cast<double>(ticks.size()) + 0.5, .label = tickLabel(curve.axis.knob, point.value)});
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
      measurement.timing ? fmt::format("{} {}", describeSpeed(*scene().result->plan.manifest, *measurement.timing),
                                       kOriginNames[measurement.timing->origin])
                         : "";
  return qformat("{} = {}, {} = {}: {} {}", across.id, across.format(value), down.id,
                 down.format(grid->rows.points[row].value), speed, noticeOf(measurement));
}

Table SweepView::table() const {
  const auto& grid = scene().studies.sweep;
  if (!grid) return {};
  const Manifest& manifest = *scene().result->plan.manifest;
  const Knob& across = grid->curves.front().axis.knob;
  const Knob& down = grid->rows.axis.knob;
  Table rows{withTimingColumns({across.id, down.id}, manifest)};
  for (size_t row = 0; row < grid->curves.size(); ++row) {
    for (const Curve::Point& point : grid->curves[row].points)
      rows.push_back(withTiming({across.format(point.value), down.format(grid->rows.points[row].value)},
                                point.measurement, manifest));
  }
  return rows;
}

}  // namespace warpdial::ui
