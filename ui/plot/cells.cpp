// Draws cells, of which a figure may have thousands at each move of a slider.
#include "ui/plot/elements.h"

namespace warpdial::ui {
namespace {

constexpr int kSmallestCellText = 7;
/// A round corner costs about thirty times as much to paint as a square one.
constexpr size_t kMostRoundCells = 300;
constexpr double kSmallestRoundCell = 14;

/// How many times as large a text could be and still fit. Its side bearings may reach into the gap.
double roomForText(const QRectF& box, double width, TextStyle style) {
  return std::min((box.width() + 1) / width, (box.height() - 1.5) / style.capHeight());
}

}  // namespace

size_t Cell::fingerprint(size_t seed) const {
  const auto code = [](const QColor& colour) { return colour.isValid() ? static_cast<double>(colour.rgba()) : -1; };
  const std::array numbers{area.x(),   area.y(),      area.width(), area.height(),
                           code(fill), code(outline), code(ink),    static_cast<double>(mark)};
  seed = qHashBits(numbers.data(), sizeof(numbers), seed);
  return text.isEmpty() ? seed : qHash(text, seed);
}

QColor inkOf(const Cell& cell, const Theme& theme) {
  if (cell.ink.isValid()) return cell.ink;
  return cell.fill.isValid() ? textOn(cell.fill) : theme.muted;
}

void paintCellShape(QCPPainter& painter, const Cell& cell, const QRectF& box, double radius, const Theme& theme) {
  // QCPPainter's own switch also shifts by half a pixel, which suits lines and blurs areas.
  const auto smoothly = [&](const QPen& pen, const QBrush& brush) {
    painter.setRenderHint(QPainter::Antialiasing, true);
    painter.setPen(pen);
    painter.setBrush(brush);
    painter.drawRoundedRect(box, radius, radius);
    painter.setRenderHint(QPainter::Antialiasing, false);
  };
  if (cell.fill.isValid() && radius > 0) {
    smoothly(Qt::NoPen, cell.fill);
  } else if (cell.fill.isValid()) {
    painter.fillRect(box, cell.fill);
  }
  if (cell.mark != Cell::Mark::None) {
    const double reach = std::min(box.width(), box.height()) * 0.3;
    const QPointF centre = box.center() - QPointF(0.5, 0.5);
    painter.setPen(cell.ink.isValid() ? cell.ink : theme.faded(theme.muted, 0.7));
    painter.drawLine(centre + QPointF(-reach, reach), centre + QPointF(reach, -reach));
    if (cell.mark == Cell::Mark::Cross)
      painter.drawLine(centre - QPointF(reach, reach), centre + QPointF(reach, reach));
  }
  if (!cell.outline.isValid()) return;
  if (radius > 0) {
    smoothly(QPen(cell.outline, 1.5), Qt::NoBrush);
    return;
  }
  const QRectF outer = box.adjusted(-1, -1, 1, 1);
  const double thickness = std::min(box.width(), box.height()) < 9 ? 1 : 2;
  painter.fillRect(QRectF(outer.left(), outer.top(), outer.width(), thickness), cell.outline);
  painter.fillRect(QRectF(outer.left(), outer.bottom() - thickness, outer.width(), thickness), cell.outline);
  painter.fillRect(QRectF(outer.left(), outer.top(), thickness, outer.height()), cell.outline);
  painter.fillRect(QRectF(outer.right() - thickness, outer.top(), thickness, outer.height()), cell.outline);
}

Cells::Cells(QCPAxisRect* axes, const Theme& theme)
    : QCPLayerable(axes->parentPlot(), QString(), axes), axes_(axes), theme_(&theme) {}

size_t Cells::fingerprint() const {
  size_t hash = qHashMulti(0, realVisibility(), textStyle.pixels, gap.width(), gap.height(), radius);
  for (const Cell& cell : cells) hash = cell.fingerprint(hash);
  return hash;
}

/// Edges lie on the device's pixels, which keeps them sharp at any zoom.
std::vector<QRectF> Cells::boxesOf(const QCPPainter& painter) const {
  const QCPAxis* x = axes_->axis(QCPAxis::atBottom);
  const QCPAxis* y = axes_->axis(QCPAxis::atLeft);
  double density = std::max(painter.deviceTransform().m11(), 0.01);
  if (painter.modes().testFlag(QCPPainter::pmVectorized)) density = 8;
  const auto span = [&](double from, double to, double wantedGap) {
    const double exact = std::abs(to - from);
    const double start = std::round(std::min(from, to) * density);
    double length = std::round(std::max(from, to) * density) - start;
    // The gap follows the exact length, so that cells of one size all have it or all lack it.
    if (exact >= 3 && wantedGap > 0) length -= std::max(1.0, std::floor(std::min(wantedGap, exact / 5) * density));
    return std::pair(start / density + 1, std::max(length, 1.0) / density);
  };
  std::vector<QRectF> boxes;
  boxes.reserve(cells.size());
  for (const Cell& cell : cells) {
    const auto [left, width] = span(x->coordToPixel(cell.area.left()), x->coordToPixel(cell.area.right()), gap.width());
    const auto [top, height] =
        span(y->coordToPixel(cell.area.top()), y->coordToPixel(cell.area.bottom()), gap.height());
    boxes.emplace_back(left, top, width, height);
  }
  return boxes;
}

TextStyle Cells::styleThatFits(const std::vector<QRectF>& boxes) {
  TextStyle style = textStyle;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].text.isEmpty()) continue;
    const double room = roomForText(boxes[i], lettering_.width(cells[i].text, textStyle) + 4, textStyle);
    const int pixels = static_cast<int>(std::min(room, 1.0) * textStyle.pixels);
    if (pixels >= kSmallestCellText - 2) style.pixels = std::min(style.pixels, std::max(pixels, kSmallestCellText));
  }
  return style;
}

void Cells::draw(QCPPainter* painter) {
  const std::vector<QRectF> boxes = boxesOf(*painter);
  // Texts are fitted to the exact sizes, so that cells of one size all have theirs or all lack it.
  const QCPAxis* x = axes_->axis(QCPAxis::atBottom);
  const QCPAxis* y = axes_->axis(QCPAxis::atLeft);
  std::vector<QRectF> rooms(cells.size());
  for (size_t i = 0; i < cells.size(); ++i) {
    if (cells[i].text.isEmpty()) continue;
    const QRectF& area = cells[i].area;
    rooms[i].setWidth(std::abs(x->coordToPixel(area.right()) - x->coordToPixel(area.left())) - 1);
    rooms[i].setHeight(std::abs(y->coordToPixel(area.bottom()) - y->coordToPixel(area.top())) - 1);
  }
  const TextStyle style = styleThatFits(rooms);
  const bool mayBeRound = cells.size() <= kMostRoundCells;
  for (size_t i = 0; i < cells.size(); ++i) {
    const Cell& cell = cells[i];
    const QRectF& box = boxes[i];
    const bool isRound = mayBeRound && std::min(box.width(), box.height()) >= kSmallestRoundCell;
    paintCellShape(*painter, cell, box, isRound ? radius : 0, *theme_);
    if (cell.text.isEmpty()) continue;
    const double width = lettering_.width(cell.text, style);
    if (roomForText(rooms[i], width, style) >= 1)
      lettering_.draw(*painter, box.center() - QPointF(width / 2, 0), cell.text, style, inkOf(cell, *theme_));
  }
}

}  // namespace warpdial::ui
