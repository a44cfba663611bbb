// A figure whose main axes hold an array in its own shape.
#pragma once

#include "engine/analysis/array_names.h"
#include "ui/plot/figure.h"
#include "ui/views/shown_indices.h"

namespace warpdial::ui {

class ArrayFigure : public Figure {
 protected:
  explicit ArrayFigure(const Look& look);

  struct Shape {
    NamedArray array;
    uint64_t rowBytes = 0;
    uint64_t cellBytes = 0;  ///< Divides rowBytes.
    bool isFolded = false;   ///< The array has one dimension, and its rows are only the picture's.
  };

  /// The rows of an array of several dimensions. One of a single dimension is folded after about `foldBytes`.
  static Shape shapeOf(const NamedArray& array, uint64_t foldBytes);

  /// Chooses the cells to draw in that many pixels, and labels the axes. `touched` holds offsets within the array, and
  /// the cells around the first are always among those chosen.
  void layOutArray(Shape shape, const std::vector<uint64_t>& touched, QSize pixels);

  const Shape& shape() const { return shape_; }
  const ShownIndices& shownRows() const { return rows_; }
  const ShownIndices& shownColumns() const { return columns_; }
  /// Roughly, in pixels.
  QSizeF cellSize() const { return cellSize_; }
  /// "tile[32][33]", "tile[128][128], in part" or "s[256] in rows of 32".
  std::string describeShape() const;

  /// Calls `visit(area, offset)` for each cell that is drawn, row by row.
  void forEachCell(const std::function<void(const QRectF&, uint64_t)>& visit) const;
  std::optional<uint64_t> offsetAt(QPointF at) const;

 private:
  uint64_t elementBytes() const { return std::max<uint64_t>(shape_.array.elementBytes, 1); }
  QString rowLabel(uint64_t row) const;
  std::vector<Tick> columnTicks() const;
  std::vector<Tick> rowTicks() const;
  static std::vector<Tick> quietTicks(const std::vector<Tick>& all, bool isOneRun);

  Shape shape_;
  ShownIndices rows_;
  ShownIndices columns_;
  QSizeF cellSize_;
};

}  // namespace warpdial::ui
