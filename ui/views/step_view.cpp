#include "ui/views/step_view.h"

#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

constexpr size_t kMostStepColumns = 300;

/// The lanes of some neighbouring steps.
struct StepColumn {
  LaneMask active = 0;
  LaneMask inMemory = 0;

  QColor colourOf(unsigned lane, const Theme& theme) const {
    if (hasLane(inMemory, lane)) return theme.accent;
    return hasLane(active, lane) ? theme.ofWarp(1) : theme.empty;
  }
};

}  // namespace

StepView::StepView(const Look& look) : Figure(look) {
  isOfResultAlone = true;
  mainCells().gap = {0, 1};
  xAxis2->setVisible(true);
}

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
  std::string summary = describe(index);
  if (const auto line = scene().chosenLine(); line && !scene().selection.step && *line != steps[index].line)
    summary.insert(0, fmt::format("Line {} is not among these steps. ", *line));
  setTexts(qformat("Warp {}: {:.0f}% of its lanes at work", warp_,
                   100.0 * static_cast<double>(active) / static_cast<double>(steps.size() * kWarpSize)),
           qs(summary));
  setLegend({{.label = "active", .swatches = {{.fill = theme().ofWarp(1)}}},
             {.label = "uses memory", .swatches = {{.fill = theme().accent}}},
             {.label = "inactive", .swatches = {{.fill = theme().empty}}},
             {.label = "this step", .swatches = {{.fill = {}, .outline = theme().selected}}}});
  QString label = "PTX instruction";
  if (steps.size() >= kMaxKeptSteps) label += qformat(" (the first {})", grouped(steps.size()));
  setCellAxis(xAxis, label, steps.size());
  setCellAxis(yAxis, "Lane", kWarpSize);
  labelLines(steps, index);
  drawActivity(steps);
  addCell({.area = QRectF(static_cast<double>(index), 0, 1, kWarpSize), .fill = {}, .outline = theme().selected});
  listAddresses(steps[index]);
}

/// Steps are merged to about one a pixel, and equal neighbours again, so that a long loop costs few cells.
void StepView::drawActivity(const std::vector<WarpStep>& steps) {
  const size_t stride = divideUp(steps.size(), kMostStepColumns);
  std::vector<StepColumn> columns(divideUp(steps.size(), stride));
  for (size_t step = 0; step < steps.size(); ++step) {
    StepColumn& column = columns[step / stride];
    if (step % stride == 0) column.active = steps[step].lanes;
    if (steps[step].access) column.inMemory |= steps[step].lanes;
  }
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const auto isAlike = [&](const StepColumn& one, const StepColumn& other) {
      return !hasLane((one.active ^ other.active) | (one.inMemory ^ other.inMemory), lane);
    };
    for (size_t start = 0, end = 0; start < columns.size(); start = end) {
      while (end < columns.size() && isAlike(columns[start], columns[end])) ++end;
      const auto left = static_cast<double>(start * stride);
      const auto right = static_cast<double>(std::min(end * stride, steps.size()));
      addCell({.area = QRectF(left, lane, right - left, 1), .fill = columns[start].colourOf(lane, theme())});
    }
  }
}

/// Names the source line above the chosen step, and above as many of the steps that use memory as there is room for.
void StepView::labelLines(const std::vector<WarpStep>& steps, size_t chosen) {
  const double apart = static_cast<double>(steps.size()) * scaled(56) / std::max(plotArea().width() - scaled(70), 56);
  std::vector<Tick> ticks;
  const auto add = [&](size_t step) {
    const double position = static_cast<double>(step) + 0.5;
    const auto isNear = [&](const Tick& tick) { return std::abs(tick.position - position) < apart; };
    if (steps[step].line > 0 && std::ranges::none_of(ticks, isNear))
      ticks.push_back({.position = position, .label = qformat("line {}", steps[step].line)});
  };
  add(chosen);
  for (size_t step = 0; step < steps.size(); ++step) {
    if (steps[step].access) add(step);
  }
  xAxis2->setRange(xAxis->range());
  setTicks(xAxis2, ticks);
}

void StepView::listAddresses(const WarpStep& step) {
  std::vector<Tick> ticks;
  QString label = "No memory at this step";
  if (const auto& access = step.access) {
    label = "Address at this step";
    NamedArray array;
    if (access->site.region != kNoRegion) {
      array = arrayOf(*scene().result, access->site);
      label = qformat("{} of {}", array.elementBytes == 0 ? "Byte" : "Element", array.name);
      array.name.clear();
    }
    forEachLane(step.lanes, [&](unsigned lane) {
      const uint64_t address = access->addresses[lane];
      std::string place = std::to_string(static_cast<int64_t>(address - array.bounds.base));
      if (array.elementBytes != 0 && !array.extents.empty()) place = array.at(address);
      ticks.push_back({.position = lane + 0.5, .label = qs(place)});
    });
  }
  yAxis2->setVisible(true);
  setCellAxis(yAxis2, label, kWarpSize);
  setTicks(yAxis2, ticks);
}

std::string StepView::describe(size_t index) const {
  const WarpStep& step = scene().steps()[index];
  return fmt::format("Step {}, line {}: {}, {} active", grouped(index), step.line, step.instruction->mnemonic(),
                     counted(std::popcount(step.lanes), "lane"));
}

QString StepView::tooltipAt(QPointF at) const {
  const auto index = static_cast<size_t>(at.x());
  const auto lane = static_cast<unsigned>(at.y());
  const WarpStep& step = scene().steps().at(index);
  std::string state = hasLane(step.lanes, lane) ? "active" : "inactive";
  if (step.access && hasLane(step.lanes, lane))
    state = elementAt(*scene().result, step.access->site, step.access->addresses[lane]);
  return qformat("{}\nLane {}: {}", describe(index), lane, state);
}

void StepView::clickAt(QPoint pixel) {
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  Selection selection = scene().selection.cleared();
  selection.warp = warp_;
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
