// The bytes that the timed launches move, as JSON and as a table.
#pragma once

#include "engine/experiment/json.h"
#include "engine/plan/plan.h"

namespace warpdial::app {

/// Adds `traffic`, and `timed_launches` where there are several.
void addTraffic(Json& json, const Result& result);

/// Prints nothing unless the kernel has a rung of several launches.
void printTraffic(const Result& result);

}  // namespace warpdial::app
