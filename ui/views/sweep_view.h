// Speed over the two axes that were last moved, as a heatmap.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class SweepView : public Figure {
 public:
  explicit SweepView(const Look& look) : Figure(look) {}
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::string provenance() const override;

 private:
  static void labelAxis(QCPAxis* axis, const Curve& curve);

  std::optional<Timing> best_;
};

}  // namespace warpdial::ui
