#include "ui/views/pipeline_view.h"

#include "ui/model/qt_text.h"
#include "ui/views/pipeline_text.h"

namespace warpdial::ui {
namespace {

using PipelineBarKind = PipelineBar::Kind;

// Heights, in those of a stage's row. A row of warps has its products above, and a strip for the warps themselves.
constexpr double kWarpRowHeight = 2;
constexpr double kScrollBarHeight = 0.9;
constexpr double kProductTop = 0.3;
constexpr double kStripTop = 1.35;
constexpr double kStripBottom = 1.75;
constexpr int kTallestPipelineRow = 46;

constexpr int kPixelsForTurn = 44;
constexpr int kRoomForRowNames = 24;
constexpr size_t kMostArrows = 120;

QColor colourOfWaits(const Theme& theme) { return rgb(theme.isDark ? 0xE9BB4F : 0xE8A80C); }

bool isInStrip(const PipelineBar& bar) {
  return bar.kind == PipelineBarKind::Work || bar.kind == PipelineBarKind::Wait || bar.kind == PipelineBarKind::Hang;
}

}  // namespace

QColor colourOfStage(std::optional<unsigned> stage, const Theme& theme) {
  constexpr std::array<QRgb, 8> kLight{0x2563EB, 0x17A98E, 0x7C3AED, 0xE667A8, 0x0B5E75, 0x7CB83A, 0x8C5A2B, 0x4FB6E8};
  constexpr std::array<QRgb, 8> kDark{0x5B93FF, 0x4FD6B8, 0xA078F5, 0xF29CC8, 0x3A9BB5, 0xA6D96A, 0xB98555, 0xA5E3F7};
  if (!stage) return theme.muted;
  return rgb((theme.isDark ? kDark : kLight)[*stage % kLight.size()]);
}

PipelineView::PipelineView(const Look& look) : PointingFigure(look) {
  xAxis->setLabel("Cycles in a simple model, not measured");
  xAxis->setBasePen(QPen(theme().rule));
  xAxis->setNumberFormat("f");
  xAxis->setNumberPrecision(0);
  xAxis->ticker()->setTickStepStrategy(QCPAxisTicker::tssReadability);
  yAxis->setRangeReversed(true);
  mainCells().radius = 3;
  mainCells().gap = {1, 0};
}

void PipelineView::build() {
  clearItems();
  if (const auto& log = scene().result->trace.pipeline; log != log_) {
    log_ = log;
    chart_ = log ? chartOf(*log) : PipelineChart();
    start_ = 0;
  }
  if (chart_.end == 0) {
    setTexts("Pipeline", {});
    showInstead(
        "This block starts no asynchronous copy (cp.async or TMA) and no wgmma, so nothing runs beside its warps. "
        "The last three methods of hgemm have such pipelines.");
    return;
  }
  describe();
  explainColours();
  chooseStretch();
  placeRows();
  labelRows();
  addBars();
  if (length_ < chart_.end) addScrollBar();
}

void PipelineView::describe() {
  const QString model = qs(describePipelineModel());
  const auto hang = std::ranges::find(chart_.bars, PipelineBarKind::Hang, &PipelineBar::kind);
  if (hang == chart_.bars.end()) {
    setTexts("Pipeline: " + qs(headlineOf(chart_)),
             "An arrow ends a wait, and comes from what it waited for\n" + model);
    return;
  }
  const PipelineGate& gate = log_->gates[log_->events[hang->event].gate];
  setTexts(
      "Pipeline: a wait never ends",
      qformat("Line {}, {}: {}\n", hang->line, nameOfRow(chart_.rows[hang->row]), describeGate(*scene().result, gate)) +
          model,
      Tone::Bad);
}

void PipelineView::explainColours() {
  std::vector<LegendEntry> entries;
  const bool isNarrow = viewport().width() < scaled(560);
  for (const auto& [kind, brief, full] : {std::tuple(PipelineBarKind::Load, "copy", "copy in flight"),
                                          {PipelineBarKind::Held, "in use", "stage in use"},
                                          {PipelineBarKind::Product, "product", "product, by its stage"},
                                          {PipelineBarKind::Read, "read", "work on a stage"},
                                          {PipelineBarKind::Wait, "wait", "wait"},
                                          {PipelineBarKind::Hang, "endless", "endless wait"},
                                          {PipelineBarKind::Work, "other", "other work"}}) {
    if (std::ranges::count(chart_.bars, kind, &PipelineBar::kind) > 0)
      entries.push_back({.label = isNarrow ? brief : full, .swatches = {{.fill = fillOf({.kind = kind, .stage = 0})}}});
  }
  setLegend(std::move(entries));
}

/// A long run shows as many turns as stay wide enough to read, and at least enough to come round to stage 0 again.
void PipelineView::chooseStretch() {
  const double pixels = std::max(40, plotArea().width() - scaled(kRoomForRowNames));
  const double turns = std::max<double>(pixels / scaled(kPixelsForTurn), chart_.stages + 3);
  length_ = chart_.end;
  if (static_cast<double>(chart_.turns) > 1.5 * turns) length_ *= turns / static_cast<double>(chart_.turns);
  magnification_ = std::clamp(magnification_, length_ / chart_.end, 64.0);
  length_ = std::min(length_ / magnification_, chart_.end);
  start_ = std::clamp(start_, 0.0, chart_.end - length_);
  cyclesInPixel_ = length_ / pixels;
  xAxis->setRange(start_, start_ + length_);
  xAxis->ticker()->setTickCount(pixels < scaled(500) ? 3 : 6);
}

void PipelineView::placeRows() {
  tops_.assign(1, 0);
  for (const PipelineRow& row : chart_.rows) {
    const double height = row.kind == PipelineRow::Kind::Warps ? kWarpRowHeight : 0.7 + 0.3 * row.tracks;
    tops_.push_back(tops_.back() + height);
  }
  const double bottom = tops_.back() + (length_ < chart_.end ? kScrollBarHeight : 0.2);
  yAxis->setRange(0, bottom);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, qRound(bottom * scaled(kTallestPipelineRow)));
}

/// Where there is no room for a name on each stage, they share one.
void PipelineView::labelRows() {
  const double pixelsInRow = std::min<double>(plotArea().height() / yAxis->range().size(), scaled(kTallestPipelineRow));
  const bool namesStages = pixelsInRow >= scaled(10) || chart_.stages == 1;
  const bool hasProducer = std::ranges::any_of(chart_.rows, &PipelineRow::isProducer);
  const auto names = QSharedPointer<QCPAxisTickerText>::create();
  for (size_t i = 0; i < chart_.rows.size(); ++i) {
    const PipelineRow& row = chart_.rows[i];
    QString name = qs(nameOfRow(row));
    double middle = (tops_[i] + tops_[i + 1]) / 2;
    if (row.kind == PipelineRow::Kind::Stage && !namesStages) {
      if (row.stage > 0) continue;
      name = qformat("stages 0–{}", chart_.stages - 1);
      middle = (tops_[i] + tops_[i + chart_.stages]) / 2;
    }
    if (hasProducer && !roleOfRow(row).empty() && pixelsInRow * kWarpRowHeight >= scaled(26)) {
      const double half = scaled(6) / pixelsInRow;
      names->addTick(middle - half, qs(roleOfRow(row)));
      middle += half;
    }
    names->addTick(middle, name);
  }
  yAxis->setTicker(names);
}

QRectF PipelineView::areaOf(const PipelineBar& bar) const {
  const double narrowest = (bar.end == bar.start ? scaled(4) : 1) * cyclesInPixel_;
  const double left = std::max(bar.start, start_);
  const double right = std::min(std::max(bar.end, bar.start + narrowest), start_ + length_);
  if (right <= left) return {};
  const PipelineRow& row = chart_.rows[bar.row];
  const double top = tops_[bar.row];
  if (isInStrip(bar) || (bar.kind == PipelineBarKind::Issue && row.computes))
    return {left, top + kStripTop, right - left, kStripBottom - kStripTop};
  if (row.kind == PipelineRow::Kind::Warps)
    return {left, top + kProductTop, right - left, kStripTop - kProductTop - 0.1};
  const double track = (tops_[bar.row + 1] - top - 0.15) / row.tracks;
  return {left, top + 0.15 + bar.track * track, right - left, 0.88 * track};
}

QColor PipelineView::fillOf(const PipelineBar& bar) const {
  const QColor ofStage = colourOfStage(bar.stage, theme());
  switch (bar.kind) {
    case PipelineBarKind::Load:
    case PipelineBarKind::Store: return theme().faded(ofStage, 0.6);
    case PipelineBarKind::Held: return theme().faded(ofStage, theme().isDark ? 0.22 : 0.17);
    case PipelineBarKind::Read: return theme().faded(ofStage, 0.85);
    case PipelineBarKind::Work: return theme().faded(theme().muted, 0.5);
    case PipelineBarKind::Wait: return colourOfWaits(theme());
    case PipelineBarKind::Hang: return theme().bad;
    case PipelineBarKind::Issue:
    case PipelineBarKind::Product:
    case PipelineBarKind::Arrival: break;
  }
  return ofStage;
}

void PipelineView::addBars() {
  for (size_t row = 0; row < chart_.rows.size(); ++row) {
    if (chart_.rows[row].kind == PipelineRow::Kind::Warps) {
      addCell({.area = QRectF(start_, tops_[row] + 0.15, length_, kWarpRowHeight - 0.25),
               .fill = theme().faded(theme().empty, 0.6)});
    }
  }
  std::vector<const PipelineBar*> waits;
  std::vector<Cell> issues;
  const std::optional<int> chosen = scene().chosenLine();
  for (const PipelineBar& bar : chart_.bars) {
    Cell cell{.area = areaOf(bar), .fill = fillOf(bar)};
    if (cell.area.isEmpty() || (bar.kind == PipelineBarKind::Work && cell.area.width() < 2 * cyclesInPixel_)) continue;
    const bool hasRoom = cell.area.width() > scaled(14) * cyclesInPixel_;
    if (bar.kind == PipelineBarKind::Product && bar.stage && hasRoom) cell.text = QString::number(*bar.stage);
    if (bar.line == chosen && bar.kind != PipelineBarKind::Held && bar.kind != PipelineBarKind::Work)
      cell.outline = theme().selected;
    (bar.kind == PipelineBarKind::Issue ? issues : mainCells().cells).push_back(std::move(cell));
    if (bar.cause && bar.end <= start_ + length_) waits.push_back(&bar);
  }
  for (Cell& issue : issues) addCell(std::move(issue));  // Last, as they are drawn wider than they are.
  if (waits.size() > kMostArrows) return;
  for (const PipelineBar* wait : waits) addArrow(*wait);
}

void PipelineView::addArrow(const PipelineBar& wait) {
  if (!wait.cause || !wait.cause->row || wait.cause->row == wait.row) return;
  const size_t from = *wait.cause->row;
  const bool goesDown = from < wait.row;
  // It starts on the bar of a copy, and else on the edge of a row of warps.
  const QRectF cause = areaOf(
      {.kind = PipelineBarKind::Load, .row = from, .track = wait.cause->track, .start = start_, .end = wait.end});
  auto* arrow = new QCPItemLine(this);
  arrow->setClipToAxisRect(false);
  arrow->start->setCoords(wait.end, cause.center().y());
  arrow->end->setCoords(wait.end, tops_[wait.row] + (goesDown ? kStripTop : kStripBottom));
  arrow->setPen(QPen(theme().faded(theme().ink, 0.8), scaled(10) / 10.0));
  arrow->setTail(QCPLineEnding(QCPLineEnding::esDisc, scaled(3)));
  arrow->setHead(QCPLineEnding(QCPLineEnding::esFlatArrow, scaled(5), scaled(5)));
}

void PipelineView::addScrollBar() {
  const double top = tops_.back() + 0.3;
  const double share = length_ / chart_.end;
  const double width = std::max(share * length_, scaled(10) * cyclesInPixel_);
  const double left = start_ + (length_ - width) * start_ / (chart_.end - length_);
  addCell({.area = QRectF(start_, top, length_, 0.3), .fill = theme().empty});
  addCell({.area = QRectF(left, top, width, 0.3), .fill = theme().faded(theme().muted, 0.8)});
}

std::string PipelineView::provenance() const {
  return Figure::provenance() + ". The times are a model's, and no measurement";
}

std::string PipelineView::screenFooter() const {
  if (log_ && log_->isFull && start_ + length_ >= chart_.end) return "The block runs on, but only its start is kept";
  return cutShortWarning();
}

Table PipelineView::table() const {
  Table rows{{"row", "kind", "line", "stage", "model_start_cycles", "model_end_cycles", "bytes", "waits_for"}};
  rows.reserve(chart_.bars.size() + 1);
  for (const PipelineBar& bar : chart_.bars) {
    std::string cause;
    if (bar.cause && bar.cause->row) cause = nameOfRow(chart_.rows[*bar.cause->row]);
    rows.push_back(rowOf(nameOfRow(chart_.rows[bar.row]), PipelineBar::kKindNames[bar.kind], bar.line,
                         bar.stage ? std::to_string(*bar.stage) : "", bar.start, bar.end, bar.bytes, cause));
  }
  return rows;
}

}  // namespace warpdial::ui
