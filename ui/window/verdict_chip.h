// The verdict in the top bar. A click opens the findings.
#pragma once

#include <QPushButton>
#include <QTimer>

#include "ui/model/practice_model.h"

namespace warpdial::ui {

class VerdictChip : public QPushButton {
 public:
  VerdictChip(ExperimentModel& experiment, const PracticeModel& practice, QWidget* parent);

 private:
  VerdictSummary presentVerdict() const;
  void showSoon();
  void showNow();

  ExperimentModel* experiment_;
  const PracticeModel* practice_;
  QTimer patience_;
};

}  // namespace warpdial::ui
