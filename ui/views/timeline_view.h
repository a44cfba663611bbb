// When each copy and kernel ran, stream by stream.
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
};

}  // namespace warpdial::ui
