// One experiment on every stored GPU.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class GpusView : public Figure {
 public:
  explicit GpusView(const Look& look);
  Table table() const override;

 protected:
  void build() override;
  std::string provenance() const override { return "The same settings on each GPU; * is not calibrated"; }

 private:
  QCPGraph* ends_;
  QCPErrorBars* bands_;
};

}  // namespace warpdial::ui
