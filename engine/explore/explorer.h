// The engine as a window sees it: requests go in, and updates come out as each is ready. No call waits.
#pragma once

#include <functional>
#include <variant>

#include "engine/explore/latest_worker.h"
#include "engine/explore/search.h"
#include "engine/explore/studies.h"

namespace warpdial {

struct ExploreRequest {
  std::shared_ptr<const Manifest> manifest;
  Settings settings;
  std::string axis;  ///< Of the bandwidth curve.
  std::optional<uint64_t> shownBlock;
  StudyRequest studies;   ///< They follow the curve.
  bool findBest = false;  ///< In place of the curve, a Best follows the pictures after each point that is tried.
};

struct DeviceUpdate {
  Profile profile;
  bool live = false;
  std::string whyNoGpu;
};

struct Refusal {
  std::string message;
};

struct Pictures {
  std::shared_ptr<const Result> result;
  Axis axis;  ///< Of the curve that will follow.
};

struct Update {
  /// What Explorer::request returned; 0 for a DeviceUpdate. A curve always follows the Pictures of its generation.
  uint64_t generation = 0;
  std::variant<DeviceUpdate, Refusal, Pictures, Curve, Best, Studies> content;
};

class Explorer {
 public:
  using OpenDevice = std::function<Device()>;
  using Listener = std::function<void(Update)>;

  /// Both functions are called on the explorer's own threads. Until the device is open, pictures are for the default
  /// profile; a request made after the DeviceUpdate is for the device.
  Explorer(OpenDevice open, Listener listener);

  /// Replaces all earlier requests. One that is refused leaves the last good one's measurements running.
  uint64_t request(const ExploreRequest& request);

  /// What has been reported stays valid.
  void stopMeasuring() { measuring_.submit(nullptr); }

 private:
  void openDevice(const OpenDevice& open);
  void draw(uint64_t generation, const ExploreRequest& request, const std::stop_token& stop);
  void compileNeighbours(const Plan& plan, const Axis& moved, const std::stop_token& stop);
  void study(uint64_t generation, const Plan& plan, const Axis& axis, StudyRequest request,
             const std::stop_token& stop);
  void search(uint64_t generation, const Plan& plan, const std::stop_token& stop);
  void measure(uint64_t generation, const Plan& plan, const Axis& axis, const std::stop_token& stop);

  Listener listener_;
  Compiler compiler_;
  uint64_t generation_ = 0;

  std::mutex profileMutex_;
  std::optional<Profile> profile_;  ///< Set once, after `meter_`.

  // For the measuring thread alone, once the device is open.
  std::optional<Meter> meter_;
  std::map<std::pair<const Manifest*, Settings>, Measurement> remembered_;

  LatestWorker measuring_;
  LatestWorker drawing_;
  std::jthread opening_;
};

}  // namespace warpdial
