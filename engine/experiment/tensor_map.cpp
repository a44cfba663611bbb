#include "engine/experiment/tensor_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace warpdial {
namespace {

constexpr uint64_t kMapMark = 0x3170'614D'6C44'7057;  // "WpDlMap1"

/// Zeros are a map of one byte, so that a kernel can set its fields one by one. The second word is always zero: a
/// driver's map has its flags there, and libraries clear one of those in the maps that they are given.
struct MapLayout {
  uint64_t address;
  uint64_t unused;
  std::array<uint64_t, TensorMap::kMaxRank - 1> strides;
  std::array<uint32_t, TensorMap::kMaxRank> lastIndices;
  std::array<uint16_t, TensorMap::kMaxRank> lastBoxIndices;
  std::array<int16_t, 3> lowerCorner;
  std::array<int16_t, 3> upperCorner;
  std::array<uint8_t, TensorMap::kMaxRank> skippedElements;
  uint8_t lastDimension;
  uint8_t type;
  uint8_t interleaveBytes;
  uint8_t swizzleBytes;
  uint8_t promotionSectors;
  uint8_t fillsWithNan;
  uint8_t isIm2col;
  std::array<uint8_t, 18> padding;
  uint64_t mark;
};
static_assert(sizeof(MapLayout) == TensorMap::kBytes && std::has_unique_object_representations_v<MapLayout>);

constexpr unsigned kPromotionUnit = 32;

MapLayout mapLayoutOf(std::span<const std::byte> bytes) {
  MapLayout layout{};
  std::memcpy(&layout, bytes.data(), sizeof layout);
  return layout;
}

bool isAmong(unsigned value, std::initializer_list<unsigned> choices) { return std::ranges::count(choices, value) > 0; }

std::string whyIllegalTensor(const TensorMap& map) {
  constexpr uint64_t kMostExtent = uint64_t{1} << 32;
  constexpr uint64_t kStrideLimit = uint64_t{1} << 40;
  constexpr uint32_t kMostStep = 8;
  const unsigned alignment = std::max(16U, map.interleaveBytes);
  if (map.address % alignment != 0) return fmt::format("its address is not a multiple of {} bytes", alignment);
  for (unsigned axis = 0; axis < map.rank; ++axis) {
    if (map.extents[axis] == 0 || map.extents[axis] > kMostExtent)
      return fmt::format("dimension {} has {} elements, and must have 1 to 2^32", axis, map.extents[axis]);
    if (map.elementStrides[axis] == 0 || map.elementStrides[axis] > kMostStep)
      return fmt::format("dimension {} has an element stride of {}, which must be 1 to {}", axis,
                         map.elementStrides[axis], kMostStep);
    if (axis > 0 && (map.strides[axis - 1] % alignment != 0 || map.strides[axis - 1] >= kStrideLimit))
      return fmt::format("dimension {} has a stride of {} bytes, which must be a multiple of {} below 2^40", axis,
                         map.strides[axis - 1], alignment);
  }
  return {};
}

constexpr uint32_t kMostBoxSide = 256;

std::string whyIllegalTile(const TensorMap& map) {
  constexpr uint64_t kSharedBytesOfSm = 228 << 10;
  uint64_t bytes = elementBytesOf(map.type);
  for (unsigned axis = 0; axis < map.rank; ++axis) {
    if (map.box[axis] == 0 || map.box[axis] > kMostBoxSide)
      return fmt::format("its box has {} elements in dimension {}, and must have 1 to {}", map.box[axis], axis,
                         kMostBoxSide);
    bytes *= std::max(map.box[axis] / map.elementStrides[axis], 1U);
  }
  if (bytes > kSharedBytesOfSm) return fmt::format("its box has {} bytes, more than an SM's shared memory", bytes);
  return {};
}

std::string whyIllegalIm2col(const TensorMap& map) {
  constexpr uint32_t kMostPixels = 1024;
  constexpr std::array kCornerLimits{32768, 128, 16};
  if (map.rank < 3) return "an im2col map needs 3 to 5 dimensions";
  if (map.box[0] == 0 || map.box[0] > kMostBoxSide)
    return fmt::format("it has {} channels for each pixel, and must have 1 to {}", map.box[0], kMostBoxSide);
  if (map.box[1] == 0 || map.box[1] > kMostPixels)
    return fmt::format("it has {} pixels for each column, and must have 1 to {}", map.box[1], kMostPixels);
  const int limit = kCornerLimits[map.rank - 3];
  for (unsigned axis = 0; axis + 2 < map.rank; ++axis) {
    const auto [least, most] = std::minmax(map.lowerCorner[axis], map.upperCorner[axis]);
    if (least < -limit || most >= limit)
      return fmt::format("its corners must be from {} to {} in {} dimensions", -limit, limit - 1, map.rank);
    const unsigned dimension = map.interleaveBytes != 0 ? axis : axis + 1;
    if (static_cast<int64_t>(map.extents[dimension]) + map.upperCorner[axis] <= map.lowerCorner[axis])
      return fmt::format("its corners leave no pixel in dimension {}", dimension);
  }
  return {};
}

std::string whyIllegalRow(const TensorMap& map) {
  const unsigned rowBytes = map.box[0] * elementBytesOf(map.type);
  const auto swizzleBytes = static_cast<unsigned>(map.swizzle);
  if (map.interleaveBytes != 0) {
    if (map.rank < 3) return "an interleaved map needs 3 to 5 dimensions";
    if (map.interleaveBytes == 32 && swizzleBytes != 32) return "an interleave of 32 bytes needs a swizzle of 32";
  }
  if (rowBytes % 16 != 0) return fmt::format("a row of its box is {} bytes, and must be a multiple of 16", rowBytes);
  if (map.interleaveBytes == 0 && swizzleBytes != 0 && rowBytes > swizzleBytes)
    return fmt::format("a row of its box is {} bytes, which is wider than its swizzle of {}", rowBytes, swizzleBytes);
  return {};
}

}  // namespace

unsigned elementBytesOf(TensorMap::Type type) {
  constexpr std::array<uint8_t, 13> kBytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  return kBytes.at(static_cast<size_t>(type));
}

std::string whyIllegal(const TensorMap& map) {
  if (map.type > TensorMap::Type::TF32Ftz) return "its type of element is not one of Hopper's";
  if (map.rank == 0 || map.rank > TensorMap::kMaxRank)
    return fmt::format("it has {} dimensions, and must have 1 to {}", map.rank, TensorMap::kMaxRank);
  if (!isAmong(map.interleaveBytes, {0, 16, 32})) return "its interleave must be 0, 16 or 32 bytes";
  if (!isAmong(static_cast<unsigned>(map.swizzle), {0, 32, 64, 128}))
    return "its swizzle must be 0, 32, 64 or 128 bytes";
  if (!isAmong(map.promotionBytes, {0, 64, 128, 256})) return "its L2 promotion must be 0, 64, 128 or 256 bytes";
  if (map.fillsWithNan && map.type < TensorMap::Type::F16) return "only floating-point elements can be filled with NaN";
  std::string why = whyIllegalTensor(map);
  if (why.empty()) why = map.isIm2col ? whyIllegalIm2col(map) : whyIllegalTile(map);
  if (why.empty()) why = whyIllegalRow(map);
  return why;
}

TensorMapBytes encodeTensorMap(const TensorMap& map) {
  MapLayout layout{};
  layout.address = map.address;
  layout.strides = map.strides;
  for (size_t axis = 0; axis < TensorMap::kMaxRank; ++axis) {
    layout.lastIndices[axis] = static_cast<uint32_t>(map.extents[axis] - 1);
    layout.lastBoxIndices[axis] = static_cast<uint16_t>(map.box[axis] - 1);
    layout.skippedElements[axis] = static_cast<uint8_t>(map.elementStrides[axis] - 1);
  }
  for (size_t axis = 0; axis < map.lowerCorner.size(); ++axis) {
    layout.lowerCorner[axis] = static_cast<int16_t>(map.lowerCorner[axis]);
    layout.upperCorner[axis] = static_cast<int16_t>(map.upperCorner[axis]);
  }
  layout.lastDimension = static_cast<uint8_t>(map.rank - 1);
  layout.type = static_cast<uint8_t>(map.type);
  layout.interleaveBytes = static_cast<uint8_t>(map.interleaveBytes);
  layout.swizzleBytes = static_cast<uint8_t>(map.swizzle);
  layout.promotionSectors = static_cast<uint8_t>(map.promotionBytes / kPromotionUnit);
  layout.fillsWithNan = static_cast<uint8_t>(map.fillsWithNan);
  layout.isIm2col = static_cast<uint8_t>(map.isIm2col);
  layout.mark = kMapMark;
  return std::bit_cast<TensorMapBytes>(layout);
}

TensorMap decodeTensorMap(std::span<const std::byte, TensorMap::kBytes> bytes) {
  const MapLayout layout = mapLayoutOf(bytes);
  TensorMap map{.address = layout.address,
                .type = static_cast<TensorMap::Type>(layout.type),
                .rank = layout.lastDimension + 1U,
                .strides = layout.strides,
                .interleaveBytes = layout.interleaveBytes,
                .swizzle = static_cast<TileSwizzle>(layout.swizzleBytes),
                .promotionBytes = layout.promotionSectors * kPromotionUnit,
                .fillsWithNan = layout.fillsWithNan != 0,
                .isIm2col = layout.isIm2col != 0};
  for (size_t axis = 0; axis < TensorMap::kMaxRank; ++axis) {
    map.extents[axis] = uint64_t{layout.lastIndices[axis]} + 1;
    map.box[axis] = layout.lastBoxIndices[axis] + 1U;
    map.elementStrides[axis] = layout.skippedElements[axis] + 1U;
  }
  std::ranges::copy(layout.lowerCorner, map.lowerCorner.begin());
  std::ranges::copy(layout.upperCorner, map.upperCorner.begin());
  return map;
}

bool isMarkedTensorMap(std::span<const std::byte> bytes) {
  return bytes.size() >= TensorMap::kBytes && mapLayoutOf(bytes).mark == kMapMark;
}

bool hasTensorMapLayout(std::span<const std::byte, TensorMap::kBytes> bytes) {
  const MapLayout layout = mapLayoutOf(bytes);
  return layout.unused == 0 && layout.padding == decltype(layout.padding){} &&
         (layout.mark == 0 || layout.mark == kMapMark);
}

std::vector<size_t> findTensorMaps(std::span<const std::byte> bytes) {
  std::vector<size_t> offsets;
  for (size_t at = 0; at + TensorMap::kBytes <= bytes.size(); at += sizeof kMapMark) {
    if (std::memcmp(&bytes[at + offsetof(MapLayout, mark)], &kMapMark, sizeof kMapMark) == 0) offsets.push_back(at);
  }
  return offsets;
}

}  // namespace warpdial
