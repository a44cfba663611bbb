// The banners about the machine: that NVRTC is needed and missing, and that the GPU is being held.
#pragma once

#include "ui/model/experiment_model.h"
#include "ui/shell/banners.h"

namespace warpdial::ui {

class DoctorDialog;

class DeviceNotices : public QObject {
 public:
  DeviceNotices(ExperimentModel& experiment, Banners& banners);

  /// What was found on this machine, in full.
  void showDoctor();

 private:
  void showHold();
  void offerCompiler();

  DeviceModel* device_;
  const ResultModel* results_;
  Banners* banners_;
  DoctorDialog* doctor_ = nullptr;
};

}  // namespace warpdial::ui
