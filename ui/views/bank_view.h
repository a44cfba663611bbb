// One shared-memory request. It is drawn on its array, whose words are shaded by their banks, above the words that it
// asks of each bank; or as a heatmap, with the banks across and its lanes, or all warps, down.
#pragma once

#include "engine/analysis/banks.h"
#include "ui/views/array_figure.h"

namespace warpdial::ui {

class BankView : public ArrayFigure {
 public:
  explicit BankView(const Look& look);
  Table table() const override;
  QString tooltipAt(QPointF at) const override;

  /// One for each word that a bank serves: the bank across, and the pass up.
  const std::vector<Cell>& passCells() const { return passCells_->cells; }

 protected:
  void build() override;
  void clickAt(QPoint pixel) override;
  QString tooltipBeside(QPoint pixel) const override;

 private:
  void explainAbsence();
  void setRequestTexts(const std::string& details);
  void drawLanes();
  void drawWarps();
  std::string describeBank(const KeptRequest& kept, unsigned bank, unsigned phase) const;
  static unsigned busiestPhase(const BankUse& use, unsigned bank);

  // These are in bank_view_array.cpp.
  void drawArray();
  /// The offsets of the cells that the request touches. Lanes that miss the array have none.
  std::vector<uint64_t> touchedOffsets(const Shape& arrayShape) const;
  void drawWords(const std::vector<uint64_t>& touched);
  void placePasses(bool isBeside);
  void drawPasses(QSize pixels);
  LaneMask lanesAt(uint64_t offset) const;
  unsigned bankAt(uint64_t offset) const;
  QString describeWord(uint64_t offset) const;

  Focus focus_;
  BankUse use_;  ///< Of the request in focus.
  BankRows rows_ = BankRows::Array;
  QCPAxisRect* passAxes_;
  Cells* passCells_;
  QCPMarginGroup* margins_;
};

}  // namespace warpdial::ui
