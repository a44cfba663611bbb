// What limits the launch: the model's terms, by their shares of the time.
#pragma once

#include "ui/views/bar_figure.h"

namespace warpdial::ui {

class LimitsView : public BarFigure {
 public:
  explicit LimitsView(const Look& look) : BarFigure(look) {}
  Table table() const override;

 protected:
  void build() override;
  std::string provenance() const override;
};

}  // namespace warpdial::ui
