// The engine's values as text for a terminal.
#pragma once

#include "engine/estimate/estimate.h"
#include "engine/explore/measurement.h"
#include "engine/explore/plan.h"

namespace warpdial::app {

void printResult(const Result& result);
void printLimits(const Estimate& estimate, const std::optional<Timing>& measured);
void printMeasurement(const Measurement& measurement, const Plan& plan);

}  // namespace warpdial::app
