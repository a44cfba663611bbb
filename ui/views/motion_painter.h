// Paints the picture of memory, once it is laid out.
#pragma once

#include "ui/shell/theme.h"
#include "ui/views/motion_lines.h"

namespace warpdial::ui {

/// A button that chooses the array to look at.
struct ArrayChip {
  QRectF box;
  QString text;
  int region = kNoRegion;  ///< None for the one that follows the step.
  bool isOn = false;
};

/// The least and the greatest of an array's finite values in sight.
struct ValueRange {
  double low = INFINITY;
  double high = -INFINITY;
  uint64_t lowBits = 0;
  uint64_t highBits = 0;
};

/// One frame, ready to be painted.
struct MotionPage {
  /// Only the screen has chips.
  MotionPage(const debug::Motion& shown, const QRectF& ownArea, MotionSizes ownSizes, bool hasChips,
             Lettering& lettering);

  const debug::Motion* motion;
  QRectF area;
  MotionSizes sizes;
  MotionLayout layout;
  MotionLines lines;
  std::map<size_t, ValueRange> ranges;  ///< By array.
  std::vector<ArrayChip> chips;
};

class MotionPainter {
 public:
  MotionPainter(QCPPainter& painter, const MotionPage& page, const Theme& theme, Lettering& lettering)
      : painter_(&painter),
        page_(&page),
        motion_(page.motion),
        sizes_(page.sizes),
        theme_(&theme),
        lettering_(&lettering) {}

  void paint(const Launch& launch, unsigned chosenThread);

 private:
  struct CellLook {
    QColor fill;
    QPen outline = Qt::NoPen;
    QColor ink{};
  };

  // In motion_painter.cpp: the arrays and the lines.
  CellLook lookOf(const debug::MotionCell& cell) const;
  QColor shadeOf(debug::MotionCell::Mark mark, double share) const;
  void paintLines(bool bold);
  void paintNumbered(const debug::MotionPanel& panel, const PanelBox& box);
  void paintShaded(const debug::MotionPanel& panel, const PanelBox& box);
  void paintRings(const debug::MotionPanel& panel, const PanelBox& box);
  void paintCells(const debug::MotionPanel& panel, const PanelBox& box);
  void paintColumnIndexes(const debug::MotionPanel& panel, const PanelBox& box, const QColor& paper);
  void paintRowIndexes(const debug::MotionPanel& panel, const PanelBox& box);
  void paintRowLabel(const debug::MotionPanel& panel, const PanelBox& box);
  void paintGridHeading(const debug::MotionPanel& panel, const PanelBox& box);

  // In motion_margins.cpp: what stands below them.
  void paintCloseUp(const Launch& launch, unsigned chosenThread);
  /// For the first access, the second, and the cause.
  std::vector<QRectF> faultBoxes(const debug::MotionFault& fault) const;
  void paintLeaders(const debug::MotionFault& fault);
  void paintFault(const debug::MotionFault& fault, const Launch& launch);
  void paintKey(const QString& thread);
  void paintChips();

  void paintBox(const QRectF& box, const CellLook& look, double radius);
  /// `side` is the share of the text's width that lies left of `at`. What is wider than `room` is cut short.
  double paintText(QPointF at, double side, const QString& text, TextStyle style, const QColor& colour,
                   double room = 1e6);

  QCPPainter* painter_;
  const MotionPage* page_;
  const debug::Motion* motion_;
  MotionSizes sizes_;
  const Theme* theme_;
  Lettering* lettering_;
};

}  // namespace warpdial::ui
