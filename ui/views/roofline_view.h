// The kernel's arithmetic against its intensity at each level of memory, under that level's roof.
#pragma once

#include "engine/study/roofline.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {

class RooflineView : public Figure {
 public:
  explicit RooflineView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  std::string provenance() const override;
  std::vector<QPointF> cursorStops() const override;

 private:
  /// The numbers that are drawn. Speeds are in GFLOP/s.
  struct Chart {
    double peak = 0;
    FlopKind kind = FlopKind::F32;
    Origin peakOrigin = Origin::Estimated;
    std::vector<LevelRoof> roofs{};
    std::optional<double> reached{};
    std::optional<double> flopPerUsefulByte{};
    bool isOfUsefulBytes = false;  ///< There is no estimate, so the useful bytes stand in for DRAM's.
  };

  /// Absent where there is nothing to draw. It has then said why.
  std::optional<Chart> makeChart();
  void drawRoofs(const Chart& chart);
  void drawPinned(const Chart& chart);
  void labelPoints(const Chart& chart);
  void describe(const Chart& chart);

  std::optional<Chart> chart_;
  FlopCount lastFlops_;  ///< It keeps the ceiling in place while the next estimate is awaited.
  Lettering lettering_;
  QCPGraph* ceiling_;
  QCPGraph* headroom_;
  QCPGraph* pinned_;
  std::array<QCPGraph*, 3> slopes_{};  ///< By MemoryLevel, as are the points.
  std::array<QCPGraph*, 3> points_{};
};

}  // namespace warpdial::ui
