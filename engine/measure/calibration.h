// Measures the rates of a live GPU, local or remote, for a profile that estimates can be made from.
#pragma once

#include "engine/experiment/catalogue.h"
#include "engine/measure/benchmarker.h"

namespace warpdial {

constexpr int kCalibrationSteps = 16;
using CalibrationProgress = std::function<void(int done, std::string_view next)>;

/// The catalogue has the kernel that times the bus.
Profile calibrate(Benchmarker& benchmarker, const Catalogue& catalogue, const CalibrationProgress& progress,
                  const std::stop_token& stop = {});

}  // namespace warpdial
