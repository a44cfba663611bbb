// The memories of a GPU, with the traffic on the arrows between them: that of one block, or that of the whole run
// where a kernel's rungs differ in their launches.
#pragma once

#include "engine/analysis/traffic.h"
#include "ui/plot/figure.h"

namespace warpdial::ui {

class TrafficView : public Figure {
 public:
  explicit TrafficView(const Look& look);
  Table table() const override;

 protected:
  void build() override;
  std::string provenance() const override;
  std::string screenFooter() const override { return cutShortWarning(); }

 private:
  /// `up` puts an arrowhead at the start of the path, and `down` at its end. With neither, the line is faint.
  void addArrow(QLineF path, const QStringList& lines, bool up, bool down);

  void describeBlock(const MemoryTraffic& traffic);
  void describeRun(const std::vector<LaunchTraffic>& launches);
  void explainColours(std::optional<int> line);

  Table rows_;
};

}  // namespace warpdial::ui
