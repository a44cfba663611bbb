#include "ui/window/device_notices.h"

#include "ui/model/qt_text.h"
#include "ui/shell/doctor_dialog.h"

namespace warpdial::ui {

DeviceNotices::DeviceNotices(DeviceModel& device, Banners& banners, Preferences& preferences)
    : device_(&device), banners_(&banners), preferences_(&preferences) {
  connect(&device, &DeviceModel::changed, this, &DeviceNotices::showHold);
  connect(&device, &DeviceModel::opened, this, &DeviceNotices::greet);
}

void DeviceNotices::showHold() {
  if (!device_->isHeld()) {
    banners_->withdraw("held");
    return;
  }
  banners_->post("held", "Nothing runs on a GPU until you ask. Times are as recorded, or estimated.",
                 {{.name = "measure", .text = "Measure on a GPU", .run = [this] { device_->chooseGpu(); }}});
}

void DeviceNotices::greet() {
  const DeviceUpdate& device = device_->current();
  const auto examine = [this] { showDoctor(); };
  if (!device.hasCompiler) {
    banners_->post(
        "found",
        "NVRTC, NVIDIA's compiler library, was not found. The block and grid sliders and the lessons work; other "
        "knobs, your own files and a GPU need it.",
        {{.name = "details", .text = "Install it…", .run = examine}});
    return;
  }
}

void DeviceNotices::showDoctor() {
  if (doctor_ == nullptr) {
    doctor_ = new DoctorDialog(banners_->window());
    connect(doctor_, &DoctorDialog::nvrtcInstalled, this, [this] {
      banners_->withdraw("found");
      device_->open();
    });
  }
  doctor_->examine();
}

}  // namespace warpdial::ui
