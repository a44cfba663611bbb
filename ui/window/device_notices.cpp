#include "ui/window/device_notices.h"

#include "ui/shell/doctor_dialog.h"

namespace warpdial::ui {

DeviceNotices::DeviceNotices(ExperimentModel& experiment, Banners& banners)
    : device_(&experiment.device()), results_(&experiment.results()), banners_(&banners) {
  connect(device_, &DeviceModel::changed, this, &DeviceNotices::showHold);
  connect(device_, &DeviceModel::opened, this, &DeviceNotices::offerCompiler);
  connect(results_, &ResultModel::refusalChanged, this, &DeviceNotices::offerCompiler);
}

void DeviceNotices::showHold() {
  if (!device_->isHeld()) {
    banners_->withdraw("held");
    return;
  }
  banners_->post("held", "Nothing runs on a GPU until you ask. Times are as recorded, or estimated.",
                 {{.name = "measure", .text = "Measure on a GPU", .run = [this] { device_->chooseGpu(); }}});
}

/// Much works with no compiler, so it is offered only once something has been refused.
void DeviceNotices::offerCompiler() {
  if (device_->current().hasCompiler || results_->refusal().empty()) return;
  banners_->post("found",
                 "NVRTC, NVIDIA's compiler library, was not found. The block and grid sliders and the lessons work; "
                 "other knobs, your own files and a GPU need it.",
                 {{.name = "install", .text = "Install it…", .run = [this] { showDoctor(); }}});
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
