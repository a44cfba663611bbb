// A heatmap of one shared-memory request: banks across, and its lanes, or all warps, down.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class BankView : public Figure {
 public:
  explicit BankView(const Look& look) : Figure(look) {}
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;

 private:
  bool byWarp() const { return scene().selection.bankRows == BankRows::Warps; }
  void drawLanes();
  void drawWarps();
  std::string describeBank(const KeptRequest& kept, unsigned bank, unsigned phase) const;

  Focus focus_;
};

}  // namespace warpdial::ui
