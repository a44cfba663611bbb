#include "ui/plot/elements.h"
#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

constexpr int kTextFlags = Qt::AlignLeft | Qt::AlignTop | int{Qt::TextWordWrap} | int{Qt::TextDontClip};
constexpr int kLegendRow = 19;
constexpr int kLegendText = 11;
constexpr int kSwatchHeight = 14;

int usableWidth(const QCustomPlot& plot) {
  const QMargins margins = plot.plotLayout()->margins();
  return plot.viewport().width() - margins.left() - margins.right();
}

/// Text too large for its cell is left out; the tooltip has it.
void paintCell(QCPPainter& painter, const Cell& cell, const QRect& box, const QFontMetrics& metrics,
               const Theme& theme) {
  if (cell.fill.isValid()) painter.fillRect(box, cell.fill);
  if (cell.mark != Cell::Mark::None) {
    painter.setPen(QPen(theme.muted, 1));
    painter.drawLine(box.bottomLeft(), box.topRight());
    if (cell.mark == Cell::Mark::Cross) painter.drawLine(box.topLeft(), box.bottomRight());
  }
  if (!cell.text.isEmpty() && metrics.capHeight() + 3 <= box.height() &&
      metrics.horizontalAdvance(cell.text) <= box.width()) {
    QColor ink = theme.muted;
    if (cell.fill.isValid()) ink = textOn(cell.fill);
    painter.setPen(ink);
    const int left = box.left() + (box.width() - metrics.horizontalAdvance(cell.text) + 1) / 2;
    painter.drawText(left, box.top() + (box.height() + metrics.capHeight()) / 2, cell.text);
  }
  if (cell.outline.isValid()) {
    painter.setPen(QPen(cell.outline, 2, Qt::SolidLine, Qt::SquareCap, Qt::MiterJoin));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(box);
  }
}

int swatchWidth(const Cell& swatch) {
  if (!swatch.fill.isValid() && !swatch.outline.isValid()) return 0;
  if (swatch.text.isEmpty()) return kSwatchHeight;
  return std::max(18, 8 * static_cast<int>(swatch.text.size()));
}

int iconWidth(const LegendEntry& entry) {
  int width = 0;
  if (entry.swatches.empty()) width = 22;  // Room for a line or a marker.
  for (const Cell& swatch : entry.swatches) width += swatchWidth(swatch);
  return width + 5;
}

/// A label that is too long for a row of its own goes on in further rows.
QStringList labelRows(const LegendEntry& entry, const QCustomPlot& plot) {
  const QFontMetrics metrics(plotFont(kLegendText));
  const int room = usableWidth(plot) - iconWidth(entry);
  if (metrics.horizontalAdvance(entry.label) <= room) return {entry.label};
  QStringList rows;
  for (const QString& word : entry.label.split(' ')) {
    if (!rows.isEmpty() && metrics.horizontalAdvance(rows.back() + ' ' + word) <= room) {
      rows.back() += ' ' + word;
    } else {
      rows << word;
    }
  }
  return rows;
}

int furtherRows(const QStringList& rows) { return kLegendRow * static_cast<int>(rows.size() - 1); }

}  // namespace

QFont plotFont(int pixels, bool bold) {
  QFont font = textFont(pixels, bold ? QFont::DemiBold : QFont::Normal);
  font.setStyleStrategy(QFont::NoSubpixelAntialias);
  return font;
}

Paragraph::Paragraph(QCustomPlot* plot, const QFont& font, QColor colour, int leastLines)
    : QCPLayoutElement(plot), font_(font), colour_(colour), leastLines_(leastLines) {}

QSize Paragraph::minimumOuterSizeHint() const {
  const QFontMetrics metrics(font_);
  const QRect room(0, 0, usableWidth(*parentPlot()) - margins().right(), 0);
  int height = 0;
  if (!text_.isEmpty()) height = metrics.boundingRect(room, kTextFlags, text_).height();
  return {0, std::max(height, leastLines_ * metrics.lineSpacing())};
}

QSize Paragraph::maximumOuterSizeHint() const { return {QWIDGETSIZE_MAX, minimumOuterSizeHint().height()}; }

void Paragraph::draw(QCPPainter* painter) {
  painter->setFont(font_);
  painter->setPen(colour_);
  painter->drawText(rect(), kTextFlags, text_);
}

Cells::Cells(QCPAxisRect* axes, const Theme& theme)
    : QCPLayerable(axes->parentPlot(), QString(), axes), axes_(axes), theme_(&theme) {}

void Cells::draw(QCPPainter* painter) {
  const QCPAxis* x = axes_->axis(QCPAxis::atBottom);
  const QCPAxis* y = axes_->axis(QCPAxis::atLeft);
  // Whole pixels keep the edges sharp; the pixel left between cells is their border.
  const auto span = [](double from, double to) {
    const int start = qRound(std::min(from, to));
    int length = qRound(std::max(from, to)) - start;
    if (length > 3) --length;
    return std::pair(start + 1, std::max(length, 1));
  };
  const bool hasRoom = axes_->width() > 560 || (cells.size() < 20 && axes_->width() > 380);
  const QFont font = plotFont(hasRoom ? 11 : 9);
  const QFontMetrics metrics(font);
  painter->setFont(font);
  for (const Cell& cell : cells) {
    const auto [left, width] = span(x->coordToPixel(cell.area.left()), x->coordToPixel(cell.area.right()));
    const auto [top, height] = span(y->coordToPixel(cell.area.top()), y->coordToPixel(cell.area.bottom()));
    paintCell(*painter, cell, QRect(left, top, width, height), metrics, *theme_);
  }
}

std::vector<QPoint> Legend::arrange() const {
  const QFontMetrics metrics(plotFont(kLegendText));
  std::vector<QPoint> places;
  QPoint next;
  for (const LegendEntry& entry : entries) {
    const int width = iconWidth(entry) + metrics.horizontalAdvance(entry.label);
    if (next.x() > 0 && next.x() + width > usableWidth(*parentPlot())) next = QPoint(0, next.y() + kLegendRow);
    places.push_back(next);
    const QStringList rows = labelRows(entry, *parentPlot());
    next += QPoint(iconWidth(entry) + metrics.horizontalAdvance(rows.back()) + 12, furtherRows(rows));
  }
  return places;
}

QSize Legend::minimumOuterSizeHint() const {
  if (entries.empty()) return {0, 0};
  return {0, arrange().back().y() + kLegendRow + furtherRows(labelRows(entries.back(), *parentPlot()))};
}
QSize Legend::maximumOuterSizeHint() const { return {QWIDGETSIZE_MAX, minimumOuterSizeHint().height()}; }

void Legend::draw(QCPPainter* painter) {
  const QFont font = plotFont(kLegendText);
  const QFontMetrics metrics(font);
  painter->setFont(font);
  const auto places = arrange();
  for (size_t i = 0; i < entries.size(); ++i) {
    const LegendEntry& entry = entries[i];
    const QPoint middle = rect().topLeft() + places[i] + QPoint(0, kLegendRow / 2);
    painter->setAntialiasing(false);
    int left = middle.x();
    for (const Cell& swatch : entry.swatches) {
      paintCell(*painter, swatch, QRect(left, middle.y() - kSwatchHeight / 2, swatchWidth(swatch), kSwatchHeight),
                metrics, *theme_);
      left += swatchWidth(swatch);
    }
    painter->setAntialiasing(true);
    if (entry.line.style() != Qt::NoPen) {
      painter->setPen(entry.line);
      painter->drawLine(middle, middle + QPoint(21, 0));
    }
    if (!entry.marker.isNone()) {
      entry.marker.applyTo(painter, entry.line);
      entry.marker.drawShape(painter, middle + QPoint(11, 0));
    }
    painter->setPen(theme_->ink);
    QPoint start = middle + QPoint(iconWidth(entry), metrics.capHeight() / 2);
    for (const QString& row : labelRows(entry, *parentPlot())) {
      painter->drawText(start, row);
      start.ry() += kLegendRow;
    }
  }
}

}  // namespace warpdial::ui
