// What a program printed. Of a long output it shows the start and the end, and all of it can be saved.
#pragma once

#include <QPlainTextEdit>

#include "ui/model/program_model.h"

namespace warpdial::ui {

class RunOutput : public QPlainTextEdit {
 public:
  explicit RunOutput(const ProgramModel& program);

  void showRun();
  void askAndSave();

 protected:
  void changeEvent(QEvent* event) override;

 private:
  const ProgramModel* program_;
  bool followsEnd_ = true;
  // What is shown.
  std::string output_;
  std::string errorOutput_;
};

}  // namespace warpdial::ui
