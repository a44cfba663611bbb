// The Run button of a file that is a program, with its arguments and its standard input.
#pragma once

#include <QWidget>

#include "ui/model/program_model.h"

class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace warpdial::ui {

/// It is hidden while there is nothing to run.
class RunBar : public QWidget {
 public:
  RunBar(ProgramModel& program, QWidget* parent);

 private:
  void showState();

  ProgramModel* program_;
  QPushButton* run_;
  QLineEdit* arguments_;
  QPushButton* inputButton_;
  QPlainTextEdit* input_;
};

}  // namespace warpdial::ui
