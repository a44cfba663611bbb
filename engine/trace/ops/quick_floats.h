// Formulas with no branch, call or table, which vectors can compute for a whole warp. They use only sums and products
// that round as IEEE 754 says, so every processor gets the same bits.
#pragma once

#include <numbers>

#include "engine/trace/ops/float_steps.h"

namespace warpdial::trace {

constexpr uint64_t kSignOfDouble = uint64_t{1} << 63;
/// Adding this rounds a small double to a whole number, which is then in the sum's low bits.
constexpr double kRounder = 0x1.8p52;

/// False for a NaN. Integers are compared, since a compiler will not vectorise a comparison that may raise a flag.
inline bool isWithin(double x, double limit) {
  return static_cast<int64_t>(toBits(x) & ~kSignOfDouble) <= static_cast<int64_t>(toBits(limit));
}

/// The polynomial's coefficients start with the constant.
template <typename... Rest>
double polynomial(double x, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return first;
  } else {
    return first + x * polynomial(x, rest...);
  }
}

template <Rounding Mode>
Shortcut<double> quickWhole(double x) {
  double whole = x + kRounder - kRounder;
  const auto oneIf = [](bool condition) { return fromBits<double>(onesIf(condition) & toBits(1.0)); };
  if (Mode == Rounding::Down) whole -= oneIf(whole > x);
  if (Mode == Rounding::Up) whole += oneIf(whole < x);
  if (Mode == Rounding::Zero) whole = std::abs(whole) - oneIf(std::abs(whole) > std::abs(x));
  return {.value = std::copysign(whole, x), .holds = isWithin(x, 0x1p50)};
}

// The next three are for floats and the 16-bit formats. They are Taylor series, cut off at about 10⁻¹¹ of the result.
inline Shortcut<double> quickExp2(double x) {
  const double rounded = x + kRounder;
  const double rest = (x - (rounded - kRounder)) * std::numbers::ln2;
  const double power =
      polynomial(rest, 1, 1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720, 1.0 / 5040, 1.0 / 40320, 1.0 / 362880);
  return {.value = fromBits<double>(toBits(power) + (toBits(rounded) << 52)), .holds = isWithin(x, 1000)};
}

inline Shortcut<double> quickLog2(double x) {
  // x is m × 2^e, with m between √½ and √2. The exponent is kept with its bias.
  const uint64_t exponent = (toBits(x) + toBits(1.0) - toBits(std::numbers::sqrt2 / 2)) >> 52;
  const auto m = fromBits<double>(toBits(x) + toBits(1.0) - (exponent << 52));
  const double s = (m - 1) / (m + 1);
  const double logarithm = s * polynomial(s * s, 1, 1.0 / 3, 1.0 / 5, 1.0 / 7, 1.0 / 9, 1.0 / 11, 1.0 / 13);
  return {
      .value = fromBits<double>(toBits(kRounder) + exponent) - (kRounder + 1023) + 2 * std::numbers::log2e * logarithm,
      .holds = (toBits(x) >> 52) - 1 < 0x7FE};
}

/// The sine of x plus that many quarter turns.
inline Shortcut<double> quickSine(double x, uint64_t quarters) {
  constexpr double kHalfPiStart = 0x1.921FB544p0;  // It has few bits, so its multiples are exact.
  constexpr double kHalfPiRest = 0x1.0B4611A626331p-34;
  const double rounded = x * (2 / std::numbers::pi) + kRounder;
  const double turned = rounded - kRounder;
  const double r = x - turned * kHalfPiStart - turned * kHalfPiRest;
  const double sine = r * polynomial(r * r, 1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800);
  const double cosine =
      polynomial(r * r, 1, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800, 1.0 / 479001600);
  const uint64_t quarter = toBits(rounded) + quarters;
  return {.value = fromBits<double>(blend(0 - (quarter & 1), toBits(cosine), toBits(sine)) ^ (quarter >> 1 << 63)),
          .holds = isWithin(x, 0x1p17)};
}

/// Of two equal numbers only zeros differ, in their signs.
template <bool Least, typename T>
Shortcut<T> quickExtreme(T x, T y) {
  const uint64_t one = toBits(Least == (x < y) ? x : y);
  const uint64_t other = toBits(Least == (y < x) ? y : x);
  return {.value = fromBits<T>(Least ? one | other : one & other), .holds = !std::isunordered(x, y)};
}

/// For zero and the normal numbers of a 16-bit format.
template <int FractionBits>
Shortcut<double> quickDecode(uint64_t bits) {
  const uint64_t magnitude = bits & 0x7FFF;
  const uint64_t top = uint64_t{0x7FFF} >> FractionBits;
  const uint64_t isZero = onesIf(magnitude == 0);
  const uint64_t moved = (magnitude << (52 - FractionBits)) + ((1023 - top / 2) << 52);
  return {.value = fromBits<double>((moved & ~isZero) | bits >> 15 << 63),
          .holds = (((magnitude >> FractionBits) - 1) & ~isZero) < top - 1};
}

/// The reverse, rounding to nearest.
template <int FractionBits>
Shortcut<uint64_t> quickEncode(double x) {
  const uint64_t magnitude = toBits(x) & ~kSignOfDouble;
  const uint64_t top = uint64_t{0x7FFF} >> FractionBits;
  const uint64_t isZero = onesIf(magnitude == 0);
  const uint64_t moved = magnitude - ((1023 - top / 2) << 52);
  const uint64_t underHalf = ((uint64_t{1} << 51) - 1) >> FractionBits;
  const uint64_t rounded = (moved + underHalf + (moved >> (52 - FractionBits) & 1)) >> (52 - FractionBits);
  return {.value = (rounded & ~isZero) | toBits(x) >> 63 << 15, .holds = (((moved >> 52) - 1) & ~isZero) < top - 1};
}

}  // namespace warpdial::trace
