// The memories of a GPU, with one block's traffic on the arrows between them.
#pragma once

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

  /// `dram` is the bytes of one block.
  void describe(uint64_t dram, std::optional<int> line);

  Table rows_;
};

}  // namespace warpdial::ui
