// What the copy engine does to the elements that it moves: fills, rounding to TF32, and reductions.
#pragma once

#include "engine/experiment/tensor_map.h"
#include "engine/trace/ops/atomic_arithmetic.h"

namespace warpdial::trace {

/// With what a load finds outside the tensor's bounds.
void fillOutsideBounds(const TensorMap& map, std::span<std::byte> bytes);
/// A load of a TF32 type rounds its floats. Any other leaves the bytes as they are.
void convertLoaded(const TensorMap& map, std::span<std::byte> bytes);

struct BulkReduction {
  Atomic operation = Atomic::Add;
  ptx::Type type = ptx::Type::U32;
  bool flushesSubnormals = false;

  void apply(std::span<std::byte> to, std::span<const std::byte> from) const;
};

/// Absent where the copy engine cannot do that to the map's elements.
std::optional<BulkReduction> reductionOfTensor(Atomic operation, TensorMap::Type type);

}  // namespace warpdial::trace
