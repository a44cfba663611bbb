// Tells whether the host code certainly makes a launch with the numbers that HostReader finds. The reader takes a
// default where it must, which is right for a picture, but no ground for blaming the file.
#pragma once

#include "engine/source/launches.h"

namespace warpdial::source {

/// Whether `part`, the grid, the block or the shared bytes of `site`, can have only one value, and nothing keeps the
/// launch from being made with it.
bool isCertain(const Unit& unit, const LaunchSite& site, Tokens part);

/// The most dynamic shared memory that `cudaFuncSetAttribute` allows the kernel by the time of this launch: 0 where it
/// is never called for it, and absent where that cannot be told.
std::optional<uint64_t> optedInSharedBytes(const Unit& unit, const LaunchSite& site);

}  // namespace warpdial::source
