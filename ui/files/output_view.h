// What the kernel computed: its buffers and its printf, to be looked at, saved, or set against a file or another
// kernel.
#pragma once

#include <QWidget>

#include "engine/explore/explorer.h"

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;
class QPlainTextEdit;
class QTableView;

namespace warpdial::ui {

class OutputView : public QWidget {
 public:
  OutputView();

  /// The buffers follow.
  void expect(const Result& result);
  void present(Computed computed);
  /// Nothing more will come for the result that is expected.
  void stopWaiting();
  const Yardstick& yardstick() const { return yardstick_; }
  void compareWith(Yardstick yardstick);

  std::function<void()> onCompare;

 private:
  class Elements;
  void showChosen();
  void fillMenu(const Plan& plan);
  void askAndSave();

  QComboBox* buffer_;
  QPushButton* save_;
  QPushButton* compare_;
  QLabel* verdict_;
  QStackedWidget* pages_;
  QTableView* table_;
  QPlainTextEdit* printed_;
  Elements* elements_;
  Computed computed_;
  Yardstick yardstick_;
  std::string kernel_;
};

}  // namespace warpdial::ui
