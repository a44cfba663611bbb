// The left side of the window: the controls, the present point in figures, and the Pin and Find best buttons.
#pragma once

#include <QWidget>

#include "ui/controls/control_panel.h"
#include "ui/controls/readout.h"
#include "ui/model/experiment_model.h"

namespace warpdial::ui {

class SidePanel : public QWidget {
 public:
  explicit SidePanel(ExperimentModel& experiment);

  ControlPanel& controls() const { return *controls_; }
  Readout& readout() const { return *readout_; }

 private:
  ControlPanel* controls_;
  Readout* readout_;
};

}  // namespace warpdial::ui
