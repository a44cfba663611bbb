// Chooses what an experiment is for: a live GPU, here or behind a runner, or a stored profile with its recordings.
#pragma once

#include <memory>

#include "engine/gpu/gpu.h"

namespace warpdial {

namespace runner {
class Connection;
}

struct DeviceRequest {
  std::string id{};  ///< A GPU's number, a stored profile or a profile's file. Empty: the first GPU, else the default.
  std::optional<uint64_t> memoryCapBytes{};
  std::shared_ptr<runner::Connection> remote{};  ///< Its GPUs stand in for this machine's.
  bool onlyOwnCode = false;                      ///< No catalogue kernel will run, so this process needs no context.
};

struct Device {
  Profile profile;
  std::shared_ptr<Gpu> gpu;        ///< Null for a stored profile.
  std::string whyNoGpu;            ///< Where a GPU was looked for in vain.
  std::shared_ptr<Gpu> guarded{};  ///< The same GPU in a runner, for users' code.
  std::vector<FoundGpu> choices{};
};

/// The command is the user's own: no file ever supplies it. `onNews` hears what it says while it starts.
std::shared_ptr<runner::Connection> connectTo(const std::string& command, std::optional<double> patienceSeconds,
                                              std::function<void(std::string_view)> onNews);

GpuSurvey surveyDevices(const DeviceRequest& request, const std::stop_token& stop = {});

/// Fails only where the device, or a runner, was asked for by name.
Device openDevice(const DeviceRequest& request, const std::stop_token& stop = {});

/// A device's profile, found without making a context on any GPU. Here an empty id means the default profile.
Profile describeDevice(const DeviceRequest& request);

}  // namespace warpdial
