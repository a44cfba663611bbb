// Finds a place beside a point of a graph where its label covers no line and no other label.
#pragma once

#include "ui/plot/elements.h"

namespace warpdial::ui {

class LabelPlacer {
 public:
  /// `size` is about how many pixels the ranges take.
  LabelPlacer(QCPRange x, QCPRange y, QSize size) : x_(x), y_(y), size_(size) {}

  void avoid(const QCPGraph& graph);
  /// Keeps later labels off the note, whose text has that size.
  void avoid(const Note& note, QSizeF text);
  /// Whether the note covers no line and no other label.
  bool isClear(const Note& note, QSizeF text) const;
  /// Sets the note's alignment and offset, and keeps later labels off it.
  void place(Note& note, QSizeF text);

 private:
  QPointF pixelOf(QPointF at) const;
  QRectF boxOf(const Note& note, QSizeF text) const;
  double costOf(const QRectF& box) const;

  QCPRange x_;
  QCPRange y_;
  QSize size_;
  std::vector<QPointF> dots_;  ///< Along the lines, a few pixels apart.
  std::vector<QRectF> labels_;
};

}  // namespace warpdial::ui
