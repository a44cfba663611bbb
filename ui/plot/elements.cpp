// Paragraphs, notes and the legend. Cells are in cells.cpp.
#include "ui/plot/elements.h"

namespace warpdial::ui {
namespace {

constexpr int kSpaceAboveLegend = 5;
constexpr int kSpaceBetweenEntries = 12;
constexpr int kLineIconWidth = 16;
constexpr int kMarkerIconWidth = 12;

}  // namespace

void Paragraph::setText(const QString& text, const Format& format) {
  if (text == text_ && format == format_) return;
  text_ = text;
  format_ = format;
  lines_ = lettering_.wrap(text, format.style, format.width, format.mostLines);
}

bool Paragraph::fitsOneLine(const QString& text, const Format& format) {
  return lettering_.width(text, format.style) <= format.width;
}

bool Paragraph::isCut() const { return lines_.join(QString()).remove(' ') != text_.simplified().remove(' '); }

int Paragraph::height() const {
  if (lines_.isEmpty()) return 0;
  return format_.spaceAbove + static_cast<int>(lines_.size()) * format_.style.lineHeight() + format_.spaceBelow;
}

void Paragraph::draw(QCPPainter* painter) {
  QPointF left = rect().topLeft() + QPointF(0, format_.spaceAbove + format_.style.lineHeight() / 2.0);
  for (const QString& line : std::as_const(lines_)) {
    lettering_.draw(*painter, left, line, format_.style, format_.colour);
    left.ry() += format_.style.lineHeight();
  }
}

Notes::Notes(QCPAxisRect* mainAxes, const Theme& theme)
    : QCPLayerable(mainAxes->parentPlot(), "legend", mainAxes), axes_(mainAxes), theme_(&theme) {}

QRectF Notes::boxOf(const Note& note) {
  const QCPAxisRect* axes = note.axes != nullptr ? note.axes : axes_;
  QRectF box(axes->axis(QCPAxis::atBottom)->coordToPixel(note.at.x()) + note.offset.x(),
             axes->axis(QCPAxis::atLeft)->coordToPixel(note.at.y()) + note.offset.y(),
             lettering_.width(note.text, note.style), note.style.lineHeight());
  if (note.alignment.testFlag(Qt::AlignRight)) box.translate(-box.width(), 0);
  if (note.alignment.testFlag(Qt::AlignHCenter)) box.translate(-box.width() / 2, 0);
  if (note.alignment.testFlag(Qt::AlignBottom)) box.translate(0, -box.height());
  if (note.alignment.testFlag(Qt::AlignVCenter)) box.translate(0, -box.height() / 2);
  box.moveLeft(std::max(2.0, std::min(box.left(), parentPlot()->viewport().width() - 2 - box.width())));
  return box;
}

size_t Notes::fingerprint() const {
  size_t hash = 0;
  for (const Note& note : notes) {
    hash = qHashMulti(hash, note.at.x(), note.at.y(), note.text, note.colour.rgb(), note.alignment.toInt(), note.offset,
                      note.style.pixels, note.style.isBold, note.style.isCode);
  }
  return hash;
}

void Notes::draw(QCPPainter* painter) {
  for (const Note& note : notes) {
    const QRectF box = boxOf(note);
    const QColor colour = note.colour.isValid() ? note.colour : theme_->muted;
    lettering_.draw(*painter, {box.left(), box.center().y()}, note.text, note.style, colour);
  }
}

int Legend::swatchWidth(const Cell& swatch) {
  if (!swatch.fill.isValid() && !swatch.outline.isValid()) return 0;
  if (swatch.text.isEmpty()) return style_.pixels;
  return std::max(style_.lineHeight(), qCeil(lettering_.width(swatch.text, {.pixels = style_.pixels - 2})) + 5);
}

void Legend::setEntries(std::vector<LegendEntry> entries, TextStyle style, int width) {
  entries_ = std::move(entries);
  style_ = style;
  places_.clear();
  places_.reserve(entries_.size());
  height_ = 0;
  const int row = style.lineHeight() + 1;
  QPoint next(0, kSpaceAboveLegend);
  for (const LegendEntry& entry : entries_) {
    int icon = 0;
    if (!entry.marker.isNone()) icon = kMarkerIconWidth;
    if (entry.line.style() != Qt::NoPen) icon = kLineIconWidth;
    for (const Cell& swatch : entry.swatches) icon += swatchWidth(swatch);
    const int indent = icon > 0 ? icon + 5 : 0;
    const int needed = indent + qCeil(lettering_.width(entry.label, style));
    if (next.x() > 0 && next.x() + needed > width) next = QPoint(0, height_);
    places_.push_back(
        {.start = next, .iconWidth = icon, .lines = lettering_.wrap(entry.label, style, width - indent, 3)});
    height_ = next.y() + row * std::max(1, static_cast<int>(places_.back().lines.size()));
    next.rx() += needed + kSpaceBetweenEntries;
  }
}

size_t Legend::fingerprint() const {
  size_t hash = 0;
  for (const LegendEntry& entry : entries_) {
    hash = qHash(entry.label, hash);
    for (const Cell& swatch : entry.swatches) hash = swatch.fingerprint(hash);
  }
  return hash;
}

void Legend::draw(QCPPainter* painter) {
  const int row = style_.lineHeight() + 1;
  const TextStyle small{.pixels = style_.pixels - 2};
  for (size_t i = 0; i < entries_.size(); ++i) {
    const LegendEntry& entry = entries_[i];
    const Place& place = places_[i];
    const QPoint middle = rect().topLeft() + place.start + QPoint(0, row / 2);
    int left = middle.x();
    for (const Cell& swatch : entry.swatches) {
      const int side = swatch.text.isEmpty() ? style_.pixels : style_.pixels + 2;
      const QRectF box(QRect(left, middle.y() - side / 2, swatchWidth(swatch), side));
      if (box.isEmpty()) continue;
      paintCellShape(*painter, swatch, box, entry.swatches.size() == 1 ? 2 : 0, *theme_);
      lettering_.draw(*painter, box.center() - QPointF(lettering_.width(swatch.text, small) / 2, 0), swatch.text, small,
                      inkOf(swatch, *theme_));
      left += swatchWidth(swatch);
    }
    painter->setAntialiasing(true);
    if (entry.line.style() != Qt::NoPen) {
      painter->setPen(entry.line);
      painter->drawLine(middle, middle + QPoint(kLineIconWidth - 1, 0));
    }
    if (!entry.marker.isNone()) {
      entry.marker.applyTo(painter, entry.line);
      entry.marker.drawShape(painter, middle + QPoint(place.iconWidth / 2, 0));
    }
    painter->setAntialiasing(false);
    QPointF start = middle + QPointF(place.iconWidth > 0 ? place.iconWidth + 5 : 0, 0.25);
    for (const QString& line : place.lines) {
      lettering_.draw(*painter, start, line, style_, theme_->muted);
      start.ry() += row;
    }
  }
}

}  // namespace warpdial::ui
