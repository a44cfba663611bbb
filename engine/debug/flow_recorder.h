// Follows values through a replay: from loads, through registers, local memory, calls and shuffles, to stores. An
// address passes nothing on to what is loaded from it.
#pragma once

#include "engine/debug/flow_log.h"
#include "engine/debug/stepper.h"

namespace warpdial::debug {

/// The log ends before `to` if it fills up. The stepper is left at `to`.
FlowLog recordFlow(Stepper& stepper, Moment from, Moment to);

}  // namespace warpdial::debug
