// The verdict in the top bar. A click opens the findings.
#pragma once

#include <QPushButton>
#include <QTimer>

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

class VerdictChip : public QPushButton {
 public:
  VerdictChip(ExperimentModel& experiment, QWidget* parent);

 private:
  void showSoon();
  void showNow();

  ExperimentModel* experiment_;
  QTimer patience_;
};

}  // namespace warpdial::ui
