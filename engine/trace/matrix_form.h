// What a tensor-core instruction's modifiers say, and how its matrices are spread over a warp's registers.
//
// Every fragment is made of tiles of 8 lines. A lane holds a quarter of one line of a tile in each register (or in two,
// for a 32-bit accumulator). PTX publishes this for mma and wgmma; wmma's fragments are the same from sm_80 on.
#pragma once

#include "engine/trace/async_events.h"
#include "engine/trace/op.h"

namespace warpdial::trace {

using MatrixElement = Fragment::Element;
constexpr Names<MatrixElement, 13> kMatrixElementNames{
    {"f16", "bf16", "tf32", "f32", "f64", "s8", "u8", "s4", "u4", "s32", "e4m3", "e5m2", "b1"}};

constexpr unsigned kTileLines = 8;
constexpr unsigned kTileLineBytes = 16;
constexpr unsigned kWarpgroupWarps = 4;
constexpr unsigned kWarpgroupThreads = kWarpgroupWarps * kWarpSize;
/// Each warp has this many of a wgmma's 64 rows.
constexpr unsigned kRowsOfWarp = 16;

constexpr unsigned bitsOf(MatrixElement element) {
  constexpr std::array<uint8_t, 13> kBits{16, 16, 32, 32, 64, 8, 8, 4, 4, 32, 8, 8, 1};
  return kBits[static_cast<size_t>(element)];
}
constexpr bool isFp8(MatrixElement element) { return element == MatrixElement::E4M3 || element == MatrixElement::E5M2; }

struct MatrixShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;

  /// A GPU computes wmma's m8n32k16 as the transposed product, so the lines of that accumulator are its 32 columns.
  bool isTransposed() const { return m == 8 && n == 32; }
};

/// From a modifier such as "m16n8k16".
std::optional<MatrixShape> matrixShapeIn(std::string_view modifier);
std::optional<MatrixShape> matrixShapeOf(const ptx::Instruction& instruction);
/// The modifiers that are types of elements, in their order.
std::vector<MatrixElement> matrixElementsOf(const ptx::Instruction& instruction);

/// One warp's part of an mma, a wmma.mma or a wgmma.mma_async.
struct ProductForm {
  MatrixShape shape{};
  std::array<Fragment, 4> fragments{};  ///< D, A, B and C, with no registers yet. A sparse A has half of K.
  bool isSparse = false;
  /// Volta's m8n8k4 of halves: four products of eight lanes each, laid out as `quadPairPosition` says.
  bool isByQuadPairs = false;
  std::array<bool, 2> isRowMajor{};  ///< A and B.
};

/// Absent where the shape and the types do not go together.
std::optional<ProductForm> productFormOf(const ptx::Instruction& instruction);

Fragment fragmentOf(Fragment::Role role, MatrixElement element, MatrixShape shape);

/// A line is a row of A or of the accumulator, and a column of B.
struct FragmentPosition {
  unsigned line = 0;
  unsigned along = 0;
};

/// The arithmetic of one fragment's layout. A lane's elements are numbered through its registers, lowest bits first.
struct FragmentTiling {
  explicit FragmentTiling(const Fragment& fragment)
      : role(fragment.role), bits(bitsOf(fragment.element)), lines(fragment.lines), length(fragment.length) {}

  /// The same registers, with all the elements of each taken as one.
  FragmentTiling inWords() const {
    FragmentTiling words = *this;
    words.length /= perRegister();
    words.bits = 32;
    return words;
  }

  unsigned perRegister() const { return std::max(1U, 32 / bits); }
  unsigned perLane() const { return lines * length / kWarpSize; }
  /// The elements that a lane holds of one tile.
  unsigned perTile() const { return role == Fragment::Role::Accumulator ? 2 : perRegister(); }
  unsigned registers() const { return perLane() / perRegister(); }
  bool isWhole() const { return lines % kTileLines == 0 && length != 0 && length % (4 * perTile()) == 0; }

  FragmentPosition positionOf(unsigned lane, unsigned index) const {
    const unsigned tile = index / perTile();
    const unsigned width = 4 * perTile();
    // Tiles go across in pairs, one above the other. So do those of B only where a GPU takes it for its A.
    const unsigned together = lines == kTileLines || (role == Fragment::Role::B && lines != 32) ? 1 : 2;
    const unsigned down = tile / (together * length / width) * together + tile % together;
    const unsigned across = tile / together % (length / width);
    return {.line = down * kTileLines + lane / 4, .along = across * width + lane % 4 * perTile() + index % perTile()};
  }

  Fragment::Role role;
  unsigned bits;
  unsigned lines;
  unsigned length;
};

/// Within the lane's own product, which is number `lane / 4 % 4`. `isAlongLines` is for a row-major A and a
/// column-major B.
FragmentPosition quadPairPosition(const Fragment& fragment, bool isAlongLines, unsigned lane, unsigned index);

/// The shared address of the 16 bytes that start that many bytes into a row. A row is a line, or a step along K if the
/// matrix is transposed. Eight rows, each as wide as the swizzle, lie together.
inline uint64_t sharedPieceAt(const SharedMatrix& matrix, unsigned row, unsigned byte) {
  constexpr uint64_t kAddressBits = 0x3FFFF;
  const unsigned width = std::max<unsigned>(static_cast<unsigned>(matrix.swizzle), kTileLineBytes);
  uint64_t down = matrix.strideBytes;
  uint64_t across = matrix.leadingBytes;
  if (matrix.isTransposed && matrix.swizzle == TileSwizzle::None) std::swap(down, across);
  const uint64_t plain = matrix.start + row / kTileLines * down + uint64_t{row % kTileLines} * width +
                         (byte >> std::countr_zero(width)) * across + (byte & (width - 1));
  const uint64_t turn = ((plain >> 7) - matrix.baseOffset) << 4 & (width - kTileLineBytes);
  return kFlatBase + ((plain ^ turn) & kAddressBits);
}

}  // namespace warpdial::trace
