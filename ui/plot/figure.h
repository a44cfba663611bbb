// What every plot has: a title, a summary, axes, a legend and its provenance. The window and the exports share it.
#pragma once

#include <functional>

#include "engine/base/table.h"
#include "ui/model/scene.h"
#include "ui/plot/elements.h"
#include "ui/shell/widgets.h"

namespace warpdial::ui {

/// Where a figure is shown. On screen, the rest of the window says which experiment a plot shows. An export has to say
/// so itself. `Column` is an export that is narrow, like a paper's column.
enum class Medium : uint8_t { Screen, Export, Column };

struct Look {
  Medium medium = Medium::Screen;
  const Theme* theme = &kLightTheme;
  bool hasFooter = true;
};

/// It paints straight onto the window and keeps no pixels, so QCustomPlot::replot does nothing: see redraw().
class Figure : public QCustomPlot {
  Q_OBJECT

 public:
  /// Lays the scene out for the present viewport, and asks for a repaint if the picture has changed.
  void present(const Scene& scene);

  QString title() const { return title_->text(); }
  Tone tone() const { return tone_; }
  /// With no picture, this says why there is none.
  QString summary() const { return message_.isEmpty() ? summary_->text() : message_; }
  QString footer() const { return footer_->text(); }
  /// How the numbers came about, as an export's footer says it. The scene must have a result.
  std::string origin() const { return provenance(); }
  const std::vector<Note>& notes() const { return notes_->notes; }
  const std::vector<Cell>& cells() const { return cells_->cells; }

  /// The numbers behind what was last presented, under a heading.
  virtual Table table() const = 0;
  bool hasPicture() const { return axes_->visible(); }

  /// On screen, everything is drawn this many times as large.
  void setZoom(double zoom);

  /// The tooltip for a pixel of the layout: a cell's, or the glossary's for a text.
  QString helpAt(QPoint pixel) const;

  /// `at` is in the units of the main axes.
  virtual QString tooltipAt(QPointF /*at*/) const { return {}; }
  QPoint pixelAt(QPointF at) const;

  /// The height that a picture of few rows leaves blank.
  int unusedHeight() const { return filler_->outerRect().height(); }

  bool needsTrace = true;  ///< Set from the view's row. Where the trace failed, a message then replaces the picture.

 Q_SIGNALS:
  // What the user has clicked.
  void selected(const Selection& selection);
  void blockChosen(uint64_t block);
  void curveValuePicked(int64_t value);
  void threadChosen(unsigned thread);
  void arrayChosen(int region);
  /// The step is wanted that last wrote this byte of a stepped block's region, before that moment.
  void writeWanted(int region, int64_t offset, uint32_t before);

 protected:
  explicit Figure(const Look& look);

  /// Lays scene() out, which has a result, though perhaps with an empty trace. The texts, cells, notes and legend have
  /// been cleared.
  virtual void build() = 0;
  virtual void clickAt(QPoint /*pixel*/) {}
  /// The tooltip for a pixel outside the main axes.
  virtual QString tooltipBeside(QPoint /*pixel*/) const { return {}; }
  /// Builds and paints the same scene again, after a change in the view's own state.
  void redraw();

  /// Where the arrow keys can put the cursor, in the units of the main axes.
  virtual std::vector<QPointF> cursorStops() const;

  /// The footer of an export: the device, and how the numbers came about.
  virtual std::string provenance() const;
  /// The footer on screen, for what the rest of the window does not say. By default it is a view's own provenance, or
  /// else a warning where the trace was cut short.
  virtual std::string screenFooter() const;
  std::string cutShortWarning() const;

  std::string describeOrigin(const std::optional<Timing>& timing) const;

  const Scene& scene() const { return scene_; }
  Medium medium() const { return look_.medium; }
  const Theme& theme() const { return *look_.theme; }
  QCPLayoutGrid* body() const { return body_; }
  QCPAxisRect* mainAxes() const { return axes_; }

  /// The summary's first line is always shown. A small figure leaves further lines to the tooltip.
  void setTexts(const QString& title, const QString& summary, Tone tone = Tone::Plain);
  void setLegend(std::vector<LegendEntry> entries);
  void addCell(Cell cell) { cells_->cells.push_back(std::move(cell)); }
  Cells& mainCells() { return *cells_; }
  /// The note's text grows with the figure, as all other text does.
  void addNote(Note note);
  /// The size of a text, or of the room for one, that has that many pixels in a figure of ordinary size.
  int scaled(int pixels) const { return qRound(pixels * textScale_); }

  /// Says why there is nothing to draw, in place of the axes.
  void showInstead(const QString& message);

  /// `text`, unless the user has stopped the work that the view is waiting for.
  QString awaiting(const QString& text) const {
    if (scene_.stopped) return "Cancelled. Move a control to start again.";
    return text;
  }

  /// The axes' units at a pixel inside `axes`.
  static std::optional<QPointF> coordinatesAt(const QCPAxisRect* axes, QPoint pixel);
  void styleAxes(QCPAxisRect* axes) const;

  /// Styles the axes of a graph of values, as opposed to a picture of cells: a base line and a horizontal grid.
  void styleValueAxes(QCPAxis* x, QCPAxis* y) const;
  QCPScatterStyle presentMarker() const;
  LegendEntry costScale(const QString& label) const;

  struct Tick {
    double position = 0;
    QString label;
  };

  /// Shows every tick, every second, every fourth and so on: as many as fit along the axis, and in `pixels`.
  static void setTicks(QCPAxis* axis, const std::vector<Tick>& ticks, int pixels = QWIDGETSIZE_MAX);

  /// Sets the range and ticks of an axis that holds decimal logarithms.
  static void setLogAxis(QCPAxis* axis, double lower, double upper, int pixels = QWIDGETSIZE_MAX);

  /// "64Ki" for a large value, and a choice's name.
  static QString tickLabel(const Knob& knob, int64_t value);

  /// Sets up an axis of `count` unit cells numbered from `first`.
  static void setCellAxis(QCPAxis* axis, const QString& label, uint64_t count, int pixels = QWIDGETSIZE_MAX,
                          uint64_t first = 0);

  /// Roughly the pixels that are left for the axes. It is closest once the texts and the legend have been set.
  QSize plotArea() const;

  /// Gives the x axis of a bar chart as many ticks as suit the figure's width.
  void fitBarChartTicks();

  /// The address at which the array that `site` accesses starts, or 0 if the array is unknown.
  uint64_t baseAddressOf(const Site& site) const;

  bool event(QEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;

  void keyPressEvent(QKeyEvent* event) override;
  void paintEvent(QPaintEvent* event) override;

  void updateLayout() override;
  void draw(QCPPainter* painter) override;

  /// Set by a view that reads no timing, study, pin or check. It is built again only when the result, the selection or
  /// the step changes; and if it has only cells and notes, painted again only when they do.
  bool isOfResultAlone = false;

 private:
  void fitViewport();
  void fitText();
  void setFooter();
  int textWidth() const;
  std::optional<size_t> fingerprint() const;
  void moveCursor(QPoint direction);

  Look look_;
  double zoom_ = 1;
  double textScale_ = 1;
  std::optional<QPointF> cursor_;
  Scene scene_;
  Tone tone_ = Tone::Plain;
  QString message_;  ///< Drawn in place of the axes.
  QRect builtFor_;   ///< The viewport of the last build.
  QRect laidOutFor_;
  std::optional<size_t> shown_;  ///< The fingerprint of the last picture.
  bool hasLegend_ = false;       ///< Whether this build has set it yet.
  Paragraph* caption_;
  Paragraph* title_;
  Paragraph* summary_;
  QCPLayoutGrid* body_;
  QCPAxisRect* axes_;
  Cells* cells_;
  Notes* notes_;
  QCPLayoutElement* filler_;
  Legend* legend_;
  Paragraph* footer_;
};

}  // namespace warpdial::ui
