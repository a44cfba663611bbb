// PTX has a register for every value. Here those that are never needed at the same time share a slot, so that a warp's
// registers stay in the processor's cache, and a block is quick to make.
#pragma once

#include <span>

#include "engine/trace/op.h"

namespace warpdial::trace {

/// The ops must be in their final order, and none may be a recursive call.
/// Each of `kept` has a slot to itself, and is set to that slot.
void reuseSlots(Code& code, std::span<Slot> kept = {});

}  // namespace warpdial::trace
