// Occupancy over the block's size, its registers and its shared memory, each with the other two held.
#pragma once

#include "ui/plot/figure.h"

namespace warpdial::ui {

class OccupancyView : public Figure {
 public:
  explicit OccupancyView(const Look& look);
  Table table() const override;

  enum Panel : uint8_t { Threads, Registers, Shared };
  const QCPGraph& curve(Panel panel) const { return *panels_[panel].curve; }

 protected:
  void build() override;
  std::string provenance() const override;
  std::string screenFooter() const override { return {}; }

 private:
  struct Graphs {
    QCPGraph* curve = nullptr;
    QCPGraph* present = nullptr;
  };

  /// `occupancyAt` is asked for each of `steps` equal steps up to `last`.
  void drawPanel(Panel panel, const QString& label, double last, int steps, double present,
                 const std::function<Occupancy(double)>& occupancyAt);

  std::array<Graphs, 3> panels_;
};

}  // namespace warpdial::ui
