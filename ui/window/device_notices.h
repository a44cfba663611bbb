// The banners about the machine: what a first start found, that NVRTC is missing, and that the GPU is being held.
#pragma once

#include "ui/model/device_model.h"
#include "ui/shell/banners.h"
#include "ui/shell/preferences.h"

namespace warpdial::ui {

class DoctorDialog;

class DeviceNotices : public QObject {
 public:
  DeviceNotices(DeviceModel& device, Banners& banners, Preferences& preferences);

  /// What was found on this machine, in full.
  void showDoctor();

 private:
  void showHold();
  void greet();

  DeviceModel* device_;
  Banners* banners_;
  Preferences* preferences_;
  DoctorDialog* doctor_ = nullptr;
};

}  // namespace warpdial::ui
