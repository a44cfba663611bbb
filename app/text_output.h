// The engine's values as text for a terminal.
#pragma once

#include "engine/estimate/estimate.h"
#include "engine/measure/measurement.h"
#include "engine/plan/plan.h"

namespace warpdial::app {

/// `file` is the file name that the findings are printed with.
void printResult(const Result& result, const std::string& file);
/// "kernel.cu:12: advice: …", as a compiler writes it.
std::string findingLine(const Finding& finding, const std::string& file);
void printLimits(const Estimate& estimate, const std::optional<Timing>& measured);
void printMeasurement(const Measurement& measurement, const Plan& plan);

}  // namespace warpdial::app
