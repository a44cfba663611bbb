// Chooses the points of a recording, and measures them.
#pragma once

#include <functional>
#include <vector>

#include "engine/explore/meter.h"

namespace warpdial {

/// Around each of the manifest's anchors: every axis, every power-of-two block, and every pair of knobs of which one
/// has few values. The settings are resolved and distinct.
std::vector<Settings> recordingPoints(const Manifest& manifest, const Profile& profile);

/// Fails if any result is wrong.
Recording record(const std::shared_ptr<const Manifest>& manifest, Meter& meter,
                 const std::function<void(size_t done, size_t total)>& progress);

}  // namespace warpdial
