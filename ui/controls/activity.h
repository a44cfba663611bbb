// A progress bar and a Cancel button, which appear once work has gone on for half a second.
#pragma once

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>
#include <functional>
#include <optional>

#include "ui/model/experiment_model.h"

class QProgressBar;

namespace warpdial::ui {

class Activity : public QWidget {
 public:
  explicit Activity(ExperimentModel& experiment);

 private:
  void begin();
  void poll();

  ExperimentModel* experiment_;
  QProgressBar* bar_;
  QTimer polling_;
  QElapsedTimer since_;
};

}  // namespace warpdial::ui
