// Where each thread of a block is drawn. Idle lanes follow on, as if the block were longer.
#pragma once

#include <QRectF>
#include <QSize>

#include "engine/base/geometry.h"

namespace warpdial::ui {

/// A 1-D block is folded into a row for each warp. The z slices of a 3-D block are tiled, each under a caption.
class ThreadLayout {
 public:
  ThreadLayout() = default;
  ThreadLayout(const Launch& launch, QSize pixels);

  unsigned dimensions() const { return dimensions_; }
  unsigned columns() const { return columns_; }  ///< Of one slice.
  unsigned rows() const { return rows_; }
  unsigned slices() const { return slices_; }
  unsigned slicesAcross() const { return across_; }
  QSizeF extent() const;
  int tallestPixels() const;

  QPointF sliceOrigin(unsigned slice) const;
  QRectF caption(unsigned slice) const;
  QRectF cell(unsigned thread) const;

 private:
  unsigned slicesDown() const { return static_cast<unsigned>(divideUp(slices_, across_)); }

  unsigned dimensions_ = 1;
  unsigned columns_ = 1;
  unsigned rows_ = 1;
  unsigned slices_ = 1;
  unsigned across_ = 1;
  QSizeF gap_{0, 0};  ///< Between slices, in cells.
};

}  // namespace warpdial::ui
