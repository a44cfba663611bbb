// The models' link to the Explorer. It brings each update over to the window's thread, and drops those that a newer
// request has made stale.
#pragma once

#include <QObject>

#include "engine/schedule/explorer.h"

namespace warpdial::ui {

class Requests : public QObject {
  Q_OBJECT

 public:
  Requests();

  Compiler& compiler() { return explorer_.compiler(); }

  void explore(const ExploreRequest& request) { requested_ = explorer_.request(request); }
  void calibrate(const Catalogue& catalogue) { requested_ = answered_ = explorer_.calibrate(catalogue); }
  void openFile(const FileRequest& file) { opening_ = explorer_.open(file); }
  void openDevice(Explorer::OpenDevice open) { connecting_ = explorer_.useDevice(std::move(open)); }
  /// Stops all work. From now on nothing reaches a GPU, until openDevice.
  void useProfile(const Profile& profile);

  /// Nothing that has been asked of `explore` so far will be reported.
  void abandonResults();
  void abandonOpening() { opening_ = kNone; }
  void stopMeasuring() { explorer_.stopMeasuring(); }
  void stopAll() { explorer_.cancel(); }

  /// Whether the last call of `explore` has had its pictures, or its refusal.
  bool isAnswered() const { return answered_ == requested_; }
  bool isOpening() const { return opening_ != kNone; }
  bool isConnecting() const { return connecting_ != kNone; }
  bool isWorking() { return explorer_.isBusy(); }

  MeasurementStore& store() const { return explorer_.store(); }
  std::vector<Compiler::Build> builds() { return explorer_.builds(); }

 Q_SIGNALS:
  void deviceOpened(const DeviceUpdate& device);
  void fileOpened(const Opened& opened);
  void calibrationProgressed(const Calibrating& calibration);
  void searchProgressed(const Best& best);
  void refused(const Refusal& refusal);
  void picturesArrived(const Pictures& pictures);
  // These follow the pictures that arrived last.
  void betterPicturesArrived(const Pictures& pictures);  ///< Of a longer trace, or of nvcc's build.
  void checkProgressed(const GridCheck& check);
  void curveArrived(const Curve& curve);
  void studiesArrived(const Studies& studies);
  void fixesArrived(const std::vector<Fix>& fixes);
  void validationArrived(const Validation& validation);
  void outputsArrived(const InspectedOutputs& outputs);

 private:
  static constexpr uint64_t kNone = 0;

  void receive(const Update& update);
  void receivePictures(uint64_t generation, const Pictures& pictures);
  void receiveDetail(const Update& update);

  // The explorer numbers its requests, and each update has the number, or generation, of the one that it answers.
  uint64_t requested_ = kNone;
  uint64_t answered_ = kNone;
  uint64_t shown_ = kNone;      ///< The generation of the pictures that arrived last.
  uint64_t abandoned_ = kNone;  ///< This generation and all before it are never shown.
  uint64_t opening_ = kNone;
  uint64_t connecting_ = kNone;

  Explorer explorer_;
};

}  // namespace warpdial::ui
