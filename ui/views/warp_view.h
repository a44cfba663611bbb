// The block's threads coloured by warp, and the block's place in the grid.
#pragma once

#include "ui/plot/figure.h"
#include "ui/views/thread_activity.h"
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
  QString tooltipBeside(QPoint pixel) const override;

 private:
  void describe();
  Cell cellFor(ThreadState state) const;
  uint64_t shownBlock() const;
  /// Puts the grid beside the block as a map where it has several rows and there is room, and else under the block as
  /// a strip. Returns the room that is left for the block.
  QSize placeGrid();
  void drawGrid();
  void drawThreads();
  bool hasRowForEachWarp() const;
  void labelAxes();
  void labelSlices();
  std::optional<unsigned> threadAt(QPointF at) const;
  std::optional<uint64_t> blockAt(QPoint pixel) const;

  QCPAxisRect* gridAxes_;
  Cells* gridCells_;
  bool isGridMap_ = false;
  Focus focus_;
  ThreadActivity activity_;
  ThreadLayout layout_;
};

}  // namespace warpdial::ui
