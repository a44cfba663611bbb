// When each copy and kernel ran, stream by stream, or when each of a rung's launches did.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class TimelineView : public Figure {
 public:
  explicit TimelineView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::string provenance() const override { return describeOrigin(scene().curve.presentMeasurement().timing); }
  std::string screenFooter() const override { return {}; }

 private:
  void showLaunches(const std::vector<Span>& spans, const Timing& timing);
  void showStreams(const std::vector<Span>& spans, const Timing& timing);
  /// Sets the axes and the texts.
  void finish(const std::vector<Tick>& rows, double endMicroseconds, const Timing& timing, const QString& summary);
};

}  // namespace warpdial::ui
