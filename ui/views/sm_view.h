// The grid filling the SMs in waves, with its tail.
#pragma once

#include "engine/analysis/occupancy.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {

class SmView : public Figure {
 public:
  explicit SmView(const Look& look) : Figure(look) { isOfResultAlone = true; }
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::string provenance() const override;

 private:
  double topOf(size_t row) const;
  void drawWave(size_t row, const QColor& fill);

  Waves waves_;
  std::vector<uint64_t> rows_;  ///< The waves that are drawn: the first few and the last two.
};

}  // namespace warpdial::ui
