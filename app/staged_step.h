// The moment of a stepped block that `plot` draws.
#pragma once

#include "app/session.h"
#include "engine/debug/step_frame.h"

namespace warpdial::app {

/// Steps the block to where --at says, or else to its end. --thread and --array choose what is in focus.
debug::StepFrame stageStep(Session& session, const Plan& plan, uint64_t block);

}  // namespace warpdial::app
