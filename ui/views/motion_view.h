// A stepped block's arrays with their values, and lines from what was read to what was written.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class MotionView : public Figure {
 public:
  explicit MotionView(const Look& look) : Figure(look) {}
  Table table() const override { return {}; }

 protected:
  void build() override { showInstead("Nothing yet."); }
};

}  // namespace warpdial::ui
