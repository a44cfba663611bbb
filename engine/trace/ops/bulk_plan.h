// One lane's bulk copy, with its operands read and checked, before anything is moved.
#pragma once

#include "engine/trace/ops/bulk_copy.h"
#include "engine/trace/ops/bulk_elements.h"
#include "engine/trace/tensor_box.h"

namespace warpdial::trace {

/// The copy engine moves and swizzles pieces of this size.
constexpr uint32_t kBulkPieceBytes = 16;

struct BulkPlan {
  BulkForm form{};
  std::optional<TensorMap> map{};
  BoxStart start{};
  TensorBox box{};  ///< A plain copy is one row.
  std::optional<BulkReduction> reduction{};
  ClusterAddress from{};
  ClusterAddress to{};
  ClusterAddress barrier{};
  uint32_t ranks = 0;  ///< A bit for each block whose shared memory is written.

  TileSwizzle swizzle() const { return map ? map->swizzle : TileSwizzle::None; }
  /// From the box's first byte in shared memory to its last.
  uint64_t sharedBytes() const {
    return roundUp(box.rows * box.pitchBytes, std::max(kBulkPieceBytes, static_cast<uint32_t>(swizzle())));
  }
  /// The barrier that hears of the bytes that land in the block of that rank.
  ClusterAddress barrierFor(unsigned rank) const {
    return {.rank = form.multicasts ? rank : barrier.rank, .address = barrier.address};
  }

  /// Calls `visit` with each piece's offset in the box, and its offset from `shared`, where the box starts.
  template <typename Visit>
  void forEachPiece(uint64_t shared, Visit visit) const {
    const TileSwizzle pattern = swizzle();
    for (uint64_t row = 0; row < box.rows; ++row) {
      for (uint32_t at = 0; at < box.rowBytes; at += kBulkPieceBytes)
        visit(row * box.rowBytes + at, swizzled(shared + row * box.pitchBytes + at, pattern) - shared);
    }
  }
};

/// Throws a RefusedCopy for a copy that cannot be made. `plan` then holds what was known by then.
void planBulkCopy(const Op& op, Warp& warp, unsigned lane, BulkPlan& plan);

}  // namespace warpdial::trace
