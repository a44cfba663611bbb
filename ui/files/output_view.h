// What the kernel computed: its buffers and its printf, to be looked at, saved, or set against a file or another
// kernel.
#pragma once

#include <QWidget>

#include "ui/model/debug_model.h"

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;
class QPlainTextEdit;
class QTableView;

namespace warpdial::ui {

class OutputView : public QWidget {
 public:
  OutputView(ExperimentModel& experiment, DebugModel& debug);

  /// The outputs are computed only while they are wanted.
  void setWanted(bool wanted);
  void compareWith(CompareWith other);

 private:
  class Elements;
  /// Lists the result's buffers. Their contents arrive later, through `present`.
  void expect(const Result& result);
  void present(InspectedOutputs computed);
  void showChosen();
  void fillMenu(const Plan& plan);
  void askAndSave();

  ExperimentModel* experiment_;
  bool wanted_ = false;
  QComboBox* buffer_;
  QPushButton* save_;
  QPushButton* compare_;
  QLabel* verdict_;
  QStackedWidget* pages_;
  QTableView* table_;
  QPlainTextEdit* printed_;
  Elements* elements_;
  InspectedOutputs computed_;
  CompareWith compareWith_;
  std::string kernel_;
};

}  // namespace warpdial::ui
