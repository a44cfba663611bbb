// Every count of the pinned run beside that of the present one.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class ChangesView : public Figure {
 public:
  explicit ChangesView(const Look& look) : Figure(look) {}
  Table table() const override { return {}; }

 protected:
  void build() override { showInstead("Nothing yet."); }
};

}  // namespace warpdial::ui
