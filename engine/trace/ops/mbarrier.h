// The barriers in shared memory that count arrivals and bytes, as the instructions that complete on them need them.
#pragma once

#include "engine/trace/async_events.h"
#include "engine/trace/builder.h"

namespace warpdial::trace {

inline Issuer issuerOf(const Op& op, const Warp& warp, LaneMask lanes) {
  return {.warp = warp.index, .lanes = lanes, .line = op.line, .position = op.position};
}

/// Counts the bytes of that lane's copy or store as landed, which may end the barrier's phase, and tells the observer.
/// A barrier that is misaligned or out of bounds is reported as a fault.
void completeBytes(const Op& op, Warp& warp, unsigned lane, ClusterAddress barrier, uint32_t bytes);

/// Decodes `mbarrier.*`.
void decodeMbarrier(Builder& b);
/// Decodes `cp.async.mbarrier.arrive`, once those modifiers are taken.
void decodeCopiesArrive(Builder& b);

}  // namespace warpdial::trace
