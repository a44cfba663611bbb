// A timeline of one block's warps and of its stages in shared memory, with who waits for whom.
#pragma once

#include "engine/analysis/pipeline_chart.h"
#include "ui/views/pointing_figure.h"

namespace warpdial::ui {

/// Neighbouring stages differ, also in greyscale. None is the colour of a wait.
QColor colourOfStage(std::optional<unsigned> stage, const Theme& theme);

class PipelineView : public PointingFigure {
 public:
  explicit PipelineView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::string provenance() const override;
  std::string screenFooter() const override;
  void clickAt(QPoint pixel) override;
  void pointAt(std::optional<QPointF> at, Qt::MouseButtons buttons) override;
  void wheelEvent(QWheelEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;

 private:
  void describe();
  void explainColours();
  void chooseStretch();
  void placeRows();
  void labelRows();
  /// Empty for a bar that is out of sight.
  QRectF areaOf(const PipelineBar& bar) const;
  QColor fillOf(const PipelineBar& bar) const;
  void addBars();
  void addArrow(const PipelineBar& wait);
  void addScrollBar();
  const PipelineBar* barAt(QPointF at) const;
  bool isOnScrollBar(QPointF at) const { return length_ < chart_.end && at.y() >= tops_.back(); }
  void moveTo(double start);

  std::shared_ptr<const PipelineLog> log_;
  PipelineChart chart_;
  std::vector<double> tops_;  ///< Of each row, and then the bottom of the last.
  // The stretch of time in sight.
  double start_ = 0;
  double length_ = 1;
  double magnification_ = 1;
  double cyclesInPixel_ = 1;
};

}  // namespace warpdial::ui
