// A call to a function that is already being inlined. Each lane saves that function's registers and local variables,
// jumps back to its start, and has them restored when it returns.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

// In each, `offset` indexes Code::recursions.

/// Saves the frame, and copies the arguments into the parameters.
void enterRecursion(const Op& op, Warp& warp, LaneMask lanes);
/// Sets the predicate out[0] for the lanes whose latest call was this one.
void testRecursion(const Op& op, Warp& warp, LaneMask lanes);
/// Restores the frame, and copies the results out.
void leaveRecursion(const Op& op, Warp& warp, LaneMask lanes);

}  // namespace warpdial::trace
