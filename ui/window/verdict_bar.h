// The verdict of the result on screen, with the progress of the check of its whole grid.
#pragma once

#include <QTimer>
#include <QWidget>

#include "ui/model/experiment_model.h"

class QLabel;

namespace warpdial::ui {

class VerdictBar : public QWidget {
 public:
  explicit VerdictBar(ExperimentModel& experiment);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void showVerdict();
  void showProgress();

  ExperimentModel* experiment_;
  QLabel* verdict_;
  QLabel* progress_;
  QTimer polling_;
};

}  // namespace warpdial::ui
