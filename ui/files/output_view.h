// What the kernel computed: its buffers and its printf, to be looked at, saved, or set against a file or another
// kernel.
#pragma once

#include <QWidget>

#include "ui/model/debug_model.h"

class QComboBox;
class QLabel;
class QSpinBox;
class QPushButton;
class QStackedWidget;
class QPlainTextEdit;
class QTableView;

namespace warpdial::ui {

class OutputElements;

class OutputView : public QWidget {
 public:
  OutputView(ExperimentModel& experiment, DebugModel& debug);

  /// The outputs are computed only while they are wanted.
  void setWanted(bool wanted);
  void compareWith(CompareWith other);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  /// Lists the result's buffers. Their contents arrive later, through `present`.
  void expect(const Result& result);
  void present(InspectedOutputs computed);
  void showChosen();
  /// `position` is the buffer's in the experiment.
  void showElements(const Output& output, size_t position);
  void sizeCells();
  void goToWriter(uint64_t element);
  void fillMenu(const Plan& plan);
  void askAndSave();

  ExperimentModel* experiment_;
  DebugModel* debug_;
  bool wanted_ = false;
  QComboBox* buffer_;
  QPushButton* save_;
  QPushButton* compare_;
  QLabel* verdict_;
  QStackedWidget* pages_;
  QTableView* table_;
  QPlainTextEdit* printed_;
  OutputElements* elements_;
  InspectedOutputs computed_;
  CompareWith compareWith_;
  QSpinBox* columns_;
  QLabel* shape_;
  QLabel* madeUp_;
  QPushButton* firstWrong_;
  std::map<std::string, int> chosenColumns_;  ///< By buffer, where the user has set them.
  std::string kernel_;
};

}  // namespace warpdial::ui
