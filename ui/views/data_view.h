// The array or tile that the selected access touches, coloured by who touches each element, or how often.
#pragma once

#include <map>

#include "ui/plot/figure.h"

namespace warpdial::ui {

class DataView : public Figure {
 public:
  explicit DataView(const Look& look) : Figure(look) {}
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;

 private:
  struct Touch {
    unsigned count = 0;
    unsigned firstThread = 0;
  };

  void collect();
  void arrange();
  std::optional<int64_t> elementAt(QPointF at) const;

  Focus focus_;
  std::map<int64_t, Touch> touches_;
  int64_t rowElements_ = 1;
  int64_t firstColumn_ = 0;
  int64_t columns_ = 1;
  std::vector<int64_t> rows_;  ///< The array's rows that are drawn: only touched ones.
};

}  // namespace warpdial::ui
