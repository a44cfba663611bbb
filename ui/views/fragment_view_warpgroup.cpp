// The fragment view of a wgmma: the whole product of four warps, and one warp's part of it enlarged.
#include "engine/analysis/pipeline_times.h"
#include "ui/model/qt_text.h"
#include "ui/views/fragment_view.h"

namespace warpdial::ui {
namespace {

constexpr unsigned kWarpsOfProduct = 4;
constexpr int kRowsOfWarp = 16;
constexpr double kOverviewCaption = 19;
constexpr double kOverviewGap = 5;

}  // namespace

/// The chosen warp if it multiplies, and else the first that does.
void FragmentView::chooseWarp() {
  warp_ = scene().focus().warp;
  if (!scene().step) warp_ = std::min(scene().selection.warp.value_or(0), scene().launch().warpsPerBlock() - 1);
  const PipelineLog* log = scene().result->trace.pipeline.get();
  if (log == nullptr || instruction_->opcode != "wgmma") return;
  std::set<unsigned> warps;
  for (const PipelineEvent& event : log->events) {
    if (event.kind == PipelineEvent::Kind::Product && event.rank == log->shownRank) warps.insert(event.warp);
  }
  if (!warps.empty() && !warps.contains(warp_)) warp_ = *warps.begin();
}

void FragmentView::drawForWarpgroup(const QRectF& room) {
  const FragmentLayout& sums = layouts_.back();
  const FragmentLayout* a = layoutNamed("A");
  QRectF overview = room;
  QRectF detail = room;
  const bool standsBeside = room.width() > 1.15 * room.height();
  if (standsBeside) {
    overview.setWidth((a == nullptr ? 0.48 : 0.36) * room.width());
    detail.setLeft(overview.right() + kOverviewGap);
  } else {
    overview.setHeight(std::min(0.42 * room.height(), 240.0));
    detail.setTop(overview.bottom() + kOverviewGap);
  }

  const int top = static_cast<int>(warp_ % kWarpsOfProduct) * kRowsOfWarp;
  const int columnsOfA = a == nullptr ? 0 : static_cast<int>(a->columns);
  const int fitting = static_cast<int>(detail.width() / 20 - columnsOfA) / 8 * 8;
  const int columns = std::min(std::max(fitting, a == nullptr ? 16 : 8), static_cast<int>(sums.columns));
  const int left = std::min(enlargedColumn_ / columns * columns, static_cast<int>(sums.columns) - columns);
  const QRect enlarged(left, top, columns, kRowsOfWarp);
  std::vector<Panel> panels;
  if (a != nullptr)
    panels.push_back({.layout = a,
                      .part = QRect(0, top, columnsOfA, kRowsOfWarp),
                      .caption = qformat("A of warp {}", warp_),
                      .shortCaption = "A"});
  panels.push_back({.layout = &sums,
                    .part = enlarged,
                    .caption = qformat("D of warp {}, columns {}–{}", warp_, left, enlarged.right()),
                    .shortCaption = qformat("D, {}–{}", left, enlarged.right())});
  drawPanels(panels, panels.size(), detail);

  if (standsBeside) {
    overview.setTop(placed_.back().area.top() - kOverviewCaption);
    overview.setBottom(std::max(placed_.back().area.bottom(), std::min(overview.top() + 130, room.bottom())));
  }
  addNote(
      {.at = overview.topLeft() + QPointF(0, 11),
       .text = qformat("D {}×{}, {}", sums.rows, sums.columns, sums.type) + (overview.width() > 200 ? " += A × B" : ""),
       .colour = theme().ink,
       .style = {.isBold = true}});
  overview.setTop(overview.top() + kOverviewCaption);
  const QPointF corner =
      overview.topLeft() + QPointF(std::max(0.2 * overview.width(), 50.0), std::max(0.22 * overview.height(), 32.0));
  const QRectF ofSums(corner, overview.bottomRight());
  const QRectF ofA(overview.left(), corner.y(), corner.x() - overview.left() - kOverviewGap, ofSums.height());
  drawSharedOperand(false,
                    QRectF(corner.x(), overview.top(), ofSums.width(), corner.y() - overview.top() - kOverviewGap));
  if (a == nullptr) {
    drawSharedOperand(true, ofA);
  } else {
    drawOverview(*a, ofA, panels.front().part);
  }
  drawOverview(sums, ofSums, enlarged);
}

/// A band for each warp, with a dot for each of the lit lane's elements.
void FragmentView::drawOverview(const FragmentLayout& layout, const QRectF& area, const QRect& enlarged) {
  const auto columns = static_cast<int>(layout.columns);
  const Placed& placed = placed_.emplace_back(Placed{.layout = &layout,
                                                     .part = QRect(0, 0, columns, static_cast<int>(layout.rows)),
                                                     .area = area,
                                                     .isOverview = true});
  const QColor hue = hueOf(layout);
  for (unsigned band = 0; band < kWarpsOfProduct; ++band) {
    const QRectF rows = placed.areaOf(QRect(0, static_cast<int>(band) * kRowsOfWarp, columns, kRowsOfWarp));
    const bool isChosen = band == warp_ % kWarpsOfProduct;
    addCell({.area = rows, .fill = theme().faded(hue, isChosen ? 0.26 : 0.13)});
    if (isChosen) continue;
    const unsigned warp = warp_ - warp_ % kWarpsOfProduct + band;
    addNote({.at = rows.center(),
             .text = layout.name == "A" && band == (warp_ + 1) % kWarpsOfProduct ? "A" : qformat("warp {}", warp),
             .alignment = Qt::AlignCenter,
             .style = {.pixels = 10}});
  }
  for (const FragmentCell& cell : layout.cells) {
    if (cell.thread != litThread()) continue;
    QRectF dot = placed.areaOf(QRect(static_cast<int>(cell.column), static_cast<int>(cell.row), 1, 1));
    dot.setHeight(std::max(dot.height(), 2.0));
    addCell({.area = dot, .fill = hue});
  }
  addCell({.area = placed.areaOf(enlarged), .fill = {}, .outline = theme().selected});
}

void FragmentView::drawSharedOperand(bool isA, const QRectF& area) {
  const ProductShape shape = shapeOfMatrices(*instruction_).value_or(ProductShape());
  const QString name = isA ? qformat("A {}×{}", shape.m, shape.k) : qformat("B {}×{}", shape.k, shape.n);
  QString tip = name + " is in no lane's registers: the tensor cores read it from shared memory";
  if (const PipelineLog* log = scene().result->trace.pipeline.get()) {
    const auto origin = isA ? SharedTile::Origin::OperandA : SharedTile::Origin::OperandB;
    const auto tile = std::ranges::find_if(
        log->tiles, [&](const SharedTile& one) { return one.line == instruction_->line && one.origin == origin; });
    if (tile != log->tiles.end() && tile->swizzle != TileSwizzle::None)
      tip += qformat(", under a {}-byte swizzle", static_cast<unsigned>(tile->swizzle));
  }
  sharedOperands_.emplace_back(area, tip + ".");
  addCell({.area = area, .fill = theme().empty});
  QStringList lines{name, "in shared memory"};
  if (isA) lines = QStringList{name, "in shared", "memory"};
  for (int line = 0; line < lines.size(); ++line) {
    addNote({.at = area.center() + QPointF(0, 12 * line - 6.0 * static_cast<double>(lines.size() - 1)),
             .text = lines[line],
             .colour = line == 0 ? theme().ink : theme().muted,
             .alignment = Qt::AlignCenter,
             .style = {.pixels = area.width() < 60 ? 9 : 10, .isBold = line == 0}});
  }
}

}  // namespace warpdial::ui
