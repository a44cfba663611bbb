// A shuffle that reads a lane which takes no part gets an undefined value. Sound code often does that and then drops
// the value, so it is followed through registers, shared and local memory, and is a fault only in global memory.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

using SourceLanes = std::array<uint8_t, kWarpSize>;

/// If so, each op of the warp must be passed to followUndefinedValues.
inline bool hasUndefinedValues(const Warp& warp) {
  return !warp.undefined.ofSlot.empty() || !warp.memory->block().undefinedWords.empty();
}

/// The lanes have read those sources, and `readAbsent` are the ones whose source took no part.
void shuffleUndefinedValues(const Op& op, Warp& warp, LaneMask lanes, const SourceLanes& sources, LaneMask readAbsent);

/// To be called just before the op runs.
void followUndefinedValues(const Op& op, Warp& warp, LaneMask lanes);

/// Copies those lanes of a register, with what is known of them.
void copyLanes(Warp& warp, Slot to, Slot from, LaneMask lanes);

}  // namespace warpdial::trace
