// One of several launches that are timed together, as a plan of its own.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// The plan with that step as its shown launch. It has no useful bytes or flops, which only the whole problem has.
Plan planOfLaunch(Plan plan, size_t step);

/// Whether some rung is several launches. Its rungs can then be compared only by what all their blocks do together.
bool hasRungOfLaunches(const Manifest& manifest);

}  // namespace warpdial
