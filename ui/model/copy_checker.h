// Checks each result of an edited copy of a catalogue kernel against its original, off the window's thread.
#pragma once

#include "ui/model/experiment_model.h"

namespace warpdial::ui {

/// What it finds goes into Scene::answer.
class CopyChecker : public QObject {
 public:
  explicit CopyChecker(ExperimentModel& experiment);

  bool isChecking() const { return isChecking_; }

 private:
  void followResult();

  ExperimentModel* experiment_;
  bool isChecking_ = false;
};

}  // namespace warpdial::ui
