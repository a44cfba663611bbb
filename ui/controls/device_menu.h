// Chooses the GPU: one of this machine's, one behind a runner, or a stored profile.
#pragma once

#include <QMenu>
#include <QProgressDialog>

#include "engine/explore/explorer.h"

namespace warpdial::ui {

class DeviceMenu : public QMenu {
 public:
  DeviceMenu(DeviceRequest request, QWidget* parent);

  /// The connection lasts until another is made, or the window closes.
  void connectRunner(const std::string& command);
  void choose(const std::string& id, bool remote);
  /// The GPU of an opened experiment joins the menu, and stands in where no other is found.
  void offerSaved(const Profile& profile);
  /// Goes back to the GPU that was asked for, or else to the first.
  void chooseGpu();
  Explorer::OpenDevice opener() const;
  bool isRemote() const { return request_.remote != nullptr; }
  void present(const DeviceUpdate& device);

  void showCalibration(const Calibrating& calibration);

  std::function<void()> onChange;
  std::function<void()> onCalibrate;
  /// Also when it fails or is cancelled.
  std::function<void()> onCalibrated;
  /// What a runner's command says while it starts.
  std::function<void(const QString&)> onNews;

 private:
  void askForRunner();
  void askForProfile();
  void startCalibration();

  QProgressDialog* progress_ = nullptr;
  DeviceRequest request_;
  std::optional<Profile> saved_;
  bool usesSaved_ = false;
  std::shared_ptr<runner::Connection> connection_;
  std::array<std::vector<FoundGpu>, 2> known_;  ///< This machine's GPUs, and the runner's.
};

}  // namespace warpdial::ui
