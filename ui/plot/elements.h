// The parts of a figure that QCustomPlot lacks: text that wraps, a legend that flows, notes, and cells that stay
// vector.
#pragma once

#include <vector>

#include "ui/plot/lettering.h"
#include "ui/shell/theme.h"

namespace warpdial::ui {

class Paragraph : public QCPLayoutElement {
 public:
  explicit Paragraph(QCustomPlot* plot) : QCPLayoutElement(plot) {}

  struct Format {
    TextStyle style{};
    QColor colour{};
    int width = 0;
    int mostLines = 1;
    int spaceAbove = 0;  ///< An empty paragraph takes no space.
    int spaceBelow = 0;

    bool operator==(const Format&) const = default;
  };

  void setText(const QString& text, const Format& format);
  const QString& text() const { return text_; }
  bool fitsOneLine(const QString& text, const Format& format);
  /// Whether some of the text is left out.
  bool isCut() const;
  int height() const;
  size_t fingerprint() const { return qHashMulti(0, lines_, format_.colour.rgb(), format_.style.pixels); }
  QSize minimumOuterSizeHint() const override { return {0, height()}; }
  QSize maximumOuterSizeHint() const override { return {QWIDGETSIZE_MAX, height()}; }

 protected:
  void draw(QCPPainter* painter) override;

 private:
  QString text_;
  Format format_;
  QStringList lines_;
  Lettering lettering_;
};

struct Cell {
  enum class Mark : uint8_t { None, Cross, Slash };

  QRectF area;  ///< In the axes' units.
  QColor fill;  ///< An invalid colour leaves the cell unfilled.
  QString text{};
  Mark mark = Mark::None;
  QColor outline{};  ///< An invalid colour draws no outline.
  QColor ink{};      ///< Of the text and the mark. An invalid colour takes one that is legible on the fill.

  size_t fingerprint(size_t seed) const;
};

/// Paints a cell's fill, mark and outline into `box`.
void paintCellShape(QCPPainter& painter, const Cell& cell, const QRectF& box, double radius, const Theme& theme);
QColor inkOf(const Cell& cell, const Theme& theme);

class Cells : public QCPLayerable {
 public:
  Cells(QCPAxisRect* axes, const Theme& theme);

  std::vector<Cell> cells;  ///< Later ones are drawn over earlier ones.
  /// The largest. All texts shrink together to fit, and one that is still too large for its cell is left out.
  TextStyle textStyle;
  QSizeF gap{1, 1};   ///< Pixels between neighbours, where they are large enough to spare them.
  double radius = 0;  ///< Of the corners, in pixels. Cells that are small or many stay square.

  size_t fingerprint() const;

 protected:
  void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
  void draw(QCPPainter* painter) override;

 private:
  std::vector<QRectF> boxesOf(const QCPPainter& painter) const;
  TextStyle styleThatFits(const std::vector<QRectF>& boxes);

  QCPAxisRect* axes_;
  const Theme* theme_;
  Lettering lettering_;
};

/// A line of text at a place in the picture, such as "32 passes" beside a bar. It is kept within the figure.
struct Note {
  QPointF at;  ///< In the axes' units.
  QString text;
  QColor colour{};                                             ///< An invalid colour is the muted one.
  Qt::Alignment alignment = Qt::AlignLeft | Qt::AlignVCenter;  ///< The side of the text that lies at `at`.
  QPoint offset{};                                             ///< In pixels.
  TextStyle style{};
  const QCPAxisRect* axes = nullptr;  ///< Null for the main ones.
};

class Notes : public QCPLayerable {
 public:
  Notes(QCPAxisRect* mainAxes, const Theme& theme);

  std::vector<Note> notes;

  /// Where a note is drawn, once the layout has run.
  QRectF boxOf(const Note& note);
  size_t fingerprint() const;

 protected:
  void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
  void draw(QCPPainter* painter) override;

 private:
  QCPAxisRect* axes_;
  const Theme* theme_;
  Lettering lettering_;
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

  void setEntries(std::vector<LegendEntry> entries, TextStyle style, int width);
  const std::vector<LegendEntry>& entries() const { return entries_; }
  int height() const { return height_; }
  size_t fingerprint() const;
  QSize minimumOuterSizeHint() const override { return {0, height_}; }
  QSize maximumOuterSizeHint() const override { return {QWIDGETSIZE_MAX, height_}; }

 protected:
  void draw(QCPPainter* painter) override;

 private:
  struct Place {
    QPoint start;  ///< From the top left.
    int iconWidth = 0;
    QStringList lines;
  };

  int swatchWidth(const Cell& swatch);

  const Theme* theme_;
  std::vector<LegendEntry> entries_;
  std::vector<Place> places_;
  TextStyle style_;
  int height_ = 0;
  Lettering lettering_;
};

}  // namespace warpdial::ui
