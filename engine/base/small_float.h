// The 16-bit floating-point formats, which C++20 lacks.
#pragma once

#include <cstdint>

namespace warpdial {

enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// Rounds to a whole number; ties go to the even one.
double roundToInteger(double value, Rounding rounding);

struct SmallFloat {
  int fractionBits;

  double decode(uint16_t bits) const;
  uint16_t encode(double value, Rounding rounding = Rounding::Nearest) const;
};

constexpr SmallFloat kHalf{10};
constexpr SmallFloat kBfloat{7};

}  // namespace warpdial
