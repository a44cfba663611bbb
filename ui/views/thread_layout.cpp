#include "ui/views/thread_layout.h"

#include <algorithm>

namespace warpdial::ui {
namespace {

constexpr double kCaptionPixels = 15;
constexpr double kGapPixels = 8;
constexpr int kTallestThreadRow = 72;

}  // namespace

ThreadLayout::ThreadLayout(const Launch& launch, QSize pixels) {
  const Dim3 block = launch.block;
  const unsigned lanes = launch.warpsPerBlock() * kWarpSize;
  if (block.y > 1) dimensions_ = 2;
  if (block.z > 1) dimensions_ = 3;
  columns_ = dimensions_ == 1 ? kWarpSize : block.x;
  rows_ = static_cast<unsigned>(divideUp(lanes, columns_));
  if (dimensions_ == 3) rows_ = block.y;
  slices_ = static_cast<unsigned>(divideUp(lanes, uint64_t{columns_} * rows_));
  if (dimensions_ < 3) return;

  const auto cellPixels = [&](unsigned across) {
    const auto down = static_cast<double>(divideUp(slices_, across));
    return QSizeF((pixels.width() - (across - 1) * kGapPixels) / (across * columns_),
                  std::min<double>((pixels.height() - down * kCaptionPixels) / (down * rows_), kTallestThreadRow));
  };
  const auto side = [&](unsigned across) { return std::min(cellPixels(across).width(), cellPixels(across).height()); };
  for (unsigned across = 2; across <= slices_; ++across) {
    if (side(across) > side(across_)) across_ = across;
  }
  const QSizeF size = cellPixels(across_).expandedTo(QSizeF(0.5, 0.5));
  gap_ = {kGapPixels / size.width(), kCaptionPixels / size.height()};
}

QSizeF ThreadLayout::extent() const {
  return {across_ * (columns_ + gap_.width()) - gap_.width(), slicesDown() * (rows_ + gap_.height())};
}

int ThreadLayout::tallestPixels() const { return static_cast<int>(extent().height() * kTallestThreadRow); }

QPointF ThreadLayout::sliceOrigin(unsigned slice) const {
  const unsigned down = slice / across_;
  return {slice % across_ * (columns_ + gap_.width()), down * (rows_ + gap_.height()) + gap_.height()};
}

QRectF ThreadLayout::caption(unsigned slice) const {
  return {sliceOrigin(slice) - QPointF(0, gap_.height()), QSizeF(columns_, gap_.height())};
}

QRectF ThreadLayout::cell(unsigned thread) const {
  const Dim3 at = Dim3{columns_, rows_, slices_}.position(thread);
  return {sliceOrigin(at.z) + QPointF(at.x, at.y), QSizeF(1, 1)};
}

}  // namespace warpdial::ui
