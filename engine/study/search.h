// Looks for the fastest way to solve the same problem: over the block, the grid and the knobs that only tune.
#pragma once

#include <chrono>
#include <functional>

#include "engine/measure/benchmarker.h"
#include "engine/study/curve.h"

namespace warpdial {

struct Best {
  Settings settings;
  Measurement measurement;  ///< Timed, unless no point was.
  size_t tried = 0;
  bool finished = false;
  size_t differing = 0;  ///< Settings whose output was not that of the start.
};

constexpr std::chrono::seconds kSearchBudget{5};

/// Climbs from `start` one axis at a time, and from other starts while time is left. A result that is wrong, or whose
/// launch had to be shrunk, never wins. With no GPU, it searches what was recorded, or else the estimates.
/// For nvcc's build of a file, NVRTC picks the leaders, and nvcc's builds of them and of the start decide.
Best findBest(const std::shared_ptr<const Manifest>& manifest, const Settings& start, Benchmarker& benchmarker,
              std::chrono::duration<double> budget, const std::function<void(const Best&)>& progress = {},
              const std::stop_token& stop = {});

}  // namespace warpdial
