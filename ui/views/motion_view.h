// A stepped block's arrays with their values, and lines from what was read to what was written.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

/// Its axes run from 0 to 1 both ways, and only serve the tooltips and the keyboard's cursor.
class MotionView : public Figure {
 public:
  explicit MotionView(const Look& look);

  Table table() const override;
  QString tooltipAt(QPointF at) const override;
  /// The middle of each element that is drawn.
  std::vector<QPointF> elementPlaces() const { return cursorStops(); }

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;
  std::vector<QPointF> cursorStops() const override;
  std::string provenance() const override;
  std::string screenFooter() const override;

 private:
  class Canvas;
  Canvas* canvas_;
};

}  // namespace warpdial::ui
