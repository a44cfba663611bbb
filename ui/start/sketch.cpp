#include "ui/start/sketch.h"

#include "ui/shell/fonts.h"

namespace warpdial::ui {
namespace {

constexpr double kSketchCorner = 1.5;
constexpr double kBetweenSquares = 1.5;
constexpr int kSketchTextPixels = 9;

}  // namespace

QRectF Sketch::Row::square(int index) const {
  return {left + index * pitch + kBetweenSquares / 2, top + kBetweenSquares / 2, pitch - kBetweenSquares,
          pitch - kBetweenSquares};
}

Sketch::Sketch(QPainter& painter, const QRectF& area, const Theme& theme) : painter_(&painter), theme_(&theme) {
  const double scale = std::min(area.width() / kWidth, area.height() / kHeight);
  painter.save();
  painter.setRenderHint(QPainter::Antialiasing);
  painter.translate(area.center());
  painter.scale(scale, scale);
  painter.translate(-kWidth / 2, -kHeight / 2);
  QFont font = textFont(kSketchTextPixels);
  font.setHintingPreference(QFont::PreferNoHinting);
  painter.setFont(font);
}

QColor Sketch::colourOf(Ink ink) const {
  switch (ink) {
    case Ink::Idle: return theme_->faded(theme_->rule, 0.75);
    case Ink::Soft: return theme_->faded(theme_->accent, 0.42);
    case Ink::Accent: break;
    case Ink::SoftBad: return theme_->faded(theme_->bad, 0.35);
    case Ink::Bad: return theme_->bad;
    case Ink::Second: return theme_->faded(theme_->purple, 0.7);
  }
  return theme_->accent;
}

void Sketch::box(const QRectF& area, Ink ink) {
  painter_->setPen(Qt::NoPen);
  painter_->setBrush(colourOf(ink));
  painter_->drawRoundedRect(area, kSketchCorner, kSketchCorner);
}

void Sketch::frame(const QRectF& area, Ink ink) {
  painter_->setPen(QPen(colourOf(ink), 1));
  painter_->setBrush(Qt::NoBrush);
  painter_->drawRoundedRect(area, 2 * kSketchCorner, 2 * kSketchCorner);
}

void Sketch::dot(QPointF centre, Ink ink) {
  painter_->setPen(Qt::NoPen);
  painter_->setBrush(colourOf(ink));
  painter_->drawEllipse(centre, 3.2, 3.2);
}

void Sketch::line(QPointF from, QPointF to, Ink ink, double width) {
  painter_->setPen(QPen(colourOf(ink), width, Qt::SolidLine, Qt::RoundCap));
  painter_->drawLine(from, to);
}

void Sketch::arrow(QPointF from, QPointF to) {
  painter_->setPen(QPen(theme_->muted, 1.2, Qt::SolidLine, Qt::RoundCap));
  painter_->drawLine(from, to);
  for (const double degrees : {-35.0, 35.0}) {
    QLineF barb(to, from);
    barb.setLength(4.5);
    barb.setAngle(barb.angle() + degrees);
    painter_->drawLine(barb);
  }
}

void Sketch::row(const Row& squares, Ink ink) {
  for (int index = 0; index < squares.count; ++index) box(squares.square(index), ink);
}

void Sketch::row(const Row& squares, const std::function<Ink(int)>& inkOf) {
  for (int index = 0; index < squares.count; ++index) box(squares.square(index), inkOf(index));
}

void Sketch::grid(const Row& first, int rows, const std::function<Ink(int, int)>& inkOf) {
  for (int y = 0; y < rows; ++y) row(first.lower(y), [&](int x) { return inkOf(y, x); });
}

void Sketch::text(QPointF at, const QString& words, Qt::Alignment side) {
  painter_->setPen(theme_->muted);
  painter_->drawText(QRectF(at, QSizeF()), static_cast<int>(side | Qt::AlignVCenter) | Qt::TextDontClip, words);
}

void Sketch::turn(QPointF centre, double degrees) {
  painter_->translate(centre);
  painter_->rotate(degrees);
  painter_->translate(-centre);
}

}  // namespace warpdial::ui
