// Copies by the copy engine (TMA): `cp.async.bulk` and `cp.reduce.async.bulk`, of plain bytes or of a tensor's box.
// Each is made as it is issued, and the observer is told what it has moved.
//
// Such an op has Role::CopiesInBulk. Its in[0] is the destination and its in[1] the source; for a tensor, the global
// one of these is the address of its map. Its `offset` holds a BulkForm.
#pragma once

#include "engine/trace/async_events.h"
#include "engine/trace/ops/atomic_arithmetic.h"
#include "engine/trace/write_watcher.h"

namespace warpdial::trace {

struct BulkForm {
  BulkCopy::Direction direction = BulkCopy::Direction::GlobalToShared;
  Atomic operation = Atomic::Exchange;  ///< Any other makes it a reduction.
  uint8_t rank = 0;                     ///< 0 for a copy of plain bytes.
  bool isIm2col : 1 = false;
  bool multicasts : 1 = false;
  int32_t storedBuffer = kNoRegion;  ///< That of a tensor store, where it is known before the kernel runs.

  bool reduces() const { return operation != Atomic::Exchange; }
  bool stores() const { return direction == BulkCopy::Direction::SharedToGlobal; }
};

inline BulkForm bulkFormOf(const Op& op) { return std::bit_cast<BulkForm>(op.offset); }

// The op's other inputs.
constexpr size_t kBulkBarrier = 2;
constexpr size_t kBulkMaskAndOffsets = 3;  ///< 16 bits each: the ranks of a multicast, then an im2col load's offsets.
constexpr size_t kBulkExtent = 4;          ///< The bytes of a plain copy, or the first of a tensor's coordinates.

void runBulkCopy(const Op& op, Warp& warp, LaneMask lanes);
/// What that would write.
void addBulkTargets(const Op& op, Warp& warp, LaneMask lanes, std::vector<WriteTarget>& targets);

/// Decodes every `cp` that has the modifier `bulk`, once that is taken.
void decodeBulkCopy(Builder& b);
/// Decodes `fence.proxy`.
void decodeProxyFence(Builder& b);

}  // namespace warpdial::trace
