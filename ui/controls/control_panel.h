// The card of sliders. It shows those that matter now, and folds the rest away under "More".
#pragma once

#include "ui/controls/axis_control.h"
#include "ui/model/experiment_model.h"

class QCheckBox;
class QScrollArea;

namespace warpdial::ui {

class ControlPanel : public Card {
 public:
  explicit ControlPanel(ExperimentModel& experiment);

  /// The axes that a lesson's step is about.
  void setWantedAxes(const std::vector<std::string>& axes);
  QSize sizeHint() const override;

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void makeControls();
  QCheckBox* makeAutomaticBox(const Axis& axis);
  void connectSearch();
  bool isNeeded(const Axis& axis) const;
  void fold();
  void unfoldNeeded();
  void showValues();
  void showAutomaticValues();
  void showLaunch();

  ExperimentModel* experiment_;
  SettingsModel* settings_;
  QScrollArea* scroll_;
  QPushButton* more_;
  Label* launch_;
  QPushButton* best_;
  QCheckBox* fit_ = nullptr;
  QCheckBox* follow_ = nullptr;
  std::vector<AxisControl*> controls_;
  std::vector<std::string> wantedAxes_;
  /// The rows in sight. A row stays until the kernel or the lesson's step changes, so that none moves under the
  /// pointer.
  std::set<std::string> unfolded_;
};

}  // namespace warpdial::ui
