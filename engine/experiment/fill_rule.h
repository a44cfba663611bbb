// What a buffer holds before a launch, as a function of the index. The host and the GPU both compile this file, so it
// includes nothing.
#pragma once

#ifdef __CUDACC__
#define WARPDIAL_ANYWHERE __device__ inline
#else
#define WARPDIAL_ANYWHERE inline
#endif

namespace warpdial {

enum class ElementType : unsigned char { U8, U16, U32, U64, I8, I16, I32, I64, F16, BF16, F32, F64 };

/// Poison is all bits set: a NaN, or -1. It shows what a kernel did not write. Small is random, from 0 to 7.
/// Signed has the magnitudes of Random, with either sign. Those from CsrStarts on are the arrays of a SparseMatrix.
enum class Fill : unsigned char {
  Random,
  Iota,
  Zeros,
  Ones,
  Poison,
  Small,
  Signed,
  Normal,
  CsrStarts,
  CsrColumns,
  CsrValues,
  EllColumns,
  EllValues
};

/// A square matrix. Rows 0, `every`, 2 × `every` and so on have `longest` entries, and the others `length`.
struct SparseMatrix {
  using Count = unsigned long long;

  Count rows = 0;
  Count length = 0;
  Count longest = 0;
  Count every = 0;
  Count spread = 0;  ///< A row has one entry in each run of this many columns, around the diagonal.
};

struct FillRule {
  using Bits = unsigned long long;

  ElementType type = ElementType::F32;
  Fill fill = Fill::Random;
  Bits count = 0;
  Bits seed = 0;
  Bits range = 0;  ///< Of random integers, where that is not `count`: a buffer that has grown keeps its values.
  SparseMatrix matrix{};
};

WARPDIAL_ANYWHERE bool isSparse(Fill fill) { return fill >= Fill::CsrStarts; }

WARPDIAL_ANYWHERE unsigned elementBytes(ElementType type) {
  if (type < ElementType::F16) return 1U << (static_cast<unsigned>(type) % 4);
  if (type == ElementType::F64) return 8;
  if (type == ElementType::F32) return 4;
  return 2;
}

/// SplitMix64's constants.
struct SplitMix {
  static constexpr FillRule::Bits kStep = 0x9E3779B97F4A7C15ULL;
  static constexpr FillRule::Bits kFirst = 0xBF58476D1CE4E5B9ULL;
  static constexpr FillRule::Bits kSecond = 0x94D049BB133111EBULL;
};

/// SplitMix64's output for step `index`.
WARPDIAL_ANYWHERE FillRule::Bits mixBits(FillRule::Bits seed, FillRule::Bits index) {
  FillRule::Bits bits = seed + (index + 1) * SplitMix::kStep;
  bits = (bits ^ (bits >> 30)) * SplitMix::kFirst;
  bits = (bits ^ (bits >> 27)) * SplitMix::kSecond;
  return bits ^ (bits >> 31);
}

/// The bits of `value` in a float type. `value` must be zero, or 2⁻¹⁴ or more. The 16-bit formats round toward zero.
WARPDIAL_ANYWHERE FillRule::Bits floatBits(ElementType type, double value) {
  FillRule::Bits wide = 0;
  unsigned narrow = 0;
  const auto single = static_cast<float>(value);
#ifdef __CUDACC__
  wide = __double_as_longlong(value);
  narrow = __float_as_uint(single);
#else
  __builtin_memcpy(&wide, &value, sizeof wide);
  __builtin_memcpy(&narrow, &single, sizeof narrow);
#endif
  if (type == ElementType::F64) return wide;
  if (type == ElementType::F32 || narrow == 0) return narrow;
  if (type == ElementType::BF16) return narrow >> 16;
  if (single >= 65504) return 0x7BFF;  // The largest finite half.
  return (narrow >> 13) - ((127 - 15) << 10);
}

/// A number in (0, 1], from the top `Precision` of these random bits.
template <int Precision>
WARPDIAL_ANYWHERE double randomFraction(FillRule::Bits bits) {
  constexpr double kUnit = 1.0 / static_cast<double>(1ULL << Precision);
  return static_cast<double>(static_cast<long long>(bits >> (64 - Precision)) + 1) * kUnit;
}

/// What random integers stay below. Those wider than a byte are then valid indices into a buffer as long as their own.
WARPDIAL_ANYWHERE FillRule::Bits integerRange(const FillRule& rule) {
  const unsigned bytes = elementBytes(rule.type);
  if (bytes == 1) return rule.type == ElementType::U8 ? 256 : 128;
  const FillRule::Bits most = bytes == 2 ? 1ULL << 15 : 1ULL << 31;
  const FillRule::Bits wanted = rule.range != 0 ? rule.range : rule.count;
  return wanted < most ? wanted : most;
}

/// A float in (0, 1], or an integer in the rule's range, from these random bits.
WARPDIAL_ANYWHERE FillRule::Bits uniformBits(const FillRule& rule, FillRule::Bits bits) {
  if (rule.type < ElementType::F16) return ((bits >> 32) * integerRange(rule)) >> 32;
  if (rule.type == ElementType::F64) return floatBits(rule.type, randomFraction<53>(bits));
  if (rule.type == ElementType::F32) return floatBits(rule.type, randomFraction<24>(bits));
  return floatBits(rule.type, randomFraction<11>(bits));
}

/// An unsigned type has no negative numbers, and keeps the magnitude.
WARPDIAL_ANYWHERE FillRule::Bits negatedBits(ElementType type, FillRule::Bits magnitude) {
  if (type >= ElementType::F16) return magnitude | 1ULL << (8 * elementBytes(type) - 1);
  if (type >= ElementType::I8) return 0 - magnitude;
  return magnitude;
}

WARPDIAL_ANYWHERE FillRule::Bits signedBits(const FillRule& rule, FillRule::Bits index) {
  const FillRule::Bits bits = mixBits(mixBits(~rule.seed, 0), index);
  const FillRule::Bits magnitude = uniformBits(rule, bits);
  return (bits & 1) != 0 ? negatedBits(rule.type, magnitude) : magnitude;
}

/// Twelve numbers from 0 to 1, less 6, have a mean of 0 and a deviation of 1, and are close to normal. They are summed
/// as integers, because a logarithm or a cosine would round in one way on the host and in another on the GPU.
WARPDIAL_ANYWHERE FillRule::Bits normalBits(const FillRule& rule, FillRule::Bits index) {
  constexpr FillRule::Bits kOne = 1ULL << 32;
  constexpr FillRule::Bits kMean = 6 * (kOne - 1);
  const FillRule::Bits seed = mixBits(~rule.seed, 1);
  FillRule::Bits sum = 0;
  for (unsigned pair = 0; pair < 6; ++pair) {
    const FillRule::Bits bits = mixBits(seed, 6 * index + pair);
    sum += bits / kOne + bits % kOne;
  }
  const FillRule::Bits distance = sum < kMean ? kMean - sum : sum - kMean;
  FillRule::Bits magnitude = 0;
  if (rule.type < ElementType::F16) {
    magnitude = distance / 8 * integerRange(rule) / kOne;
  } else if (rule.type != ElementType::F16 || distance >= kOne >> 14) {  // A smaller half would be subnormal.
    magnitude = floatBits(rule.type, static_cast<double>(distance) * (1.0 / static_cast<double>(kOne)));
  }
  return sum < kMean ? negatedBits(rule.type, magnitude) : magnitude;
}

WARPDIAL_ANYWHERE FillRule::Bits entriesInRow(const SparseMatrix& matrix, FillRule::Bits row) {
  return row % matrix.every == 0 ? matrix.longest : matrix.length;
}

WARPDIAL_ANYWHERE FillRule::Bits entriesBeforeRow(const SparseMatrix& matrix, FillRule::Bits row) {
  const FillRule::Bits longRows = (row + matrix.every - 1) / matrix.every;
  return row * matrix.length + longRows * (matrix.longest - matrix.length);
}

struct SparseEntry {
  FillRule::Bits row = 0;
  FillRule::Bits place = 0;  ///< Among the row's entries.
};

// NOLINTBEGIN(modernize-use-designated-initializers): the GPU compiles this as C++17.
/// CSR lists the entries row after row. ELL lists every row's first, then every row's second, and so on.
WARPDIAL_ANYWHERE SparseEntry sparseEntryAt(const FillRule& rule, FillRule::Bits index) {
  const SparseMatrix& matrix = rule.matrix;
  if (rule.fill == Fill::EllColumns || rule.fill == Fill::EllValues) return {index % matrix.rows, index / matrix.rows};
  const FillRule::Bits inGroup = entriesBeforeRow(matrix, matrix.every);
  const FillRule::Bits longRow = index / inGroup * matrix.every;
  const FillRule::Bits place = index % inGroup;
  if (place < matrix.longest) return {longRow, place};
  const FillRule::Bits rest = place - matrix.longest;
  return {longRow + 1 + rest / matrix.length, rest % matrix.length};
}
// NOLINTEND(modernize-use-designated-initializers)

/// A row's columns ascend. They repeat only where the row has more entries than the matrix has columns.
WARPDIAL_ANYWHERE FillRule::Bits sparseColumn(const SparseMatrix& matrix, SparseEntry entry, FillRule::Bits bits) {
  const FillRule::Bits entries = entriesInRow(matrix, entry.row);
  if (entries > matrix.rows) return entry.place * matrix.rows / entries;
  const FillRule::Bits run = entries * matrix.spread > matrix.rows ? matrix.rows / entries : matrix.spread;
  const FillRule::Bits band = entries * run;
  FillRule::Bits first = entry.row > band / 2 ? entry.row - band / 2 : 0;
  if (first + band > matrix.rows) first = matrix.rows - band;
  return first + entry.place * run + (((bits >> 32) * run) >> 32);
}

/// ELL pads a row with zeros on the diagonal. Other values are in (0, 1], or from 1 to 8 for integers.
WARPDIAL_ANYWHERE FillRule::Bits sparseBits(const FillRule& rule, FillRule::Bits index) {
  const SparseMatrix& matrix = rule.matrix;
  if (rule.fill == Fill::CsrStarts) return entriesBeforeRow(matrix, index);
  const bool isColumn = rule.fill == Fill::CsrColumns || rule.fill == Fill::EllColumns;
  const SparseEntry entry = sparseEntryAt(rule, index);
  if (entry.place >= entriesInRow(matrix, entry.row)) return isColumn ? entry.row : 0;
  const FillRule::Bits number = entriesBeforeRow(matrix, entry.row) + entry.place;
  if (isColumn) return sparseColumn(matrix, entry, mixBits(~rule.seed, number));
  const FillRule::Bits bits = mixBits(rule.seed, number);
  if (rule.type < ElementType::F16) return 1 + (bits >> 61);
  return uniformBits(rule, bits);
}

/// The element's bits, in the low bytes.
WARPDIAL_ANYWHERE FillRule::Bits elementBits(const FillRule& rule, FillRule::Bits index) {
  const bool isFloat = rule.type >= ElementType::F16;
  if (rule.fill == Fill::Poison) return ~0ULL;
  if (rule.fill == Fill::Zeros) return 0;
  if (rule.fill == Fill::Signed) return signedBits(rule, index);
  if (rule.fill == Fill::Normal) return normalBits(rule, index);
  if (isSparse(rule.fill)) return sparseBits(rule, index);
  if (rule.fill != Fill::Random) {
    FillRule::Bits value = 1;
    if (rule.fill == Fill::Small) value = mixBits(rule.seed, index) >> 61;
    if (rule.fill == Fill::Iota) value = index;
    if (isFloat) return floatBits(rule.type, static_cast<double>(value));
    return value;
  }
  const FillRule::Bits bits = mixBits(rule.seed, index);
  if (elementBytes(rule.type) == 1) return bits >> 56;
  return uniformBits(rule, bits);
}

}  // namespace warpdial
