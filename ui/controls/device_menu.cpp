#include "ui/controls/device_menu.h"

#include "engine/base/files.h"
#include "engine/explore/calibration.h"
#include "ui/dialogs.h"
#include "ui/qt_text.h"

namespace warpdial::ui {

DeviceMenu::DeviceMenu(DeviceRequest request, QWidget* parent)
    : QMenu("&Device", parent), request_(std::move(request)) {
  setObjectName("devices");
  present({});
}

void DeviceMenu::connectRunner(const std::string& command) {
  known_[1].clear();
  request_.remote = connection_ = connectTo(command, {}, [this](std::string_view news) {
    QMetaObject::invokeMethod(
        this, [this, text = qs(news)] { onNews(text); }, Qt::QueuedConnection);
  });
}

void DeviceMenu::choose(const std::string& id, bool remote) {
  usesSaved_ = false;
  request_.id = id;
  request_.remote = remote ? connection_ : nullptr;
  onChange();
}

void DeviceMenu::offerSaved(const Profile& profile) {
  saved_ = profile;
  usesSaved_ = true;
}

void DeviceMenu::chooseGpu() { choose(parseInteger(request_.id) ? request_.id : "", isRemote()); }

Explorer::OpenDevice DeviceMenu::opener() const {
  return [request = request_, saved = saved_, usesSaved = usesSaved_](const std::stop_token& stop) {
    Device device = usesSaved ? Device() : openDevice(request, stop);
    if (saved && (usesSaved || !device.whyNoGpu.empty())) device.profile = *saved;
    return device;
  };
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
  connectRunner(command.toStdString());
  choose({}, true);
}

void DeviceMenu::askForProfile() {
  const std::string path = askForFile(parentWidget(), "Load a GPU profile", "Profiles (*.json)");
  if (!path.empty() && attempt(parentWidget(), "Not loaded", [&] { loadProfile(path); })) choose(path, false);
}

void DeviceMenu::startCalibration() {
  progress_ = new QProgressDialog("Starting…", "Cancel", 0, kCalibrationSteps, parentWidget());
  progress_->setWindowTitle("Calibrating");
  progress_->setWindowModality(Qt::WindowModal);
  progress_->setMinimumWidth(360);
  connect(progress_, &QProgressDialog::canceled, this, [this] { showCalibration({.ended = true}); });
  progress_->show();
  onCalibrate();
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
  onCalibrated();
  if (const auto& profile = calibration.profile) {
    const std::string path = askForNewFile(parentWidget(), "Save the profile", {"Profile (*.json)"}, qs(profile->id));
    if (!path.empty()) attempt(parentWidget(), "Not saved", [&] { writeFile(path, serialise(*profile)); });
  } else if (!calibration.text.empty()) {
    ask(parentWidget(), "Not calibrated", sentence(calibration.text), QMessageBox::Ok);
  }
}

void DeviceMenu::present(const DeviceUpdate& device) {
  if (device.live) known_[isRemote() ? 1 : 0] = device.choices;
  for (QAction* action : actions()) {
    removeAction(action);
    action->deleteLater();
  }
  const auto add = [&](const std::string& label, const std::string& id, bool remote, bool inUse) {
    QAction* action = addAction(plainLabel(qs(label)));
    action->setCheckable(true);
    action->setChecked(inUse);
    connect(action, &QAction::triggered, this, [this, id, remote] { choose(id, remote); });
    return action;
  };
  for (const bool remote : {false, true}) {
    const std::string_view where = remote ? "Remote" : "Local";
    const auto& gpus = known_[remote ? 1 : 0];
    if (gpus.empty() && (!remote || connection_)) add(fmt::format("{} GPU", where), {}, remote, false);
    for (const FoundGpu& gpu : gpus) {
      const bool inUse = device.live && remote == isRemote() && gpu.profile.id == device.profile.id;
      add(fmt::format("{} GPU {}: {}", where, gpu.profile.id, gpu.profile.name), gpu.profile.id, remote, inUse)
          ->setEnabled(!gpu.problem);
    }
  }
  connect(addAction("Connect to a &remote GPU…"), &QAction::triggered, this, [this] { askForRunner(); });
  QAction* calibrate = addAction("&Calibrate this GPU…");
  calibrate->setObjectName("calibrate");
  calibrate->setEnabled(device.live);
  connect(calibrate, &QAction::triggered, this, [this] { startCalibration(); });
  addSeparator();
  const bool showsSaved = saved_ && !device.live && (usesSaved_ || !device.whyNoGpu.empty());
  if (saved_) {
    QAction* action = addAction(plainLabel(qs("As saved: " + saved_->name)));
    action->setCheckable(true);
    action->setChecked(showsSaved);
    connect(action, &QAction::triggered, this, [this] {
      usesSaved_ = true;
      onChange();
    });
  }
  for (const Profile& profile : storedProfiles()) {
    const std::string_view remark = profile.calibrated ? "" : (profile.rates ? ", not calibrated" : ", limits only");
    add(fmt::format("Stored: {}{}", profile.name, remark), profile.id, false,
        !device.live && !showsSaved && profile.id == device.profile.id);
  }
  connect(addAction("&Load a profile…"), &QAction::triggered, this, [this] { askForProfile(); });
}

}  // namespace warpdial::ui
