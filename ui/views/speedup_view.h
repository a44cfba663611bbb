// How many times faster the GPU is than this machine's CPU, over the problem's size, with and without transfers.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class SpeedupView : public Figure {
 public:
  explicit SpeedupView(const Look& look);
  Table table() const override;

 protected:
  void build() override;
  std::string provenance() const override;

 private:
  QCPGraph* even_;
  QCPGraph* kernel_;
  QCPGraph* whole_;
};

}  // namespace warpdial::ui
