#include "ui/views/step_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

enum class LaneActivity : uint8_t { Inactive, Active, AccessesMemory };

}  // namespace

void StepView::build() {
  warp_ = scene().focus().warp;
  const auto& steps = scene().steps();
  setTexts("One warp, step by step", {});
  if (steps.empty()) {
    showInstead("This warp ran no instruction.");
    return;
  }
  const size_t index = scene().stepIndex();
  uint64_t active = 0;
  for (const WarpStep& step : steps) active += std::popcount(step.lanes);
  setTexts(qformat("Warp {}: {:.0f}% of its lanes at work", warp_,
                   100.0 * static_cast<double>(active) / static_cast<double>(steps.size() * kWarpSize)),
           qs(describe(index)));
  QString label = "PTX instruction";
  if (steps.size() >= kMaxKeptSteps) label += qformat(" (the first {})", grouped(steps.size()));
  setCellAxis(xAxis, label, steps.size(), plotArea().width() - 60);
  setCellAxis(yAxis, "Lane", kWarpSize, plotArea().height());
  drawActivity(steps);
  addCell({.area = QRectF(static_cast<double>(index), 0, 1, kWarpSize), .fill = {}, .outline = theme().selected});
  listAddresses(steps[index]);
  setLegend({{.label = "active", .swatches = {{.fill = theme().ofWarp(0)}}},
             {.label = "in memory", .swatches = {{.fill = theme().accent}}},
             {.label = "inactive", .swatches = {{.fill = theme().empty}}},
             {.label = "this step", .swatches = {{.fill = {}, .outline = theme().selected}}}});
}

/// Steps are merged to about one a pixel, and equal neighbours again, so that a long loop costs few cells.
void StepView::drawActivity(const std::vector<WarpStep>& steps) {
  addCell({.area = QRectF(0, 0, static_cast<double>(steps.size()), kWarpSize), .fill = theme().empty});
  const size_t stride = divideUp(steps.size(), 300);
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto stateAt = [&](size_t at) {
      const auto merged = std::span(steps).subspan(at, std::min(stride, steps.size() - at));
      const bool touches =
          std::ranges::any_of(merged, [&](const WarpStep& step) { return step.access && hasLane(step.lanes, lane); });
      if (touches) return LaneActivity::AccessesMemory;
      if (hasLane(steps[at].lanes, lane)) return LaneActivity::Active;
      return LaneActivity::Inactive;
    };
    for (size_t start = 0, end = 0; start < steps.size(); start = end) {
      while (end < steps.size() && stateAt(end) == stateAt(start)) end = std::min(end + stride, steps.size());
      const LaneActivity state = stateAt(start);
      if (state == LaneActivity::Inactive) continue;
      QColor fill = theme().ofWarp(0);
      if (state == LaneActivity::AccessesMemory) fill = theme().accent;
      addCell({.area = QRectF(static_cast<double>(start), lane, static_cast<double>(end - start), 1), .fill = fill});
    }
  }
}

void StepView::listAddresses(const WarpStep& step) {
  std::vector<Tick> ticks;
  QString label = "No address at this step";
  if (const auto& access = step.access) {
    const int region = access->site.region;
    const TraceReport& trace = scene().result->trace;
    const uint64_t base = baseAddressOf(access->site);
    label = "Address";
    if (region != kNoRegion) label = qformat("Byte of {}", trace.regions[region].name);
    forEachLane(step.lanes, [&](unsigned lane) {
      ticks.push_back(
          {.position = lane + 0.5, .label = QString::number(static_cast<qlonglong>(access->addresses[lane] - base))});
    });
  }
  yAxis2->setVisible(true);
  setCellAxis(yAxis2, label, kWarpSize, plotArea().height());
  setTicks(yAxis2, ticks, plotArea().height());
}

std::string StepView::describe(size_t index) const {
  const WarpStep& step = scene().steps()[index];
  return fmt::format("Step {}, line {}: {}\n{} active", grouped(index), step.line, step.instruction->mnemonic(),
                     counted(std::popcount(step.lanes), "lane"));
}

QString StepView::tooltipAt(QPointF at) const {
  const auto index = static_cast<size_t>(at.x());
  const auto lane = static_cast<unsigned>(at.y());
  const WarpStep& step = scene().steps().at(index);
  std::string state = hasLane(step.lanes, lane) ? "active" : "inactive";
  if (step.access && hasLane(step.lanes, lane))
    state = scene().result->trace.describeAddress(step.access->site, step.access->addresses[lane]);
  return qformat("{}\nLane {}: {}", describe(index), lane, state);
}

void StepView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  Selection selection = scene().selection;
  selection.step = static_cast<size_t>(at->x());
  Q_EMIT selected(selection);
}

Table StepView::table() const {
  Table rows{{"warp", "step", "line", "instruction", "active_lanes", "lane_mask", "accesses_memory"}};
  for (const WarpStep& step : scene().steps()) {
    rows.push_back(rowOf(warp_, rows.size() - 1, step.line, step.instruction->mnemonic(), std::popcount(step.lanes),
                         fmt::format("{:#010x}", step.lanes), int{step.access != nullptr}));
  }
  return rows;
}

}  // namespace warpdial::ui
