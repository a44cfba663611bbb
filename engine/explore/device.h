// Chooses what an experiment is for: a live GPU, or a stored profile with its recordings.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "engine/gpu/gpu.h"

namespace warpdial {

struct DeviceRequest {
  std::string id;  ///< Empty: the first GPU that works, else the default profile.
  std::optional<uint64_t> memoryCapBytes;
};

struct Device {
  Profile profile;
  std::shared_ptr<Gpu> gpu;  ///< Null for a stored profile.
  std::string whyNoGpu;      ///< Where a GPU was looked for in vain.
};

/// Fails only where the device was asked for by name.
Device openDevice(const DeviceRequest& request);

/// The limits alone, with no context on any GPU. Here an empty id means the default profile.
Profile describeDevice(const DeviceRequest& request);

}  // namespace warpdial
