// Bandwidth over one axis, with the present point, the spread and the GPU's ceiling.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class BandwidthView : public Figure {
 public:
  explicit BandwidthView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

  /// Values by position on the axis, for the points that have a timing.
  const QCPGraph& curveGraph() const { return *curve_; }
  const QCPGraph& presentGraph() const { return *present_; }
  double positionOf(int64_t value) const;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;
  std::vector<QPointF> cursorStops() const override;
  std::string provenance() const override;

 private:
  /// GB/s, or the kernel's own metric, had the launch taken that long.
  double valueOf(const Timing& timing, double microseconds) const;
  double valueOf(const Timing& timing) const { return valueOf(timing, timing.time.microseconds); }
  std::string describePoint(const Measurement& measurement) const;
  void drawBand(double x, double slow, double fast, bool isEstimate);
  void drawPin();
  const Timing* anyTiming() const;
  const Curve::Point& nearest(double position) const;
  void layOutAxes();
  void drawPoints(const QColor& colour);
  void describe();

  const Metric* metric_ = nullptr;
  QCPGraph* ceiling_;
  QCPGraph* pinned_;
  QCPGraph* marker_;
  QCPGraph* curve_;
  QCPErrorBars* spread_;
  QCPGraph* bandTop_;
  QCPGraph* bandBottom_;
  QCPGraph* estimated_;
  QCPGraph* shrunk_;
  QCPGraph* missing_;
  QCPGraph* wrong_;
  QCPGraph* present_;
};

}  // namespace warpdial::ui
