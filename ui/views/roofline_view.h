// The kernel's arithmetic against its intensity, under the GPU's measured ceilings.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class RooflineView : public Figure {
 public:
  explicit RooflineView(const Look& look);
  Table table() const override;

 protected:
  void build() override;
  std::string provenance() const override { return describeOrigin(scene().curve.presentMeasurement().timing); }

 private:
  QCPGraph* roof_;
  QCPGraph* present_;
};

}  // namespace warpdial::ui
