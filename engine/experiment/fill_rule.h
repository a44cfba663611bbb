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
enum class Fill : unsigned char { Random, Iota, Zeros, Ones, Poison, Small, Signed, Normal };

struct FillRule {
  using Bits = unsigned long long;

  ElementType type = ElementType::F32;
  Fill fill = Fill::Random;
  Bits count = 0;
  Bits seed = 0;
  Bits range = 0;  ///< Of random integers, where that is not `count`: a buffer that has grown keeps its values.
};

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

/// The element's bits, in the low bytes. Random floats lie in (0, 1]. Random integers wider than a byte are valid
/// indices into a buffer as long as their own.
WARPDIAL_ANYWHERE FillRule::Bits elementBits(const FillRule& rule, FillRule::Bits index) {
  const bool isFloat = rule.type >= ElementType::F16;
  if (rule.fill == Fill::Poison) return ~0ULL;
  if (rule.fill == Fill::Zeros) return 0;
  if (rule.fill != Fill::Random) {
    FillRule::Bits value = 1;
    if (rule.fill == Fill::Small) value = mixBits(rule.seed, index) >> 61;
    if (rule.fill == Fill::Iota) value = index;
    if (isFloat) return floatBits(rule.type, static_cast<double>(value));
    return value;
  }
  const FillRule::Bits bits = mixBits(rule.seed, index);
  const unsigned bytes = elementBytes(rule.type);
  if (isFloat) {
    if (bytes == 8) return floatBits(rule.type, randomFraction<53>(bits));
    if (bytes == 4) return floatBits(rule.type, randomFraction<24>(bits));
    return floatBits(rule.type, randomFraction<11>(bits));
  }
  if (bytes == 1) return bits >> 56;
  const FillRule::Bits most = bytes == 2 ? 1ULL << 15 : 1ULL << 31;
  const FillRule::Bits wanted = rule.range != 0 ? rule.range : rule.count;
  const FillRule::Bits range = wanted < most ? wanted : most;
  return ((bits >> 32) * range) >> 32;
}

}  // namespace warpdial
