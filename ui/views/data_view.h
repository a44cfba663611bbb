// The array or tile that the selected access touches, coloured by who touches each element, or how often.
#pragma once

#include <set>
#include <unordered_map>

#include "ui/views/array_figure.h"

namespace warpdial::ui {

class DataView : public ArrayFigure {
 public:
  explicit DataView(const Look& look);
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
  Shape chooseShape() const;
  uint64_t pitchBetweenThreads() const;
  void describe(unsigned most);
  void drawElements(unsigned most);
  const Touch* touchAt(uint64_t offset) const;

  Focus focus_;
  /// By offset, in units of what one lane of the selected access moves.
  std::unordered_map<uint64_t, Touch> touches_;
  std::set<int> lines_;  ///< Those that touch the array in that way.
  bool isCutShort_ = false;
};

}  // namespace warpdial::ui
