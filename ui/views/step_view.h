// One warp, instruction by instruction: which lanes are active, and at the chosen step, each lane's address.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class StepView : public Figure {
 public:
  explicit StepView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;

 private:
  void drawActivity(const std::vector<WarpStep>& steps);
  void labelLines(const std::vector<WarpStep>& steps, size_t chosen);
  void listAddresses(const WarpStep& step);
  std::string describe(size_t index) const;

  unsigned warp_ = 0;
};

}  // namespace warpdial::ui
