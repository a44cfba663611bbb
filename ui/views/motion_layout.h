// Where each part of the picture of memory goes, in pixels.
#pragma once

#include "engine/debug/motion_picture.h"
#include "ui/plot/lettering.h"

namespace warpdial::ui {

/// The sizes of the picture's texts and spaces, which grow together.
struct MotionSizes {
  double scale = 1;

  double operator()(double pixels) const { return pixels * scale; }
  TextStyle text(int pixels, bool isBold = false) const { return {.pixels = qRound(pixels * scale), .isBold = isBold}; }
  TextStyle code(int pixels) const { return {.pixels = qRound(pixels * scale), .isCode = true}; }
};

struct PanelBox {
  enum class Indexes : uint8_t { None, Above, Below };

  bool isShown = false;
  // Where each column and each row starts. There is more room between two whose indexes are not neighbours.
  std::vector<double> lefts{};
  std::vector<double> tops{};
  QSizeF pitch{};
  QSizeF gap{};
  Indexes indexes = Indexes::None;
  bool showsName = false;
  TextStyle numberStyle{};
  std::vector<QString> numbers{};  ///< For each cell. None where they do not fit, and the cells are shaded instead.

  QRectF area() const;
  QRectF cell(uint32_t index) const;
  std::optional<uint32_t> cellAt(QPointF point) const;
  void moveBy(QPointF offset);
};

struct MotionLayout {
  std::vector<PanelBox> panels{};  ///< For each of the drawing's.
  double labelsEnd = 0;            ///< The rows' labels end here, and their arrays' names start.
  QRectF strip{};                  ///< For the close-up or the fault. Empty where there is neither.
  std::vector<PanelBox> closeUp{};
  QRectF bar{};  ///< For the key and the choice of an array.

  bool shades() const;
};

MotionLayout layOutMotion(const debug::Motion& motion, const QRectF& area, MotionSizes sizes, Lettering& lettering);

}  // namespace warpdial::ui
