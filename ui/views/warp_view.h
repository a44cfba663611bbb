// The block's threads coloured by warp, and the block's place in the grid.
#pragma once

#include "ui/plot/figure.h"
#include "ui/views/thread_layout.h"

namespace warpdial::ui {

class WarpView : public Figure {
 public:
  explicit WarpView(const Look& look);
  Table table() const override;

  /// The first cells are the block's lanes, in order.
  QString tooltipAt(QPointF at) const override;
  const std::vector<Cell>& gridCells() const { return gridCells_->cells; }

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;

 private:
  /// Draws the map of the grid, and returns the room that is left for the block.
  QSize drawGrid();
  /// Puts the map under the block, as a strip, if the grid has one row, and else beside the block. Returns the room
  /// that is left for the block.
  QSize placeGrid(bool isOneRow, const QString& labelSuffix);
  unsigned drawThreads();
  void labelAxes(QSize pixels);
  std::optional<unsigned> threadAt(QPointF at) const;

  QCPAxisRect* gridAxes_;
  Cells* gridCells_;
  Focus focus_;
  ThreadLayout layout_;
};

}  // namespace warpdial::ui
