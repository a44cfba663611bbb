// Conversions between types, and between address spaces.
#include <cmath>

#include "engine/trace/ops/float_steps.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

uint64_t largestOf(Type type) { return ~uint64_t{0} >> (64 - 8 * ptx::sizeOf(type) + toBits(ptx::isSigned(type))); }
uint64_t smallestOf(Type type) {
  if (ptx::isSigned(type)) return ~largestOf(type);
  return 0;
}

Handler extension(Type type) {
  if (type == Type::S8) return lanewise([](int8_t x) { return x; });
  if (ptx::sizeOf(type) == 1) return lanewise([](uint8_t x) { return x; });
  return forInteger(type, []<typename T>(T) { return lanewise([](T x) { return x; }); });
}

void integerToInteger(Builder& b, Type to, Type from) {
  if (!b.take("sat")) {
    Type narrower = to;
    if (ptx::sizeOf(from) < ptx::sizeOf(to)) narrower = from;
    b.emitPlain(extension(narrower), from, 1);
    return;
  }
  b.emit(lanewise([](uint64_t x, bool isSigned, int64_t low, uint64_t high) {
           if (isSigned && static_cast<int64_t>(x) < 0) return toBits(std::max(static_cast<int64_t>(x), low));
           return std::min(x, high);
         }),
         b.destination(),
         {b.compute(extension(from), {b.source(1, from)}), b.constant(toBits(ptx::isSigned(from))),
          b.constant(smallestOf(to)), b.constant(largestOf(to))});
}

void integerToFloat(Builder& b, Type to, Type from) {
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  b.take("ftz");
  const Handler run = forFloat(to, [&]<typename T>(T) {
    if (ptx::isSigned(from)) return lanewise([](int64_t x) { return static_cast<T>(x); });
    return lanewise([](uint64_t x) { return x == 0 ? T{0} : static_cast<T>(x); });
  });
  Slot value = computeRounded(b, rounding, run, {b.compute(extension(from), {b.source(1, from)})});
  if (b.take("sat")) value = saturateToUnit(b, to, value);
  b.move(b.destination(), narrow(b, to, value, rounding));
}

/// Every float is exactly a double, so all conversions from floats go through one.
Slot sourceAsDouble(Builder& b, size_t operand, Type from, bool flush, std::optional<size_t> toWhole) {
  Slot value = widen(b, from, b.source(operand, from), 0);
  if (from == Type::F32) {
    if (flush) value = flushSubnormal(b, from, value);
    value = b.compute(lanewise([](float x) { return double{x}; }), {value});
  }
  if (!toWhole) return value;
  return b.compute(lanewise([](double x, Rounding mode) { return roundToInteger(x, mode); }),
                   {value, b.constant(*toWhole)});
}

void floatToInteger(Builder& b, Type to, Type from) {
  const size_t rounding = b.needOneOf({"rni", "rzi", "rmi", "rpi"});
  b.take("sat");  // This conversion always saturates.
  uint64_t notANumber = 0;
  if (from == Type::F64 || ptx::sizeOf(to) == 8) notANumber = uint64_t{1} << (8 * ptx::sizeOf(to) - 1);
  b.emit(lanewise([](double x, int64_t low, uint64_t high, uint64_t ifNan) {
           if (std::isnan(x)) return ifNan;
           if (x <= static_cast<double>(low)) return toBits(low);
           if (x >= static_cast<double>(high)) return high;
           if (x < 0) return toBits(static_cast<int64_t>(x));
           return static_cast<uint64_t>(x);
         }),
         b.destination(),
         {sourceAsDouble(b, 1, from, b.take("ftz"), rounding), b.constant(smallestOf(to)), b.constant(largestOf(to)),
          b.constant(notANumber)});
}

void floatToFloat(Builder& b, Type to, Type from) {
  const auto toWhole = b.takeOneOf({"rni", "rzi", "rmi", "rpi"});
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  const bool flush = b.take("ftz");
  const bool saturate = b.take("sat");
  const bool relu = b.take("relu");
  const auto element = [&](size_t operand) {
    Slot value = sourceAsDouble(b, operand, from, flush, toWhole);
    if (saturate) value = saturateToUnit(b, Type::F64, value);
    if (relu) value = zeroNegative(b, Type::F64, value);
    if (to != Type::F32) return narrow(b, to, value, rounding);
    value = computeRounded(b, rounding, lanewise([](double x) { return static_cast<float>(x); }), {value});
    if (flush) return flushSubnormal(b, to, value);
    return value;
  };
  Slot result = element(1);
  if (isPair(to)) result = packPair(b, element(2), result);
  b.move(b.destination(), result);
}

/// Of the two formats of 8 bits, e5m2 is the top half of a half; e4m3 has no infinity, and reaches 448.
double decodeByte(uint8_t bits, bool fiveExponentBits) {
  if (fiveExponentBits) return kHalf.decode(static_cast<uint16_t>(bits << 8));
  if ((bits & 0x7F) == 0x7F) return NAN;
  return 256 * kHalf.decode(static_cast<uint16_t>((bits & 0x80) << 8 | (bits & 0x7F) << 7));
}

struct ByteFormat {
  int fractionBits = 0;
  int lowestExponent = 0;
  double largest = 0;
};
constexpr ByteFormat kE5m2{.fractionBits = 2, .lowestExponent = -14, .largest = 57344};
constexpr ByteFormat kE4m3{.fractionBits = 3, .lowestExponent = -6, .largest = 448};

uint64_t encodeByte(double value, bool fiveExponentBits) {
  if (std::isnan(value)) return 0x7F;
  const ByteFormat& format = fiveExponentBits ? kE5m2 : kE4m3;
  const double magnitude = std::min(std::abs(value), format.largest);
  int exponent = format.lowestExponent;
  if (magnitude != 0) exponent = std::max(std::ilogb(magnitude), exponent);
  const int units = static_cast<int>(std::nearbyint(std::ldexp(magnitude, format.fractionBits - exponent)));
  return toBits(std::signbit(value)) << 7 | (((exponent - format.lowestExponent) << format.fractionBits) + units);
}

void convertBytePair(Builder& b, bool fiveExponentBits) {
  b.take("rn");
  const Type other = b.takeType();
  const Slot format = b.constant(toBits(fiveExponentBits));
  if (!b.take("satfinite")) {
    b.emit(lanewise([](uint16_t pair, bool five) {
             return kHalf.encode(decodeByte(pair & 0xFF, five)) | uint32_t{kHalf.encode(decodeByte(pair >> 8, five))}
                                                                      << 16;
           }),
           b.destination(), {b.source(1, Type::B16), format});
    return;
  }
  const auto side = [&](unsigned element) {
    if (isPair(other)) return widen(b, other, b.source(1, other), element);
    return sourceAsDouble(b, 2 - element, other, false, {});
  };
  b.emit(
      lanewise([](double low, double high, bool five) { return encodeByte(low, five) | encodeByte(high, five) << 8; }),
      b.destination(), {side(0), side(1), format});
}

void convertToTf32(Builder& b) {
  const Slot rounding = b.constant(b.needOneOf({"rna", "rn", "rz"}));
  b.emit(lanewise([](uint32_t bits, size_t mode) {
           const bool finite = (bits >> 23 & 0xFF) != 0xFF;
           if (finite) bits += std::array{0x1000U, 0xFFFU + (bits >> 13 & 1), 0U}[mode];
           return bits >> 13 << 13;
         }),
         b.destination(), {b.source(1, b.takeType()), rounding});
}

void convert(Builder& b) {
  if (const auto format = b.takeOneOf({"e4m3x2", "e5m2x2"})) {
    convertBytePair(b, *format == 1);
    return;
  }
  if (b.take("tf32")) {
    convertToTf32(b);
    return;
  }
  const Type to = b.takeType();
  const Type from = b.takeType();
  if (ptx::isFloat(from) && ptx::isFloat(to)) {
    floatToFloat(b, to, from);
  } else if (ptx::isFloat(from)) {
    floatToInteger(b, to, from);
  } else if (ptx::isFloat(to)) {
    integerToFloat(b, to, from);
  } else {
    integerToInteger(b, to, from);
  }
}

Space takeSpace(Builder& b) {
  constexpr std::array kSpaces{Space::Global,   Space::Shared, Space::Shared,
                               Space::Constant, Space::Local,  Space::Local};
  return kSpaces[b.needOneOf({"global", "shared", "shared::cta", "const", "local", "param"})];
}

void convertAddress(Builder& b) {
  const uint64_t window = windowOf(takeSpace(b));
  const Type type = b.takeType();
  uint64_t shift = window;
  if (b.take("to")) shift = 0 - window;
  b.emit(lanewise([](uint64_t address, uint64_t by) { return address + by; }), b.destination(),
         {b.source(1, type), b.constant(shift)});
}

void isInSpace(Builder& b) {
  b.emit(lanewise([](uint64_t address, Space space) { return fromGeneric(address).space == space; }), b.destination(),
         {b.source(1, Type::U64), b.constant(toBits(takeSpace(b)))});
}

}  // namespace

DecodeTable convertInstructions() { return {{"cvt", convert}, {"cvta", convertAddress}, {"isspacep", isInSpace}}; }

}  // namespace warpdial::trace
