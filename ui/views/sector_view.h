// One global-memory request: a row for each sector that it moves, with the bytes that lanes use and those they waste.
#pragma once

#include "ui/plot/figure.h"
#include "engine/analysis/sectors.h"

namespace warpdial::ui {

class SectorView : public Figure {
 public:
  explicit SectorView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;

 private:
  struct Row {
    uint64_t address = 0;  ///< Of the sector.
    double top = 0;
  };

  void arrangeRows();
  void labelRows(const SectorUse& use);
  void drawRow(const Row& row, LaneMask lit);
  LaneMask lanesAt(uint64_t address) const;
  std::optional<uint64_t> addressAt(QPointF at) const;

  Focus focus_;
  std::vector<Row> rows_;
};

}  // namespace warpdial::ui
