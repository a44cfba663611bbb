// What limits the launch: the model's terms, ranked.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class LimitsView : public Figure {
 public:
  explicit LimitsView(const Look& look);
  Table table() const override;

 protected:
  void build() override;
  std::string provenance() const override;

 private:
  QCPGraph* estimated_;
  QCPGraph* measured_;
};

}  // namespace warpdial::ui
