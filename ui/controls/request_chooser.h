// A button that names the request that the views draw. It opens the controls for its access, warp, iteration and block.
#pragma once

#include <QPushButton>

#include "ui/model/experiment_model.h"

class QComboBox;
class QDoubleSpinBox;
class QSpinBox;

namespace warpdial::ui {

class RequestChooser : public QPushButton {
 public:
  explicit RequestChooser(ExperimentModel& experiment);

 private:
  void makeMenu();
  void connectControls();
  void present();
  void listAccesses(const Scene& scene);

  ExperimentModel* experiment_;
  QComboBox* access_;
  QSpinBox* warp_;
  QSpinBox* iteration_;
  QDoubleSpinBox* block_;
  QPushButton* worst_;
  QStringList accesses_;
};

}  // namespace warpdial::ui
