// Turns Warpdial's tensor maps into the driver's.
#pragma once

#include <cstddef>
#include <span>

namespace warpdial {

constexpr int kFirstWithTensorMaps = 90;

/// Each marked map among the bytes, whose address must be the GPU's by now, is made again by the driver.
void remakeTensorMaps(std::span<std::byte> bytes);

}  // namespace warpdial
