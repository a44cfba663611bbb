// The kernel picker and every slider.
#pragma once

#include <QWidget>

#include "ui/controls/axis_control.h"
#include "ui/model/settings_model.h"

class QCheckBox;
class QComboBox;
class QScrollArea;

namespace warpdial::ui {

class ControlPanel : public QWidget {
 public:
  explicit ControlPanel(SettingsModel& settings);

  /// A script that has not run has nothing to set.
  void setKnobsEnabled(bool enabled);

 protected:
  void changeEvent(QEvent* event) override;

 private:
  void listKernels();
  void makeControls();
  void addFitBox(QGridLayout& layout);
  void addFollowBox(QGridLayout& layout);
  void showValues();
  void showAutomaticValues();

  SettingsModel* settings_;
  QComboBox* picker_;
  QLabel* summary_;
  QScrollArea* scroll_;
  QCheckBox* fit_ = nullptr;
  QCheckBox* follow_ = nullptr;
  std::vector<AxisControl*> controls_;
};

}  // namespace warpdial::ui
