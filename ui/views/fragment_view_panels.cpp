// The fragment view's matrices, element by element.
#include <numeric>

#include "ui/model/qt_text.h"
#include "ui/views/fragment_view.h"

namespace warpdial::ui {
namespace {

// In pixels.
constexpr QSizeF kAroundPanel(16, 19);  ///< To the left of a panel, and above it.
constexpr double kLargestElement = 34;
constexpr double kRoomForTwoDigits = 14;
constexpr double kMostElementAspect = 1.7;
constexpr int kTileSide = 8;

/// A register of B runs down a column, so its number needs a wider one.
constexpr double kStretchOfB = 1.6;

/// The widest panel of each column and the tallest of each row, in elements.
template <typename Panels>
std::pair<std::vector<double>, std::vector<double>> extentsOfPanels(const Panels& panels, size_t across) {
  std::vector<double> widths(across);
  std::vector<double> heights(divideUp(panels.size(), across));
  for (size_t i = 0; i < panels.size(); ++i) {
    const double stretch = panels[i].layout != nullptr && panels[i].layout->name == "B" ? kStretchOfB : 1;
    widths[i % across] = std::max(widths[i % across], stretch * panels[i].part.width());
    heights[i / across] = std::max<double>(heights[i / across], panels[i].part.height());
  }
  return {widths, heights};
}

double sumOfFirst(const std::vector<double>& values, size_t count) {
  return std::accumulate(values.begin(), values.begin() + static_cast<ptrdiff_t>(count), 0.0);
}

}  // namespace

QRectF FragmentView::Placed::areaOf(const QRect& elements) const {
  const QSizeF size(area.width() / part.width(), area.height() / part.height());
  return {area.left() + (elements.x() - part.x()) * size.width(),
          area.top() + (elements.y() - part.y()) * size.height(), elements.width() * size.width(),
          elements.height() * size.height()};
}

void FragmentView::drawForWarp(const QRectF& room) {
  std::vector<Panel> panels;
  for (const FragmentLayout& layout : layouts_) {
    const QRect whole(0, 0, static_cast<int>(layout.columns), static_cast<int>(layout.rows));
    if (layout.name != "tiles") {
      const QString brief = qformat("{} {}×{}", layout.name, layout.rows, layout.columns);
      panels.push_back(
          {.layout = &layout, .part = whole, .caption = brief + ", " + qs(layout.type), .shortCaption = brief});
      continue;
    }
    for (int top = 0; top < whole.height(); top += kTileSide) {
      panels.push_back({.layout = &layout,
                        .part = QRect(0, top, whole.width(), kTileSide),
                        .caption = qformat("Tile {}: rows from lanes {}–{}", top / kTileSide, top, top + kTileSide - 1),
                        .shortCaption = qformat("Tile {}", top / kTileSide)});
    }
  }
  // As in a textbook, B can stand above D, and A beside it.
  std::vector<Panel> square = panels;
  if (panels.size() == 3) square = {Panel(), panels[1], panels[0], panels[2]};
  const auto areaOf = [](QSizeF size) { return size.width() * size.height(); };
  if (square.size() == 4 &&
      areaOf(elementSize(square, 2, room.size())) > areaOf(elementSize(panels, panels.size(), room.size()))) {
    drawPanels(square, 2, room);
  } else {
    drawPanels(panels, panels.size(), room);
  }
}

QSizeF FragmentView::elementSize(const std::vector<Panel>& panels, size_t across, QSizeF room) {
  const auto [widths, heights] = extentsOfPanels(panels, across);
  const auto fit = [](double pixels, double margin, const std::vector<double>& extents) {
    const double free = pixels - margin * static_cast<double>(extents.size());
    return std::clamp(free / sumOfFirst(extents, extents.size()), 0.1, kLargestElement);
  };
  const QSizeF size(fit(room.width(), kAroundPanel.width(), widths),
                    fit(room.height(), kAroundPanel.height(), heights));
  return size.boundedTo(size.transposed() * kMostElementAspect);
}

void FragmentView::drawPanels(const std::vector<Panel>& panels, size_t across, const QRectF& room) {
  const QSizeF size = elementSize(panels, across, room.size());
  const auto extents = extentsOfPanels(panels, across);
  const auto offsetOf = [&](size_t column, size_t row) {
    return QPointF(
        sumOfFirst(extents.first, column) * size.width() + static_cast<double>(column) * kAroundPanel.width(),
        sumOfFirst(extents.second, row) * size.height() + static_cast<double>(row) * kAroundPanel.height());
  };
  const QPointF corner = room.center() - offsetOf(across, extents.second.size()) / 2 +
                         QPointF(kAroundPanel.width(), kAroundPanel.height());
  const TextStyle style{.isBold = true};
  const QFontMetricsF metrics(plotFont(style.pixels, true));
  for (size_t i = 0; i < panels.size(); ++i) {
    const Panel& panel = panels[i];
    const QPointF start = corner + offsetOf(i % across, i / across);
    if (panel.layout == nullptr) {
      addNote({.at = (start + corner + offsetOf(1, 1)) / 2 - QPointF(8, 8),
               .text = "D = A × B + C",
               .alignment = Qt::AlignCenter,
               .style = {.pixels = 13}});
      continue;
    }
    const QRectF area(start, QSizeF(extents.first[i % across] * size.width(), panel.part.height() * size.height()));
    const bool fits = metrics.horizontalAdvance(panel.caption) < area.width() + 8;
    addNote({.at = start - QPointF(0, 8),
             .text = fits ? panel.caption : panel.shortCaption,
             .colour = theme().ink,
             .style = style});
    placed_.push_back({.layout = panel.layout, .part = panel.part, .area = area});
    drawElements(placed_.back());
    numberEdges(placed_.back());
  }
}

/// The elements of one register make one box. So do a lane's two sums, where one alone has no room for a number.
void FragmentView::drawElements(const Placed& placed) {
  const FragmentLayout& layout = *placed.layout;
  const QRectF element = placed.areaOf(QRect(0, 0, 1, 1));
  const bool pairs = layout.elementsPerRegister == 1 && element.width() < kRoomForTwoDigits;
  std::map<std::pair<int, int>, const FragmentCell*> cells;
  for (const FragmentCell& cell : layout.cells) {
    const QPoint at(static_cast<int>(cell.column), static_cast<int>(cell.row));
    if (placed.part.contains(at)) cells.try_emplace({at.y(), at.x()}, &cell);
  }
  const QColor hue = hueOf(layout);
  while (!cells.empty()) {
    const FragmentCell& first = *cells.begin()->second;
    QRect run(cells.begin()->first.second, cells.begin()->first.first, 1, 1);
    cells.erase(cells.begin());
    const auto take = [&](int row, int column) {
      const auto next = cells.find({row, column});
      if (next == cells.end() || next->second->thread != first.thread) return false;
      if (next->second->index != first.index && (!pairs || next->second->index != (first.index ^ 1))) return false;
      cells.erase(next);
      return true;
    };
    while (take(run.y(), run.right() + 1)) run.setWidth(run.width() + 1);
    while (run.width() == 1 && take(run.bottom() + 1, run.x())) run.setHeight(run.height() + 1);

    const unsigned shade = (layout.elementsPerRegister == 1 ? first.index / 2 : first.index) % 4;
    Cell cell{.area = placed.areaOf(run),
              .fill = theme().faded(hue, (theme().isDark ? 0.15 : 0.1) + 0.08 * shade),
              .text = QString::number(first.thread % kWarpSize),
              .ink = theme().faded(theme().ink, 0.85)};
    const QString name = qs(registerName(layout, first.index));
    if (cell.area.width() > 4 * kRoomForTwoDigits) cell.text += " · " + name;
    if (first.thread == litThread()) cell = {.area = cell.area, .fill = hue, .text = name, .ink = theme().paper};
    addCell(std::move(cell));
  }
}

void FragmentView::numberEdges(const Placed& placed) {
  if (placed.areaOf(QRect(0, 0, 1, 1)).height() < kRoomForTwoDigits / 2) return;
  const int period = placed.layout->name == "tiles" ? kTileSide : placed.part.bottom() + 1;
  for (int row = placed.part.top(); row <= placed.part.bottom(); row += kTileSide / 2) {
    addNote({.at = {placed.area.left() - 1, placed.areaOf(QRect(0, row, 1, 1)).center().y()},
             .text = QString::number(row % period),
             .alignment = Qt::AlignRight | Qt::AlignVCenter,
             .style = {.pixels = 8}});
  }
}

}  // namespace warpdial::ui
