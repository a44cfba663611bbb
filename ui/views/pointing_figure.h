// A figure that follows the pointer, and can place its cells in pixels.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class PointingFigure : public Figure {
 protected:
  explicit PointingFigure(const Look& look);

  /// The pointer has moved to that place in the main axes, or out of them.
  virtual void pointAt(std::optional<QPointF> at, Qt::MouseButtons buttons) = 0;

  /// Hides the axes, and makes their units about a pixel of a figure of ordinary size, from the top left. Call it once
  /// the texts and the legend are set.
  QSizeF openCanvas();

  /// Where a line has several things to show: a row of tabs at the top of the canvas. Returns the room that is left.
  QRectF addTabs(const QStringList& names, QSizeF canvas);
  /// The one of `count` things whose tab is chosen.
  size_t chosenTab(size_t count) const { return tab_ < count ? tab_ : 0; }
  /// Whether a tab was there.
  bool chooseTabAt(QPointF at);

  void mouseMoveEvent(QMouseEvent* event) override;
  void leaveEvent(QEvent* event) override;

 private:
  std::vector<QRectF> tabs_;
  size_t tab_ = 0;
};

}  // namespace warpdial::ui
