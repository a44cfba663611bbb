// Installs NVIDIA's wheels of NVRTC, nvcc and CUDA's headers for this user, with pip and with no root.
#pragma once

#include <filesystem>
#include <stop_token>
#include <string>

namespace warpdial {

/// What would be fetched, and where it would go.
std::string describeWheels(int major);

/// Installs the wheels, and returns their folder. A failure, or Cancelled, leaves any earlier wheels as they were.
std::filesystem::path installWheels(int major, const std::stop_token& stop = {});

}  // namespace warpdial
