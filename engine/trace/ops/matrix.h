// What the debugger must know of the matrix instructions.
#pragma once

#include "engine/trace/write_watcher.h"

namespace warpdial::trace {

/// Adds each element that a `wmma.store` is about to write.
void addFragmentTargets(const Op& op, Warp& warp, LaneMask lanes, std::vector<WriteTarget>& targets);

}  // namespace warpdial::trace
