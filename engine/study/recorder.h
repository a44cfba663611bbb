// Chooses the points of a recording, and measures them.
#pragma once

#include <functional>
#include <vector>

#include "engine/measure/benchmarker.h"
#include "engine/study/curve.h"

namespace warpdial {

/// Around the default settings and the manifest's anchors: every axis, and every knob at each choice of another. Around
/// the anchors, every power-of-two block too. And the curve of each link of the lesson. The settings are resolved,
/// distinct, and meet the manifest's requirements.
std::vector<Settings> recordingPoints(const Manifest& manifest, const Profile& profile);

/// The points are those of the kernel as fitted to the GPU.
/// Fails if a result is wrong that is not meant to be: at any settings for a built-in kernel, and else at the defaults.
Recording record(const std::shared_ptr<const Manifest>& kernel, Benchmarker& benchmarker,
                 const std::function<void(size_t done, size_t total)>& progress);

}  // namespace warpdial
