// The GPU's own counters beside the traced ones.
#pragma once

#include <QWidget>

#include "ui/model/experiment_model.h"

class QPushButton;
class QTextBrowser;

namespace warpdial::ui {

class CountersView : public QWidget {
 public:
  explicit CountersView(ExperimentModel& experiment);

 private:
  /// The counts are absent for a new launch: the counters of an earlier one must not stay on screen.
  void present(const std::optional<Validation>& counted);

  QPushButton* read_;
  QTextBrowser* text_;
};

}  // namespace warpdial::ui
