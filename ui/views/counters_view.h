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

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void present();

  ExperimentModel* experiment_;
  QPushButton* read_;
  QTextBrowser* text_;
};

}  // namespace warpdial::ui
