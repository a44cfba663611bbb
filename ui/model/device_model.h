// Which GPU the times are of: one of this machine's, one behind a runner, or a stored profile.
#pragma once

#include <QObject>

#include "ui/model/requests.h"

namespace warpdial::ui {

class LessonFigureModel;

enum class GpuPlace : uint8_t { Local, Remote };

class DeviceModel : public QObject {
  Q_OBJECT

 public:
  /// `fixedOpener`, if there is one, stands in for `request` until the user chooses a device.
  DeviceModel(Requests& requests, DeviceRequest request, Explorer::OpenDevice fixedOpener);
  ~DeviceModel() override;

  /// The device in use. While another is being opened, this is still the previous one.
  const DeviceUpdate& current() const { return current_; }
  const Profile& profile() const { return current_.profile; }
  bool isLive() const { return current_.live; }
  /// Whether the GPU is being kept away from, as after opening a stranger's file, until the user asks for it.
  bool isHeld() const { return held_; }
  GpuPlace place() const { return request_.remote ? GpuPlace::Remote : GpuPlace::Local; }
  bool hasRunner() const { return runner_ != nullptr; }
  /// The GPUs of this machine or of the runner. Empty until one of them has been used.
  const std::vector<FoundGpu>& gpusAt(GpuPlace where) const { return gpus_[static_cast<size_t>(where)]; }
  /// The GPU of the experiment that was last opened.
  const std::optional<Profile>& savedProfile() const { return saved_; }
  bool usesSavedProfile() const { return saved_ && !current_.live && (wantsSaved_ || !current_.whyNoGpu.empty()); }
  bool isConnecting() const { return requests_->isConnecting(); }
  /// "Measuring on NVIDIA H100", "Looking for a GPU…"
  std::string status() const;
  /// The figures of a lesson's links on this device.
  LessonFigureModel& lessonFigures() { return *lessonFigures_; }

  /// Opens the device that was last asked for, again.
  void open();
  /// An empty id is the first GPU there.
  void choose(const std::string& id, GpuPlace where);
  void chooseSavedProfile();
  /// Ends the hold: goes back to the GPU that was asked for, or else to the first.
  void chooseGpu();
  /// The connection lasts until another is made. No GPU of it is chosen yet.
  void connectRunner(const std::string& command);
  /// Stops all work, and uses that profile with no GPU.
  void hold(const Profile& profile);

 Q_SIGNALS:
  void statusChanged();
  /// The device in use has changed.
  void changed();
  /// The device has changed because `open` has finished. Emitted after `changed`.
  void opened();

 private:
  void receive(const DeviceUpdate& device);

  Requests* requests_;
  DeviceRequest request_;
  Explorer::OpenDevice fixedOpener_;
  DeviceUpdate current_{.profile = defaultProfile()};
  bool held_ = false;
  std::optional<Profile> saved_;
  bool wantsSaved_ = false;
  std::shared_ptr<runner::Connection> runner_;
  std::string runnerNews_;  ///< What the runner's command last said while starting.
  std::unique_ptr<LessonFigureModel> lessonFigures_;
  std::array<std::vector<FoundGpu>, 2> gpus_;
};

}  // namespace warpdial::ui
