// The 16-bit floating-point formats, which C++20 lacks.
#pragma once

#include <cstdint>

namespace warpdial {

enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// Rounds to a whole number; ties go to the even one.
double roundToInteger(double value, Rounding rounding);

struct SmallFloat {
  int fractionBits;

  /// A NaN keeps its sign and its payload, and becomes quiet.
  double decode(uint16_t bits) const;
  /// Every NaN becomes 0x7FFF, as it does in a GPU's arithmetic.
  uint16_t encode(double value, Rounding rounding = Rounding::Nearest) const;
  /// The NaN with the same sign and the start of the same payload.
  uint16_t encodeNan(double nan) const;
  double largest() const;
};

constexpr SmallFloat kHalf{10};
constexpr SmallFloat kBfloat{7};

}  // namespace warpdial
