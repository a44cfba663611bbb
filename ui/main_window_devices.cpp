// The window's part in choosing a GPU, in keeping away from one, and in saying what the machine lacks.
#include "ui/controls/control_panel.h"
#include "ui/controls/device_menu.h"
#include "ui/main_window.h"
#include "ui/qt_text.h"
#include "ui/shell/activity.h"
#include "ui/shell/banners.h"
#include "ui/shell/doctor_dialog.h"

namespace warpdial::ui {

void MainWindow::connectDevices() {
  devices_->onNews = [this](const QString& news) {
    if (connecting_ != 0) deviceStatus_->setText("Connecting: " + news);
  };
  devices_->onChange = [this] {
    openDevice_ = nullptr;
    openDevice();
  };
  devices_->onCalibrate = [this] { requested_ = answered_ = explorer_.calibrate(controls_->catalogue()); };
  devices_->onCalibrated = [this] { request(); };
}

void MainWindow::openDevice() {
  deviceStatus_->setText(devices_->isRemote() ? "Connecting…" : "Looking for a GPU…");
  connecting_ = explorer_.useDevice(openDevice_ ? openDevice_ : devices_->opener());
  activity_->begin();
}

void MainWindow::receiveDevice(const DeviceUpdate& device) {
  connecting_ = 0;
  live_ = device.live;
  profile_ = device.profile;
  devices_->present(device);
  scene_.studies = {};
  banners_->withdraw("held");
  const std::string why = device.whyNoGpu.empty() ? "" : " No GPU: " + device.whyNoGpu;
  deviceStatus_->setText(
      device.live ? qformat("Measuring on {}{}", profile_.name, devices_->isRemote() ? ", through the runner" : "")
                  : qformat("Stored profile of {}.{}", profile_.name, why));
  deviceStatus_->setToolTip(plainTip(deviceStatus_->text()));
  deviceStatus_->setText(deviceStatus_->text().section(" (lib", 0, 0));  // The loader's own words are for the tooltip.
  greet(device);
  controls_->manifest()->file ? reopen() : request();
}

void MainWindow::holdGpu(const Profile& profile) {
  connecting_ = 0;
  live_ = false;
  profile_ = profile;
  explorer_.useProfile(profile_);
  devices_->offerSaved(profile_);
  devices_->present({profile_, false, {}});
  deviceStatus_->setText(qformat("Stored profile of {}.", profile_.name));
  deviceStatus_->setToolTip({});
  const auto measure = [this] { openDevice_ ? openDevice() : devices_->chooseGpu(); };
  banners_->post("held", "Nothing runs on a GPU until you ask. Times are as recorded, or estimated.",
                 {{"measure", "Measure on a GPU", measure}});
}

void MainWindow::greet(const DeviceUpdate& device) {
  const auto examine = [this] { showDoctor(); };
  if (!device.hasCompiler) {
    banners_->post(
        "found",
        "NVRTC, NVIDIA's compiler library, was not found. The block and grid sliders and the lessons work; other "
        "knobs, your own files and a GPU need it.",
        {{"details", "Install it…", examine}});
  } else if (preferences_.remembers() && !preferences_.get(Preference::Greeted).toBool()) {
    const std::string gpu = device.live ? "and the " + profile_.name
                                        : (device.whyNoGpu.empty() ? "and a stored GPU was chosen"
                                                                   : "but no GPU: times are recorded or estimated");
    banners_->post("found", qformat("NVRTC {} was found, {}.", nvrtcInfo().version(), gpu),
                   {{"details", "Details…", examine}});
    preferences_.set(Preference::Greeted, true);
  }
}

void MainWindow::showDoctor() {
  if (doctor_ == nullptr) {
    doctor_ = new DoctorDialog(this);
    doctor_->onInstalled = [this] {
      banners_->withdraw("found");
      openDevice();
    };
  }
  doctor_->examine();
}

}  // namespace warpdial::ui
