// One global-memory request: a row for each sector that it moves, with the bytes that lanes use and those they waste.
// A tall figure adds lines from the lanes to their sectors, and a bar for each global access of the kernel.
#pragma once

#include "engine/analysis/sectors.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {

class SectorView : public Figure {
 public:
  explicit SectorView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;
  QString tooltipBeside(QPoint pixel) const override;

 private:
  struct Row {
    uint64_t address = 0;  ///< Of the sector.
    double top = 0;
  };

  /// Axes with no ticks, beside the main ones.
  struct Panel {
    QCPAxisRect* axes = nullptr;
    Cells* cells = nullptr;
  };

  QColor wastedColour() const { return theme().faded(theme().bad, 0.4); }
  void arrangeRows();
  void labelRows(const SectorUse& use);
  void drawRow(const Row& row, LaneMask lit);
  LaneMask lanesAt(uint64_t address) const;
  std::optional<uint64_t> addressAt(QPointF at) const;

  // These are in sector_view_panels.cpp.
  Panel makePanel();
  void addPanels();
  void placePanel(const Panel& panel, int height, const QString& heading, QSizeF extent);
  void drawFan(int height);
  void chooseBars(size_t most);
  void drawBars();
  const AccessSummary* barAt(QPoint pixel) const;
  std::optional<unsigned> laneAt(QPoint pixel) const;

  Focus focus_;
  std::vector<Row> rows_;
  Panel fan_;
  Panel bars_;
  QCPCurve* fanLines_;
  std::vector<const AccessSummary*> barred_;
  size_t globalAccesses_ = 0;
};

}  // namespace warpdial::ui
