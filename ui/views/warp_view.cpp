#include "ui/views/warp_view.h"

#include "ui/model/qt_text.h"

namespace warpdial::ui {
namespace {

constexpr int kStripPixels = 14;
constexpr int kMapPixels = 64;

constexpr double kInactive = 0.25;

}  // namespace

WarpView::WarpView(const Look& look)
    : Figure(look), gridAxes_(new QCPAxisRect(this)), gridCells_(new Cells(gridAxes_, theme())) {
  styleAxes(gridAxes_);
  gridAxes_->setVisible(false);
  body()->addElement(1, 0, gridAxes_);
}

void WarpView::build() {
  const Launch& launch = scene().launch();
  focus_ = scene().focus();
  const QSize pixels = drawGrid();
  layout_ = ThreadLayout(launch, pixels);
  const unsigned inactive = drawThreads();
  labelAxes(pixels);

  std::string summary =
      fmt::format("Block of {} threads, {}", formatExtent(launch.block), counted(launch.idleLanes(), "idle lane"));
  if (focus_.access != nullptr) {
    summary += fmt::format("\n{} inactive at line {}, iteration {}", counted(inactive, "thread"),
                           focus_.access->site.line, focus_.iteration());
  }
  setTexts(qformat("Warp layout: {}", describeLaunch(launch)), qs(summary));

  setLegend({{.label = "warps", .swatches = {{.fill = theme().ofWarp(0)}, {.fill = theme().ofWarp(1)}}},
             {.label = "inactive",
              .swatches = {{.fill = theme().faded(theme().ofWarp(0), kInactive), .mark = Cell::Mark::Slash}}},
             {.label = "idle", .swatches = {{.fill = theme().empty, .mark = Cell::Mark::Cross}}}});
}

QSize WarpView::placeGrid(bool isOneRow, const QString& labelSuffix) {
  const Dim3 grid = scene().launch().grid;
  const int side = medium() == Medium::Export ? 2 * kMapPixels : kMapPixels;
  body()->take(gridAxes_);
  body()->simplify();
  QSize taken;
  if (isOneRow) {
    body()->addElement(1, 0, gridAxes_);
    gridAxes_->setMinimumSize(0, kStripPixels);
    gridAxes_->setMaximumSize(QWIDGETSIZE_MAX, kStripPixels);
    setCellAxis(gridAxes_->axis(QCPAxis::atBottom), "Place in the grid: blockIdx.x" + labelSuffix, grid.x,
                plotArea().width());
    taken = QSize(0, kStripPixels + 40);
  } else {
    body()->addElement(0, 1, gridAxes_);
    gridAxes_->setMinimumSize(side, 0);
    gridAxes_->setMaximumSize(side, QWIDGETSIZE_MAX);
    setCellAxis(gridAxes_->axis(QCPAxis::atBottom), "blockIdx.x" + labelSuffix, grid.x, side);
    taken = QSize(side + 55, 0);
  }
  gridAxes_->setVisible(true);
  gridAxes_->axis(QCPAxis::atLeft)->setVisible(!isOneRow);
  setCellAxis(gridAxes_->axis(QCPAxis::atLeft), "Grid: blockIdx.y", grid.y, side);
  return plotArea() - taken;
}

QSize WarpView::drawGrid() {
  const Dim3 grid = scene().launch().grid;
  const Dim3 shown = grid.position(scene().result->trace.shownBlock);
  const bool isOneRow = grid.y == 1;
  QString labelSuffix;
  if (grid.z > 1) labelSuffix = qformat(", z = {}", shown.z);
  const QSize room = placeGrid(isOneRow, labelSuffix);

  // A few blocks are drawn one by one. Many are drawn as one area, with the shown block enlarged so that it can be
  // seen.
  const uint32_t mostAcross = isOneRow ? 64 : 16;
  const uint32_t across = grid.x <= mostAcross ? grid.x : 1;
  const uint32_t down = grid.y <= 16 ? grid.y : 1;
  const QSizeF piece(static_cast<double>(grid.x) / across, static_cast<double>(grid.y) / down);
  gridCells_->cells.clear();
  for (uint32_t y = 0; y < down; ++y) {
    for (uint32_t x = 0; x < across; ++x)
      gridCells_->cells.push_back(
          {.area = QRectF(QPointF(x * piece.width(), y * piece.height()), piece), .fill = theme().rule});
  }
  const QSizeF mark(std::max(1.0, grid.x / static_cast<double>(mostAcross)), std::max(1.0, grid.y / 24.0));
  const QPointF corner(std::min<double>(shown.x, grid.x - mark.width()),
                       std::min<double>(shown.y, grid.y - mark.height()));
  gridCells_->cells.push_back({.area = QRectF(corner, mark), .fill = theme().selected});
  return room;
}

unsigned WarpView::drawThreads() {
  const Launch& launch = scene().launch();
  unsigned inactive = 0;
  for (unsigned warp = 0; warp < launch.warpsPerBlock(); ++warp) {
    const KeptRequest* kept = focus_.ofWarp(warp);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const unsigned thread = warp * kWarpSize + lane;
      Cell cell{.area = layout_.cell(thread), .fill = theme().ofWarp(warp)};
      if (thread >= launch.block.count()) {
        cell = {.area = cell.area, .fill = theme().empty, .mark = Cell::Mark::Cross};
      } else if (focus_.access != nullptr && (kept == nullptr || !hasLane(kept->request.lanes, lane))) {
        cell = {.area = cell.area, .fill = theme().faded(cell.fill, kInactive), .mark = Cell::Mark::Slash};
        ++inactive;
      } else if (layout_.dimensions() > 1 && (lane == 0 || thread % launch.block.x == 0)) {
        cell.text = QString::number(warp);
      }
      addCell(cell);
    }
  }

  // The chosen warp is outlined a row at a time, and its lit lanes singly.
  QRectF run;
  const auto closeRun = [&] { addCell({.area = std::exchange(run, {}), .fill = {}, .outline = theme().ink}); };
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    const unsigned thread = focus_.warp * kWarpSize + lane;
    run |= layout_.cell(thread);
    if (lane == kWarpSize - 1 || (thread + 1) % layout_.columns() == 0) closeRun();
  }
  forEachLane(scene().litLanes(focus_.warp), [&](unsigned lane) {
    addCell({.area = layout_.cell(focus_.warp * kWarpSize + lane), .fill = {}, .outline = theme().selected});
  });
  return inactive;
}

void WarpView::labelAxes(QSize pixels) {
  const Dim3 block = scene().launch().block;
  const int tallest = layout_.tallestPixels();
  const int height = std::min(pixels.height(), tallest);
  mainAxes()->setMaximumSize(QWIDGETSIZE_MAX, tallest);
  if (scene().launch().grid.y > 1)
    gridAxes_->setMaximumSize(gridAxes_->maximumSize().width(), std::max(tallest, kMapPixels));
  if (layout_.dimensions() == 1) {
    setCellAxis(xAxis, "Lane (threadIdx.x = 32 × warp + lane)", layout_.columns(), pixels.width());
    setCellAxis(yAxis, "Warp", layout_.rows(), height);
  } else {
    setCellAxis(xAxis, "threadIdx.x", layout_.columns(), pixels.width());
    setCellAxis(yAxis, "threadIdx.y", layout_.rows(), height);
  }
  if (layout_.dimensions() < 3) return;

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
  setTicks(xAxis, columns, pixels.width());
  setTicks(yAxis, rows, height);
}

std::optional<unsigned> WarpView::threadAt(QPointF at) const {
  for (unsigned thread = 0; thread < scene().launch().warpsPerBlock() * kWarpSize; ++thread) {
    if (layout_.cell(thread).contains(at)) return thread;
  }
  return std::nullopt;
}

QString WarpView::tooltipAt(QPointF at) const {
  const auto thread = threadAt(at);
  if (!thread) return {};
  const unsigned warp = *thread / kWarpSize;
  const unsigned lane = *thread % kWarpSize;
  if (*thread >= scene().launch().block.count())
    return qformat("Lane {} of warp {} is idle: the block has no thread for it.", lane, warp);
  std::string text = fmt::format("Thread {}: warp {}, lane {}", scene().threadName(warp, lane), warp, lane);
  if (focus_.access != nullptr) {
    const KeptRequest* kept = focus_.ofWarp(warp);
    std::string state = "inactive";
    if (kept != nullptr && hasLane(kept->request.lanes, lane))
      state = scene().result->trace.describeAddress(focus_.access->site, kept->request.addresses[lane]);
    text += fmt::format("\nLine {}, {}: {}", focus_.access->site.line, focus_.access->describe(), state);
  }
  return qs(text);
}

void WarpView::clickAt(QPoint pixel) {
  if (const auto place = coordinatesAt(gridAxes_, pixel)) {
    const Dim3 grid = scene().launch().grid;
    Q_EMIT blockChosen(grid.index({static_cast<uint32_t>(place->x()), static_cast<uint32_t>(place->y()),
                                   grid.position(scene().result->trace.shownBlock).z}));
    return;
  }
  const auto at = coordinatesAt(mainAxes(), pixel);
  if (!at) return;
  const auto thread = threadAt(*at);
  if (!thread) return;
  Selection selection = scene().pinnedTo(focus_);
  selection.warp = *thread / kWarpSize;
  selection.lane = *thread % kWarpSize;
  Q_EMIT selected(selection);
}

Table WarpView::table() const {
  const Launch& launch = scene().launch();
  Table rows{{"warp", "lane", "thread_x", "thread_y", "thread_z", "state"}};
  for (unsigned warp = 0; warp < launch.warpsPerBlock(); ++warp) {
    const KeptRequest* kept = focus_.ofWarp(warp);
    for (unsigned lane = 0; lane < kWarpSize; ++lane) {
      const Dim3 at = launch.block.position(warp * kWarpSize + lane);
      const bool active = focus_.access == nullptr || (kept != nullptr && hasLane(kept->request.lanes, lane));
      if (at.z >= launch.block.z) {
        rows.push_back(rowOf(warp, lane, "", "", "", "idle"));
      } else {
        rows.push_back(rowOf(warp, lane, at.x, at.y, at.z, active ? "active" : "inactive"));
      }
    }
  }
  return rows;
}

}  // namespace warpdial::ui
