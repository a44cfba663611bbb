// Eight rows of a tile as they lie over the banks, beside the same rows with no swizzle.
#pragma once

#include "engine/analysis/shared_tile.h"
#include "ui/views/pointing_figure.h"

namespace warpdial::ui {

class SwizzleView : public PointingFigure {
 public:
  explicit SwizzleView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;
  void pointAt(std::optional<QPointF> at, Qt::MouseButtons buttons) override;

 private:
  /// One way for the tile to lie.
  struct Form {
    QString name;
    SharedTile tile;
    bool isReal = false;
  };

  struct PlacedPiece {
    QRectF area;
    size_t form = 0;
    SharedTile::Piece piece;
  };

  void chooseForms(const SharedTile& tile);
  void describe(const SharedTile& tile);
  std::vector<uint64_t> linesOf(const SharedTile& tile) const;
  void drawForm(size_t index, const QRectF& room, size_t mostLines);
  void drawCounts(const SharedTile& tile, const QRectF& first);
  const PlacedPiece* pieceAt(QPointF at) const;
  unsigned markedColumn() const { return pointedColumn_.value_or(column_); }

  std::vector<Form> forms_;
  std::vector<PlacedPiece> pieces_;
  std::tuple<int, SharedTile::Origin, unsigned> subject_;  ///< The marks are of this line, origin and first column.
  unsigned column_ = 0;
  std::optional<unsigned> pointedColumn_;
};

}  // namespace warpdial::ui
