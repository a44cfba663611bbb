#include "engine/trace/tensor_box.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "engine/base/geometry.h"

namespace warpdial::trace {
namespace {

constexpr uint32_t kBoxPieceBytes = 16;

using TensorPosition = std::array<int64_t, TensorMap::kMaxRank>;

/// An interleaved tensor, such as NC/8HWC8, counts its first dimension in pixels, each with its group of channels.
uint32_t unitBytesOf(const TensorMap& map) {
  return map.interleaveBytes != 0 ? map.interleaveBytes : elementBytesOf(map.type);
}

/// The dimension that holds the first of an im2col map's W, H and D.
unsigned firstSpatialAxis(const TensorMap& map) { return map.interleaveBytes != 0 ? 0 : 1; }

/// How many steps a tile takes along that dimension.
uint32_t stepsAlong(const TensorMap& map, unsigned axis) {
  const bool isInterleaved = map.interleaveBytes != 0;
  if (axis == 0 && !isInterleaved) return map.box[0];
  if (isInterleaved && axis == map.rank - 2) return 1;  // One copy takes one group of channels.
  return static_cast<uint32_t>(divideUp(map.box[axis], map.elementStrides[axis]));
}

/// Adds the runs of a box, one stretch of the first dimension after another.
class RunFinder {
 public:
  RunFinder(const TensorMap& map, bool stores, TensorBox& box)
      : map_(map), box_(box), unitBytes_(unitBytesOf(map)), rowEnd_(static_cast<int64_t>(map.extents[0] * unitBytes_)) {
    if (stores) rowEnd_ = static_cast<int64_t>(roundUp(map.extents[0] * unitBytes_, kBoxPieceBytes));
  }

  void add(const TensorPosition& at, uint32_t units) {
    const uint32_t offset = std::exchange(offset_, offset_ + units * unitBytes_);
    uint64_t row = map_.address;
    for (unsigned axis = 1; axis < map_.rank; ++axis) {
      if (static_cast<uint64_t>(at[axis]) >= map_.extents[axis]) return;
      row += at[axis] * map_.strides[axis - 1];
    }
    const int64_t start = at[0] * unitBytes_;
    const int64_t first = std::max<int64_t>(start, 0);
    const int64_t end = std::min(start + int64_t{units} * unitBytes_, rowEnd_);
    if (first >= end) return;
    box_.runs.push_back({.address = row + first,
                         .offset = static_cast<uint32_t>(offset + first - start),
                         .bytes = static_cast<uint32_t>(end - first)});
  }

 private:
  const TensorMap& map_;
  TensorBox& box_;
  uint32_t unitBytes_;
  int64_t rowEnd_;
  uint32_t offset_ = 0;
};

void walkTile(const TensorMap& map, const TensorPosition& start, RunFinder& runs) {
  const bool takesWholeRows = map.interleaveBytes == 0 || map.elementStrides[0] == 1;
  TensorPosition end{};
  for (unsigned axis = 0; axis < map.rank; ++axis)
    end[axis] = start[axis] + int64_t{stepsAlong(map, axis)} * map.elementStrides[axis];
  TensorPosition at = start;
  for (unsigned axis = 0; axis < map.rank;) {
    runs.add(at, takesWholeRows ? map.box[0] : 1);
    for (axis = takesWholeRows ? 1 : 0; axis < map.rank; ++axis) {
      at[axis] += map.elementStrides[axis];
      if (at[axis] < end[axis]) break;
      at[axis] = start[axis];
    }
  }
}

/// The pixels run along W, H and D within the bounding box, and then on into the next image.
void walkPixels(const TensorMap& map, TensorPosition at, const BoxStart& start, RunFinder& runs) {
  const unsigned first = firstSpatialAxis(map);
  const unsigned spatialAxes = map.rank - 2;
  for (uint32_t pixel = 0; pixel < map.box[1]; ++pixel) {
    TensorPosition read = at;
    for (unsigned i = 0; i < spatialAxes; ++i) read[first + i] += start.pixelOffsets[i];
    runs.add(read, map.interleaveBytes != 0 ? 1 : map.box[0]);
    unsigned wrapped = 0;
    for (; wrapped < spatialAxes; ++wrapped) {
      const unsigned axis = first + wrapped;
      at[axis] += map.elementStrides[axis];
      if (at[axis] < static_cast<int64_t>(map.extents[axis]) + map.upperCorner[wrapped]) break;
      at[axis] = map.lowerCorner[wrapped];
    }
    if (wrapped == spatialAxes) at[map.rank - 1] += map.elementStrides[map.rank - 1];
  }
}

}  // namespace

TensorBox shapeOfBox(const TensorMap& map) {
  TensorBox box{.rows = 1, .rowBytes = stepsAlong(map, 0) * unitBytesOf(map)};
  if (map.isIm2col) {
    box.rows = map.box[1];
    if (map.interleaveBytes != 0) box.rowBytes = map.interleaveBytes;
  } else {
    for (unsigned axis = 1; axis < map.rank; ++axis) box.rows *= stepsAlong(map, axis);
  }
  box.pitchBytes = box.rowBytes;
  if (map.interleaveBytes == 0) box.pitchBytes = std::max(box.rowBytes, static_cast<uint32_t>(map.swizzle));
  return box;
}

std::string whyIllegalStart(const TensorMap& map, const BoxStart& start, bool stores) {
  const auto& at = start.coordinates;
  if (int64_t{at[0]} * unitBytesOf(map) % kBoxPieceBytes != 0)
    return fmt::format("its first coordinate, {}, is {} bytes into the row, which is not a multiple of {}", at[0],
                       int64_t{at[0]} * unitBytesOf(map), kBoxPieceBytes);
  for (unsigned axis = 0; axis < map.rank && stores; ++axis) {
    if (at[axis] < 0) return fmt::format("its coordinate {} is {}, and only a load may start below 0", axis, at[axis]);
  }
  for (unsigned i = 0; map.isIm2col && i < map.rank - 2; ++i) {
    const unsigned axis = firstSpatialAxis(map) + i;
    const int64_t last = static_cast<int64_t>(map.extents[axis]) + map.upperCorner[i] - 1;
    if (at[axis] < map.lowerCorner[i] || at[axis] > last)
      return fmt::format("its coordinate {} is {}, outside the map's bounding box of {} to {}", axis, at[axis],
                         map.lowerCorner[i], last);
  }
  return {};
}

void findRuns(const TensorMap& map, const BoxStart& start, bool stores, TensorBox& box) {
  box.runs.reserve(box.rows);
  TensorPosition first{};
  std::ranges::copy(start.coordinates, first.begin());
  RunFinder runs(map, stores, box);
  if (map.isIm2col) {
    walkPixels(map, first, start, runs);
  } else {
    walkTile(map, first, runs);
  }
}

}  // namespace warpdial::trace
