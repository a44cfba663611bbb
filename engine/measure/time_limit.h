// Keeps launches short. One cannot be interrupted, and on a GPU that drives a display it freezes the desktop.
#pragma once

#include <optional>
#include <string>

#include "engine/gpu/gpu.h"
#include "engine/plan/plan.h"

namespace warpdial {

/// 200 ms on a GPU that drives a display, 2 s on another.
double defaultTimeLimitMicroseconds(const Profile& profile);

struct Shrinking {
  Settings settings;
  std::string notice;
};

/// Predicts the launch's time from small probes, each of which is predicted by the one before. Where that is over the
/// limit, returns settings with less data or fewer blocks.
std::optional<Shrinking> shrinkToTimeLimit(const Plan& plan, Gpu& gpu, Compiler& compiler, double limitMicroseconds,
                                           const std::stop_token& stop);

}  // namespace warpdial
