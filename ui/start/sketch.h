// A few strokes for the diagrams on the course's cards, on a sheet of fixed size that is scaled to fit.
#pragma once

#include <QPainter>
#include <functional>

#include "ui/shell/theme.h"

namespace warpdial::ui {

class Sketch {
 public:
  static constexpr double kWidth = 200;
  static constexpr double kHeight = 72;

  enum class Ink : uint8_t { Idle, Soft, Accent, SoftBad, Bad, Second };

  /// Equal squares, side by side.
  struct Row {
    double left = 0;
    double top = 0;
    int count = 0;
    double pitch = 8;

    QRectF square(int index) const;
    QPointF above(int index) const { return {square(index).center().x(), square(index).top()}; }
    QPointF below(int index) const { return {square(index).center().x(), square(index).bottom()}; }
    Row lower(int rows) const { return {.left = left, .top = top + rows * pitch, .count = count, .pitch = pitch}; }
  };

  /// The sheet is centred in `area`. The painter's state comes back with the sketch's end.
  Sketch(QPainter& painter, const QRectF& area, const Theme& theme);
  Sketch(const Sketch&) = delete;
  Sketch& operator=(const Sketch&) = delete;
  ~Sketch() { painter_->restore(); }

  void box(const QRectF& area, Ink ink);
  void frame(const QRectF& area, Ink ink);
  void dot(QPointF centre, Ink ink);
  void line(QPointF from, QPointF to, Ink ink, double width = 1);
  void arrow(QPointF from, QPointF to);
  void row(const Row& squares, Ink ink);
  void row(const Row& squares, const std::function<Ink(int index)>& inkOf);
  /// `first` and the rows under it.
  void grid(const Row& first, int rows, const std::function<Ink(int row, int column)>& inkOf);
  /// `at` is halfway up the text, at its start, middle or end.
  void text(QPointF at, const QString& words, Qt::Alignment side = Qt::AlignHCenter);
  /// All that follows is turned clockwise about that point.
  void turn(QPointF centre, double degrees);

 private:
  QColor colourOf(Ink ink) const;

  QPainter* painter_;
  const Theme* theme_;
};

}  // namespace warpdial::ui
