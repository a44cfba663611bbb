// Conversions between types, and between address spaces.
#include <cmath>

#include "engine/trace/ops/float_steps.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

uint64_t largestOf(Type type) { return ~uint64_t{0} >> (64 - 8 * ptx::sizeOf(type) + (ptx::isSigned(type) ? 1 : 0)); }
uint64_t smallestOf(Type type) { return ptx::isSigned(type) ? ~largestOf(type) : 0; }

Handler extension(Type type) {
  if (type == Type::S8) return lanewise([](int8_t x) { return x; });
  if (ptx::sizeOf(type) == 1) return lanewise([](uint8_t x) { return x; });
  return forInteger(type, []<typename T>(T) { return lanewise([](T x) { return x; }); });
}

void integerToInteger(Builder& b, Type to, Type from) {
  if (!b.take("sat")) {
    const bool widens = ptx::sizeOf(to) > ptx::sizeOf(from);
    b.emitPlain(extension(widens ? from : to), from, 1);
    return;
  }
  b.emit(lanewise([](uint64_t x, bool isSigned, int64_t low, uint64_t high) {
           return isSigned && static_cast<int64_t>(x) < 0 ? toBits(std::max(static_cast<int64_t>(x), low))
                                                          : std::min(x, high);
         }),
         b.destination(),
         {b.compute(extension(from), {b.source(1, from)}), b.constant(toBits(ptx::isSigned(from))),
          b.constant(smallestOf(to)), b.constant(largestOf(to))});
}

void integerToFloat(Builder& b, Type to, Type from) {
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  b.take("ftz");
  const Handler run = forFloat(to, [&]<typename T>(T) {
    return ptx::isSigned(from) ? lanewise([](int64_t x) { return static_cast<T>(x); })
                               : lanewise([](uint64_t x) { return x == 0 ? T{0} : static_cast<T>(x); });
  });
  Slot value = computeRounded(b, rounding, run, {b.compute(extension(from), {b.source(1, from)})});
  if (b.take("sat")) value = saturateToUnit(b, to, value);
  b.move(b.destination(), narrow(b, to, value, rounding));
}

/// Every float is exactly a double, so all conversions from floats go through one.
Slot sourceAsDouble(Builder& b, size_t operand, Type from, bool flush, std::optional<size_t> toWhole) {
  Slot value = widen(b, from, b.source(operand, from), 0);
  if (from == Type::F32) {
    value = b.compute(lanewise([](float x) { return double{x}; }), {flush ? flushSubnormal(b, from, value) : value});
  }
  if (!toWhole) return value;
  return b.compute(lanewise([](double x, Rounding mode) { return roundToInteger(x, mode); }),
                   {value, b.constant(*toWhole)});
}

void floatToInteger(Builder& b, Type to, Type from) {
  const size_t rounding = b.needOneOf({"rni", "rzi", "rmi", "rpi"});
  b.take("sat");  // This conversion always saturates.
  const uint64_t notANumber = from == Type::F64 || ptx::sizeOf(to) == 8 ? uint64_t{1} << (8 * ptx::sizeOf(to) - 1) : 0;
  b.emit(lanewise([](double x, int64_t low, uint64_t high, uint64_t ifNan) {
           if (std::isnan(x)) return ifNan;
           if (x <= static_cast<double>(low)) return toBits(low);
           if (x >= static_cast<double>(high)) return high;
           return x < 0 ? toBits(static_cast<int64_t>(x)) : static_cast<uint64_t>(x);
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
    return flush ? flushSubnormal(b, to, value) : value;
  };
  const Slot first = element(1);
  b.move(b.destination(), isPair(to) ? packPair(b, element(2), first) : first);
}

/// Of the two formats of 8 bits, e5m2 is the top half of a half; e4m3 has no infinity, and reaches 448.
double decodeByte(uint8_t bits, bool fiveExponentBits) {
  if (fiveExponentBits) return kHalf.decode(static_cast<uint16_t>(bits << 8));
  return (bits & 0x7F) == 0x7F ? NAN
                               : 256 * kHalf.decode(static_cast<uint16_t>((bits & 0x80) << 8 | (bits & 0x7F) << 7));
}

uint64_t encodeByte(double value, bool fiveExponentBits) {
  if (std::isnan(value)) return 0x7F;
  const int fractionBits = fiveExponentBits ? 2 : 3;
  const int lowest = fiveExponentBits ? -14 : -6;
  const double magnitude = std::min(std::abs(value), fiveExponentBits ? 57344.0 : 448.0);
  const int exponent = magnitude == 0 ? lowest : std::max(std::ilogb(magnitude), lowest);
  const int units = static_cast<int>(std::nearbyint(std::ldexp(magnitude, fractionBits - exponent)));
  return (std::signbit(value) ? 0x80 : 0) | (((exponent - lowest) << fractionBits) + units);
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
    return isPair(other) ? widen(b, other, b.source(1, other), element)
                         : sourceAsDouble(b, 2 - element, other, false, {});
  };
  b.emit(
      lanewise([](double low, double high, bool five) { return encodeByte(low, five) | encodeByte(high, five) << 8; }),
      b.destination(), {side(0), side(1), format});
}

void convertToTf32(Builder& b) {
  const Slot rounding = b.constant(b.needOneOf({"rna", "rn", "rz"}));
  b.emit(lanewise([](uint32_t bits, size_t mode) {
           const bool finite = (bits >> 23 & 0xFF) != 0xFF;
           return (bits + (finite ? std::array{0x1000U, 0xFFFU + (bits >> 13 & 1), 0U}[mode] : 0)) >> 13 << 13;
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
  if (ptx::isFloat(from)) {
    (ptx::isFloat(to) ? floatToFloat : floatToInteger)(b, to, from);
  } else {
    (ptx::isFloat(to) ? integerToFloat : integerToInteger)(b, to, from);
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
  const uint64_t shift = b.take("to") ? 0 - window : window;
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
