// Checks a recorded run, which may come from a stranger's file, before anything follows its indices and offsets.
#pragma once

#include "engine/experiment/experiment.h"

namespace warpdial {

/// Fails, naming the buffer or the step, where anything refers to what the experiment does not have.
void checkRecordedRun(const Experiment& experiment);

}  // namespace warpdial
