// Speed over the two axes that were last moved, as a heatmap.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class SweepView : public Figure {
 public:
  explicit SweepView(Medium medium) : Figure(medium) {}
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::string provenance() const override { return describeOrigin(best_); }

 private:
  static void labelAxis(QCPAxis* axis, const Curve& curve, int pixels);

  std::optional<Timing> best_;
};

}  // namespace warpdial::ui
