#include "ui/views/warp_view.h"

#include "engine/debug/step_frame.h"
#include "ui/model/qt_text.h"
#include "ui/views/access_words.h"

namespace warpdial::ui {
namespace {

constexpr int kStripPixels = 9;
constexpr int kMapPixels = 88;
constexpr int kNarrowestForMap = 600;
constexpr int kNarrowestForLaunch = 330;  ///< A narrower title leaves the grid to the strip.

constexpr Names<ThreadState, 5> kThreadStateNames{{"active", "inactive", "at a barrier", "finished", "idle"}};

}  // namespace

WarpView::WarpView(const Look& look)
    : Figure(look), gridAxes_(new QCPAxisRect(this)), gridCells_(new Cells(gridAxes_, theme())) {
  isOfResultAlone = true;
  styleAxes(gridAxes_);
  body()->addElement(1, 0, gridAxes_);
  mainCells().radius = 2;
}

void WarpView::build() {
  focus_ = scene().focus();
  activity_ = activityOf(scene(), focus_);
  describe();
  layout_ = ThreadLayout(scene().launch(), placeGrid());
  drawGrid();
  drawThreads();
  labelAxes();
}

void WarpView::describe() {
  const Launch& launch = scene().launch();
  std::string summary = fmt::format("Block of {} threads", formatExtent(launch.block));
  if (launch.block.count() == 1) summary = "Block of 1 thread";
  if (!activity_.description.empty()) summary += " · " + activity_.description;
  std::string size = describeLaunch(launch);
  if (viewport().width() < kNarrowestForLaunch) size = counted(launch.warpsPerBlock(), "warp");
  setTexts(qformat("Warp layout: {}", size), qs(summary));

  std::vector<LegendEntry> entries{{.label = qformat("warp {}", focus_.warp), .swatches = {{.fill = theme().accent}}}};
  if (launch.warpsPerBlock() > 1)
    entries.push_back({.label = "others", .swatches = {{.fill = theme().ofWarp(0)}, {.fill = theme().ofWarp(1)}}});
  for (const auto state : {ThreadState::Inactive, ThreadState::AtBarrier, ThreadState::Finished, ThreadState::Idle}) {
    const auto count = static_cast<uint64_t>(std::ranges::count(activity_.states, state));
    if (count == 0) continue;
    std::string label = fmt::format("{} {}", grouped(count), kThreadStateNames[state]);
    if (state == ThreadState::Idle) label = counted(count, "idle lane");
    entries.push_back({.label = qs(label), .swatches = {cellFor(state)}});
  }
  setLegend(std::move(entries));
}

/// For a thread that is not at work.
Cell WarpView::cellFor(ThreadState state) const {
  if (state == ThreadState::Inactive) return {.fill = theme().empty, .mark = Cell::Mark::Slash};
  if (state == ThreadState::AtBarrier) return {.fill = theme().ofBank(20)};
  if (state == ThreadState::Idle) return {.fill = theme().badPaper, .mark = Cell::Mark::Cross, .ink = theme().bad};
  return {.fill = theme().empty};
}

uint64_t WarpView::shownBlock() const { return scene().step ? scene().step->block : scene().result->trace.shownBlock; }

QSize WarpView::placeGrid() {
  const Dim3 grid = scene().launch().grid;
  const bool isMap = grid.y > 1 && viewport().width() >= kNarrowestForMap;
  if (std::exchange(isGridMap_, isMap) != isMap) {
    body()->take(gridAxes_);
    body()->simplify();
    body()->addElement(isMap ? 0 : 1, isMap ? 1 : 0, gridAxes_);
  }
  QCPAxis* across = gridAxes_->axis(QCPAxis::atBottom);
  QCPAxis* down = gridAxes_->axis(QCPAxis::atLeft);
  QCPAxis* end = gridAxes_->axis(QCPAxis::atRight);
  across->setVisible(isMap);
  end->setVisible(!isMap);
  if (isMap) {
    const int side = scaled(kMapPixels);
    gridAxes_->setMinimumSize(side, 0);
    gridAxes_->setMaximumSize(side, QWIDGETSIZE_MAX);
    QString label = "blockIdx.x";
    if (grid.z > 1) label += qformat(", z = {}", grid.position(shownBlock()).z);
    setCellAxis(across, label, grid.x);
    setCellAxis(down, "blockIdx.y", grid.y);
    return plotArea() - QSize(side + scaled(55), 0);
  }
  gridAxes_->setMinimumMargins(QMargins(0, 2, 0, 3));
  gridAxes_->setMinimumSize(0, scaled(kStripPixels));
  gridAxes_->setMaximumSize(QWIDGETSIZE_MAX, scaled(kStripPixels));
  across->setRange(0, static_cast<double>(grid.count()));
  setCellAxis(down, {}, 1);
  setCellAxis(end, {}, 1);
  setTicks(down, {{.position = 0.5, .label = qformat("block {}", formatPosition(grid.position(shownBlock()), grid))}});
  setTicks(end, {{.position = 0.5, .label = qformat("of {}", formatExtent(grid))}});
  return plotArea() - QSize(0, scaled(kStripPixels + 10));
}

/// A few blocks are drawn one by one. Many are drawn as one area, with the shown block enlarged so that it can be seen.
void WarpView::drawGrid() {
  const Dim3 grid = scene().launch().grid;
  QSizeF size(static_cast<double>(grid.count()), 1);
  QPointF shown(static_cast<double>(shownBlock()), 0);
  if (isGridMap_) {
    size = QSizeF(grid.x, grid.y);
    shown = QPointF(grid.position(shownBlock()).x, grid.position(shownBlock()).y);
  }
  const double most = isGridMap_ ? 16 : 64;
  const int across = size.width() <= most ? qRound(size.width()) : 1;
  const int down = size.height() <= most ? qRound(size.height()) : 1;
  const QSizeF piece(size.width() / across, size.height() / down);
  gridCells_->cells.clear();
  for (int y = 0; y < down; ++y) {
    for (int x = 0; x < across; ++x)
      gridCells_->cells.push_back(
          {.area = QRectF(QPointF(x * piece.width(), y * piece.height()), piece), .fill = theme().edge});
  }
  const QSizeF mark = (size / most).expandedTo(QSizeF(1, 1));
  const QPointF corner(std::min(shown.x(), size.width() - mark.width()),
                       std::min(shown.y(), size.height() - mark.height()));
  if (const Dim3 cluster = scene().launch().cluster; cluster.count() > 1 && mark == QSizeF(1, 1)) {
    const Dim3 at = grid.position(shownBlock());
    const QPointF first = shown - QPointF(at.x % cluster.x, isGridMap_ ? at.y % cluster.y : 0);
    gridCells_->cells.push_back(
        {.area = QRectF(first, QSizeF(cluster.x, isGridMap_ ? cluster.y : 1)), .fill = theme().ofWarp(1)});
  }
  gridCells_->cells.push_back({.area = QRectF(corner, mark), .fill = theme().accent});
}

bool WarpView::hasRowForEachWarp() const { return layout_.dimensions() < 3 && layout_.columns() == kWarpSize; }

void WarpView::drawThreads() {
  const Dim3 block = scene().launch().block;
  mainCells().gap = {1, hasRowForEachWarp() ? 3.0 : 1.0};
  for (unsigned thread = 0; thread < activity_.states.size(); ++thread) {
    const unsigned warp = thread / kWarpSize;
    Cell cell = cellFor(activity_.states[thread]);
    if (activity_.states[thread] == ThreadState::Active) {
      // With an even number of warps to a row, the tints would otherwise make stripes that run across warps.
      const unsigned shift = layout_.columns() % (2 * kWarpSize) == 0 ? thread / layout_.columns() : 0;
      cell.fill = warp == focus_.warp ? theme().accent : theme().ofWarp(warp + shift);
      const bool startsRun = thread % kWarpSize == 0 || thread % block.x == 0;
      if (!hasRowForEachWarp() && block.count() > kWarpSize && startsRun) cell.text = QString::number(warp);
    }
    cell.area = layout_.cell(thread);
    addCell(std::move(cell));
  }
  LaneMask lit = 0;
  if (scene().step) {
    lit = LaneMask{1} << scene().step->thread % kWarpSize;
  } else {
    lit = scene().litLanes(focus_.warp);
  }
  forEachLane(lit, [&](unsigned lane) {
    const unsigned thread = focus_.warp * kWarpSize + lane;
    Cell ring{.area = layout_.cell(thread), .fill = {}, .outline = theme().selected, .ink = theme().paper};
    if (cells()[thread].fill == theme().accent && cells()[thread].text.isEmpty()) ring.text = "•";
    addCell(std::move(ring));
  });
}

void WarpView::labelAxes() {
  int tallest = scaled(layout_.tallestPixels()) * (medium() == Medium::Screen ? 1 : 2);
  if (isGridMap_) {
    // The map is as tall as the block beside it, so a margin under it keeps it about square.
    tallest = std::max(tallest, scaled(kMapPixels));
    const int spare = std::min(tallest, plotArea().height()) - scaled(kMapPixels);
    gridAxes_->setMinimumMargins(QMargins(0, 3, scaled(8), spare + scaled(34)));
  }
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, tallest);
  const bool isFolded = layout_.dimensions() == 1 && layout_.rows() > 1;
  setCellAxis(xAxis, isFolded ? "Lane (threadIdx.x = 32 × warp + lane)" : "threadIdx.x", layout_.columns());
  setCellAxis(yAxis, layout_.dimensions() == 1 ? "" : "threadIdx.y", layout_.rows());
  if (layout_.dimensions() == 3) labelSlices();
  if (!hasRowForEachWarp()) return;
  std::vector<Tick> warps;
  warps.reserve(layout_.rows());
  for (unsigned warp = 0; warp < layout_.rows(); ++warp)
    warps.push_back({.position = warp + 0.5, .label = qformat("warp {}", warp)});
  setTicks(yAxis, warps);
}

void WarpView::labelSlices() {
  const Dim3 block = scene().launch().block;
  xAxis->setRange(0, layout_.extent().width());
  yAxis->setRange(0, layout_.extent().height());
  std::vector<Tick> columns;
  std::vector<Tick> rows;
  for (unsigned slice = 0; slice < layout_.slices(); ++slice) {
    QString caption = "idle";
    if (slice < block.z) caption = qformat("z={}", slice);
    addCell({.area = layout_.caption(slice), .fill = {}, .text = caption});
    const QPointF origin = layout_.sliceOrigin(slice);
    if (slice < layout_.slicesAcross()) {
      columns.push_back({.position = origin.x() + 0.5, .label = "0"});
      if (block.x > 1)
        columns.push_back({.position = origin.x() + block.x - 0.5, .label = QString::number(block.x - 1)});
    }
    if (slice % layout_.slicesAcross() == 0) {
      rows.push_back({.position = origin.y() + 0.5, .label = "0"});
      if (block.y > 1) rows.push_back({.position = origin.y() + block.y - 0.5, .label = QString::number(block.y - 1)});
    }
  }
  setTicks(xAxis, columns);
  setTicks(yAxis, rows);
}

std::optional<unsigned> WarpView::threadAt(QPointF at) const {
  for (unsigned thread = 0; thread < activity_.states.size(); ++thread) {
    if (layout_.cell(thread).contains(at)) return thread;
  }
  return std::nullopt;
}

std::optional<uint64_t> WarpView::blockAt(QPoint pixel) const {
  const auto place = coordinatesAt(gridAxes_, pixel);
  if (!place) return std::nullopt;
  const Dim3 grid = scene().launch().grid;
  if (!isGridMap_) return std::min(static_cast<uint64_t>(place->x()), grid.count() - 1);
  return grid.index(
      {static_cast<uint32_t>(place->x()), static_cast<uint32_t>(place->y()), grid.position(shownBlock()).z});
}

QString WarpView::tooltipBeside(QPoint pixel) const {
  const auto block = blockAt(pixel);
  if (!block) return {};
  const Dim3 grid = scene().launch().grid;
  std::string clusters;
  if (const Dim3 cluster = scene().launch().cluster; cluster.count() > 1)
    clusters = ", in clusters of " + formatExtent(cluster);
  return qformat("The grid{}. Click to show block {}.", clusters, formatPosition(grid.position(*block), grid));
}

QString WarpView::tooltipAt(QPointF at) const {
  const auto thread = threadAt(at);
  if (!thread) return {};
  const unsigned warp = *thread / kWarpSize;
  const unsigned lane = *thread % kWarpSize;
  const ThreadState state = activity_.states[*thread];
  if (state == ThreadState::Idle)
    return qformat("Lane {} of warp {} is idle: the block has no thread for it.", lane, warp);
  std::string doing(kThreadStateNames[state]);
  if (activity_.isOfRequest && state == ThreadState::Active) {
    const Site& site = focus_.access->site;
    doing = fmt::format("line {}, {} at {}", site.line, focus_.access->describe(),
                        elementAt(*scene().result, site, focus_.ofWarp(warp)->request.addresses[lane]));
  } else if (scene().step && state != ThreadState::Finished && *thread < scene().step->places.size()) {
    doing += fmt::format(", on line {}", scene().step->places[*thread].line);
  }
  return qformat("Thread {}: warp {}, lane {}\n{}", scene().threadName(warp, lane), warp, lane,
                 sentence(doing).toStdString());
}

void WarpView::clickAt(QPoint pixel) {
  if (const auto block = blockAt(pixel)) {
    Q_EMIT blockChosen(*block);
    return;
  }
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  const auto thread = threadAt(*at);
  if (!thread) return;
  if (scene().step) {
    if (activity_.states[*thread] != ThreadState::Idle) Q_EMIT threadChosen(*thread);
    return;
  }
  Selection selection = scene().selection;
  if (activity_.isOfRequest) selection = scene().pinnedTo(focus_);
  selection.warp = *thread / kWarpSize;
  selection.lane = *thread % kWarpSize;
  Q_EMIT selected(selection);
}

Table WarpView::table() const {
  Table rows{{"warp", "lane", "thread_x", "thread_y", "thread_z", "state"}};
  for (unsigned thread = 0; thread < activity_.states.size(); ++thread) {
    const Dim3 at = scene().launch().block.position(thread);
    const ThreadState state = activity_.states[thread];
    if (state == ThreadState::Idle) {
      rows.push_back(rowOf(thread / kWarpSize, thread % kWarpSize, "", "", "", "idle"));
    } else {
      rows.push_back(rowOf(thread / kWarpSize, thread % kWarpSize, at.x, at.y, at.z,
                           state == ThreadState::Active ? "active" : "inactive"));
    }
  }
  return rows;
}

}  // namespace warpdial::ui
