// What the simulated GPU says of itself.
#pragma once

#include "engine/program/runtime/call.h"

namespace warpdial::runtime {

/// Fails for a number that is no attribute's.
int attributeOf(cudaDeviceAttr attribute);

cudaDeviceProp deviceProperties();

/// Clusters and tensor maps came with it.
inline bool isHopperOrLater() { return welcome().profile.architecture >= 90; }

/// For a call that tunes a cache, which changes no result.
inline void noteCacheHint() { note("The estimates leave out the program's preferences for the L1 and L2 caches."); }

/// The most urgent priority of a stream. The least urgent is 0.
constexpr int kGreatestPriority = -5;

}  // namespace warpdial::runtime
