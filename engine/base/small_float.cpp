#include "engine/base/small_float.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace warpdial {
namespace {

constexpr uint64_t kQuietNan = 0x7FF8'0000'0000'0000;

double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(1023 + exponent) << 52); }

}  // namespace

double roundToInteger(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::Nearest: break;
  }
  return std::nearbyint(value);
}

double SmallFloat::decode(uint16_t bits) const {
  const int top = 0x7FFF >> fractionBits;
  const int exponent = (bits & 0x7FFF) >> fractionBits;
  const int fraction = bits & ((1 << fractionBits) - 1);
  double value = INFINITY;
  if (exponent == top && fraction != 0)
    value = std::bit_cast<double>(kQuietNan | static_cast<uint64_t>(fraction) << (52 - fractionBits));
  if (exponent != top) {
    int significand = fraction;
    if (exponent != 0) significand += 1 << fractionBits;  // The hidden bit, which a subnormal lacks.
    value = significand * powerOfTwo(std::max(exponent, 1) - top / 2 - fractionBits);
  }
  return (bits & 0x8000) != 0 ? -value : value;
}

double SmallFloat::largest() const {
  return decode(static_cast<uint16_t>((0x7FFF >> fractionBits << fractionBits) - 1));
}

uint16_t SmallFloat::encodeNan(double nan) const {
  const uint64_t bits = std::bit_cast<uint64_t>(nan) | kQuietNan;
  return static_cast<uint16_t>((bits >> 48 & 0x8000) | (bits >> (52 - fractionBits) & 0x7FFF) |
                               (0x7FFF >> fractionBits << fractionBits));
}

uint16_t SmallFloat::encode(double value, Rounding rounding) const {
  if (std::isnan(value)) return 0x7FFF;
  const int top = 0x7FFF >> fractionBits;
  const int infinity = top << fractionBits;
  const int sign = std::signbit(value) ? 0x8000 : 0;
  if (std::isinf(value)) return static_cast<uint16_t>(sign | infinity);
  const int lowest = 1 - top / 2;
  int exponent = lowest;
  if (value != 0) exponent = std::max(std::ilogb(value), lowest);
  const double units = std::abs(roundToInteger(std::ldexp(value, fractionBits - exponent), rounding));
  // A significand that rounds up to 2.0 carries into the exponent by itself.
  const int magnitude = ((exponent - lowest) << fractionBits) + static_cast<int>(units);
  const bool towardZero = rounding == Rounding::Zero || (rounding == Rounding::Up && sign != 0) ||
                          (rounding == Rounding::Down && sign == 0);
  int largest = infinity;
  if (towardZero) largest = infinity - 1;
  return static_cast<uint16_t>(sign | std::min(magnitude, largest));
}

}  // namespace warpdial
