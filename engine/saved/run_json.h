// A recorded run as JSON: its modules, its buffers with their data, and its steps.
#pragma once

#include "engine/experiment/experiment.h"
#include "engine/experiment/json.h"

namespace warpdial {

Json runJson(const Experiment& experiment);
/// Only the fields are checked here. What they refer to is checked by checkRecordedRun.
Experiment readRun(const Field& field);

}  // namespace warpdial
