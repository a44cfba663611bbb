// The matrices of one tensor-core instruction, with the lane and the register that hold each element.
#pragma once

#include "engine/trace/matrix_layout.h"
#include "ui/views/pointing_figure.h"

namespace warpdial::ui {

class FragmentView : public PointingFigure {
 public:
  explicit FragmentView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;
  void pointAt(std::optional<QPointF> at, Qt::MouseButtons buttons) override;

 private:
  /// A part of a matrix, drawn element by element. One with no layout is an empty place.
  struct Panel {
    const FragmentLayout* layout = nullptr;
    QRect part{};  ///< Its columns and rows.
    QString caption{};
    QString shortCaption{};
  };

  /// Where a part of a matrix has been drawn.
  struct Placed {
    const FragmentLayout* layout = nullptr;
    QRect part;
    QRectF area;
    bool isOverview = false;

    QRectF areaOf(const QRect& elements) const;
  };

  const FragmentLayout* layoutNamed(std::string_view name) const;
  QColor hueOf(const FragmentLayout& layout) const;
  unsigned litThread() const;
  void describe();
  std::pair<const Placed*, const FragmentCell*> cellAt(QPointF at) const;

  // In fragment_view_panels.cpp.
  void drawForWarp(const QRectF& room);
  /// The size of an element where the panels stand in rows of that many.
  static QSizeF elementSize(const std::vector<Panel>& panels, size_t across, QSizeF room);
  void drawPanels(const std::vector<Panel>& panels, size_t across, const QRectF& room);
  void drawElements(const Placed& placed);
  void numberEdges(const Placed& placed);

  // In fragment_view_warpgroup.cpp.
  void chooseWarp();
  void drawForWarpgroup(const QRectF& room);
  void drawOverview(const FragmentLayout& layout, const QRectF& area, const QRect& enlarged);
  void drawSharedOperand(bool isA, const QRectF& area);

  const ptx::Instruction* instruction_ = nullptr;
  std::vector<FragmentLayout> layouts_;
  std::vector<Placed> placed_;
  std::vector<std::pair<QRectF, QString>> sharedOperands_;  ///< Each with its tooltip.
  unsigned warp_ = 0;                                       ///< Of the block. It matters only for a wgmma.
  int enlargedColumn_ = 0;
  std::optional<unsigned> pointedLane_;
};

/// "a0": an operand's register, by its place in the instruction.
std::string registerName(const FragmentLayout& layout, unsigned index);

}  // namespace warpdial::ui
