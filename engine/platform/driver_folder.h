// Where the system's loader finds NVIDIA's driver.
#pragma once

#include <optional>
#include <string>

namespace warpdial {

/// Absent where no driver is installed.
std::optional<std::string> findDriverFolder();

}  // namespace warpdial
