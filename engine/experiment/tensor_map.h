// What the copy engine (TMA) is told about an array: its shape, and the box that one copy moves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace warpdial {

/// How the 16-byte pieces of a tile's rows are shuffled in shared memory. Each value is the width of a row, in bytes.
enum class TileSwizzle : uint8_t { None = 0, Bytes32 = 32, Bytes64 = 64, Bytes128 = 128 };

/// Where the piece that would lie at that shared address lies under the swizzle. Applied twice, it gives the address.
constexpr uint64_t swizzled(uint64_t address, TileSwizzle swizzle) {
  if (swizzle == TileSwizzle::None) return address;
  return address ^ ((address >> 3) & (static_cast<uint64_t>(swizzle) - 16));
}

struct TensorMap {
  static constexpr size_t kBytes = 128;
  static constexpr size_t kMaxRank = 5;
  /// In the order of CUtensorMapDataType.
  enum class Type : uint8_t { U8, U16, U32, I32, U64, I64, F16, F32, F64, BF16, F32Ftz, TF32, TF32Ftz };

  uint64_t address = 0;
  Type type = Type::U8;
  unsigned rank = 1;
  // The first dimension is the one whose elements lie side by side.
  std::array<uint64_t, kMaxRank> extents{1, 1, 1, 1, 1};
  std::array<uint64_t, kMaxRank - 1> strides{};  ///< In bytes, of each dimension after the first.
  std::array<uint32_t, kMaxRank> box{1, 1, 1, 1, 1};
  std::array<uint32_t, kMaxRank> elementStrides{1, 1, 1, 1, 1};
  unsigned interleaveBytes = 0;  ///< 0, 16 or 32.
  TileSwizzle swizzle = TileSwizzle::None;
  unsigned promotionBytes = 0;  ///< Of the L2: 0, 64, 128 or 256.
  bool fillsWithNan = false;    ///< Outside the bounds, in place of zeros.

  // An im2col map has its channels for each pixel in box[0], and its pixels for each column in box[1].
  bool isIm2col = false;
  std::array<int32_t, 3> lowerCorner{};
  std::array<int32_t, 3> upperCorner{};

  bool operator==(const TensorMap&) const = default;
};

unsigned elementBytesOf(TensorMap::Type type);

/// Why CUDA would refuse to make that map. Empty if it would not.
std::string whyIllegal(const TensorMap& map);

// The driver's layout of a CUtensorMap is not published, so Warpdial has its own. It starts with the address, which a
// Pointer can fill in, and holds a mark. Before a launch on a GPU, each marked map is made again by the driver.
using TensorMapBytes = std::array<std::byte, TensorMap::kBytes>;
TensorMapBytes encodeTensorMap(const TensorMap& map);
/// The bytes need no mark, since a kernel may build a map from zeros.
TensorMap decodeTensorMap(std::span<const std::byte, TensorMap::kBytes> bytes);
bool isMarkedTensorMap(std::span<const std::byte> bytes);
/// Whether the bytes are in Warpdial's layout, with or without the mark. A driver's map, and most data, are not.
bool hasTensorMapLayout(std::span<const std::byte, TensorMap::kBytes> bytes);
/// The offsets of the marked maps among those bytes.
std::vector<size_t> findTensorMaps(std::span<const std::byte> bytes);

}  // namespace warpdial
