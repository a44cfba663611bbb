#include "ui/controls/device_menu.h"

#include <QProgressDialog>

#include "engine/measure/calibration.h"
#include "engine/platform/files.h"
#include "ui/model/qt_text.h"
#include "ui/shell/dialogs.h"

namespace warpdial::ui {

DeviceMenu::DeviceMenu(ExperimentModel& experiment, QWidget* parent)
    : QMenu("&Device", parent), experiment_(&experiment), device_(&experiment.device()) {
  setObjectName("devices");
  connect(device_, &DeviceModel::changed, this, &DeviceMenu::fill);
  connect(experiment_, &ExperimentModel::calibrationProgressed, this, &DeviceMenu::showCalibration);
  fill();
}

void DeviceMenu::askForRunner() {
  QSettings settings;
  bool accepted = false;
  const QString command =
      QInputDialog::getText(parentWidget(), "Use a remote GPU",
                            "A command that starts warpdial-runner on the machine with the GPU:", QLineEdit::Normal,
                            settings.value("runner", "ssh HOST warpdial-runner").toString(), &accepted);
  if (!accepted || command.trimmed().isEmpty()) return;
  settings.setValue("runner", command);
  device_->connectRunner(command.toStdString());
  device_->choose({}, GpuPlace::Remote);
}

void DeviceMenu::askForProfile() {
  const std::string path = askForFile(parentWidget(), "Load a GPU profile", "Profiles (*.json)");
  if (!path.empty() && attempt(parentWidget(), "Not loaded", [&] { loadProfile(path); }))
    device_->choose(path, GpuPlace::Local);
}

void DeviceMenu::startCalibration() {
  progress_ = new QProgressDialog("Starting…", "Cancel", 0, kCalibrationSteps, parentWidget());
  progress_->setWindowTitle("Calibrating");
  progress_->setWindowModality(Qt::WindowModal);
  progress_->setMinimumWidth(360);
  connect(progress_, &QProgressDialog::canceled, this, [this] { showCalibration({.ended = true}); });
  progress_->show();
  experiment_->calibrate();
}

void DeviceMenu::showCalibration(const Calibrating& calibration) {
  if (progress_ == nullptr) return;
  if (!calibration.ended) {
    progress_->setLabelText(qformat("Measuring {}…", calibration.text));
    progress_->setValue(calibration.done);
    return;
  }
  progress_->hide();
  std::exchange(progress_, nullptr)->deleteLater();
  experiment_->refresh();
  if (const auto& profile = calibration.profile) {
    const std::string path = askForNewFile(parentWidget(), "Save the profile", {"Profile (*.json)"}, qs(profile->id));
    if (!path.empty()) attempt(parentWidget(), "Not saved", [&] { writeFile(path, serialise(*profile)); });
  } else if (!calibration.text.empty()) {
    ask(parentWidget(), "Not calibrated", sentence(calibration.text), QMessageBox::Ok);
  }
}

QAction* DeviceMenu::addChoice(const std::string& label, bool inUse, const std::function<void()>& choose) {
  QAction* action = addAction(plainLabel(qs(label)));
  action->setCheckable(true);
  action->setChecked(inUse);
  connect(action, &QAction::triggered, this, choose);
  return action;
}

void DeviceMenu::addGpus(GpuPlace place) {
  const std::string_view where = place == GpuPlace::Remote ? "Remote" : "Local";
  const std::vector<FoundGpu>& gpus = device_->gpusAt(place);
  if (gpus.empty())
    addChoice(fmt::format("{} GPU", where), /*inUse=*/false, [this, place] { device_->choose({}, place); });
  for (const FoundGpu& gpu : gpus) {
    const std::string& id = gpu.profile.id;
    const bool inUse = device_->isLive() && place == device_->place() && id == device_->profile().id;
    const auto choose = [this, id, place] { device_->choose(id, place); };
    addChoice(fmt::format("{} GPU {}: {}", where, id, gpu.profile.name), inUse, choose)->setEnabled(!gpu.problem);
  }
}

void DeviceMenu::addProfiles() {
  if (const auto& saved = device_->savedProfile())
    addChoice("As saved: " + saved->name, device_->usesSavedProfile(), [this] { device_->chooseSavedProfile(); });
  for (const Profile& profile : storedProfiles()) {
    std::string label = "Stored: " + profile.name;
    if (!profile.calibrated) label += profile.rates ? ", not calibrated" : ", limits only";
    const bool inUse = !device_->isLive() && !device_->usesSavedProfile() && profile.id == device_->profile().id;
    addChoice(label, inUse, [this, id = profile.id] { device_->choose(id, GpuPlace::Local); });
  }
}

void DeviceMenu::fill() {
  for (QAction* action : actions()) {
    removeAction(action);
    action->deleteLater();
  }
  addGpus(GpuPlace::Local);
  if (device_->hasRunner()) addGpus(GpuPlace::Remote);
  connect(addAction("Connect to a &remote GPU…"), &QAction::triggered, this, &DeviceMenu::askForRunner);
  QAction* calibrate = addAction("&Calibrate this GPU…");
  calibrate->setObjectName("calibrate");
  calibrate->setEnabled(device_->isLive());
  connect(calibrate, &QAction::triggered, this, &DeviceMenu::startCalibration);
  addSeparator();
  addProfiles();
  connect(addAction("&Load a profile…"), &QAction::triggered, this, &DeviceMenu::askForProfile);
}

}  // namespace warpdial::ui
