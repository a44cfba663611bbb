// The parts of a figure that QCustomPlot lacks: text that wraps, a legend that flows, and heatmap cells that stay
// vector.
#pragma once

#include <qcustomplot.h>

#include <vector>

#include "ui/shell/theme.h"

namespace warpdial::ui {

/// Sizes are in pixels, so that a figure is laid out alike on a screen, in SVG and in PDF.
QFont plotFont(int pixels, bool bold = false);

class Paragraph : public QCPLayoutElement {
 public:
  Paragraph(QCustomPlot* plot, const QFont& font, QColor colour, int leastLines = 0);

  void setText(const QString& text) { text_ = text; }
  const QString& text() const { return text_; }
  QSize minimumOuterSizeHint() const override;
  QSize maximumOuterSizeHint() const override;

 protected:
  void draw(QCPPainter* painter) override;

 private:
  QString text_;
  QFont font_;
  QColor colour_;
  int leastLines_;
};

struct Cell {
  enum class Mark : uint8_t { None, Cross, Slash };

  QRectF area;  ///< In the axes' units.
  QColor fill;  ///< An invalid colour leaves the cell unfilled.
  QString text{};
  Mark mark = Mark::None;
  QColor outline{};  ///< An invalid colour draws no outline.
};

class Cells : public QCPLayerable {
 public:
  Cells(QCPAxisRect* axes, const Theme& theme);

  std::vector<Cell> cells;  ///< Later ones are drawn over earlier ones.

 protected:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
  void draw(QCPPainter* painter) override;

 private:
  QCPAxisRect* axes_;
  const Theme* theme_;
};

struct LegendEntry {
  QString label;
  std::vector<Cell> swatches{};  ///< Side by side; their areas are ignored.
  QPen line = Qt::NoPen;
  QCPScatterStyle marker{};
};

class Legend : public QCPLayoutElement {
 public:
  Legend(QCustomPlot* plot, const Theme& theme) : QCPLayoutElement(plot), theme_(&theme) {}

  std::vector<LegendEntry> entries;

  QSize minimumOuterSizeHint() const override;
  QSize maximumOuterSizeHint() const override;

 protected:
  void draw(QCPPainter* painter) override;

 private:
  /// Where each entry starts, from the top left.
  std::vector<QPoint> arrange() const;

  const Theme* theme_;
};

}  // namespace warpdial::ui
