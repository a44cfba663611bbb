// Which bytes of a tensor one copy moves, and where they lie in its box. The rules that the PTX ISA leaves open are
// those of an H100.
#pragma once

#include <vector>

#include "engine/experiment/tensor_map.h"

namespace warpdial::trace {

/// Where a copy starts.
struct BoxStart {
  std::array<int32_t, TensorMap::kMaxRank> coordinates{};
  std::array<uint16_t, 3> pixelOffsets{};  ///< Of an im2col load.
};

struct TensorBox {
  /// Bytes that lie side by side in both memories.
  struct Run {
    uint64_t address = 0;
    uint32_t offset = 0;  ///< In the box, with its rows side by side and no swizzle.
    uint32_t bytes = 0;
  };

  uint64_t rows = 0;
  uint32_t rowBytes = 0;
  uint32_t pitchBytes = 0;  ///< From row to row in shared memory. A row that is narrower than its swizzle is padded.
  std::vector<Run> runs{};  ///< Only what is inside the tensor's bounds, by ascending offset.

  uint64_t bytes() const { return rows * rowBytes; }
};

// For these, the map must be legal.
/// The box with no runs.
TensorBox shapeOfBox(const TensorMap& map);
/// Why the copy engine would refuse a copy that starts there. Empty if it would not.
std::string whyIllegalStart(const TensorMap& map, const BoxStart& start, bool stores);
/// A store writes whole pieces of 16 bytes, even where the tensor's row ends inside one.
void findRuns(const TensorMap& map, const BoxStart& start, bool stores, TensorBox& box);

}  // namespace warpdial::trace
