// Changes the code of a debug build so that each thread keeps track of its own variables: where each one is, and
// whether it has been set. Then no value from an earlier pass of a loop, or an earlier call, can be taken for a new
// one.
#pragma once

#include "engine/ptx/debug_info.h"
#include "engine/ptx/module.h"

namespace warpdial::debug {

/// The code computes what it did. `info` is of the same module, and is changed with it.
void trackVariables(ptx::Module& module, ptx::DebugInfo& info);

}  // namespace warpdial::debug
