// Conversions between types, and between address spaces.
#include <cmath>

#include "engine/trace/ops/quick_floats.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

uint64_t largestOf(Type type) { return ~uint64_t{0} >> (64 - 8 * ptx::sizeOf(type) + toBits(ptx::isSigned(type))); }
uint64_t smallestOf(Type type) {
  if (ptx::isSigned(type)) return ~largestOf(type);
  return 0;
}

Handler extension(Type type) {
  const auto make = []<typename T>(T) {
    return lanewise([](uint64_t bits) {
      constexpr uint64_t kMask = std::numeric_limits<std::make_unsigned_t<T>>::max();
      constexpr uint64_t kSign = uint64_t{std::is_signed_v<T>} << (8 * sizeof(T) - 1);
      return ((bits & kMask) ^ kSign) - kSign;
    });
  };
  if (ptx::sizeOf(type) == 1) return forSignedness<int8_t>(type, make);
  return forInteger(type, make);
}

void integerToInteger(Builder& b, Type to, Type from) {
  if (!b.take("sat")) {
    // The destination register may be wider than `to`, and is then extended as `to` says. Only from a signed type to
    // a wider unsigned one does that take a second step.
    const bool widens = ptx::sizeOf(from) < ptx::sizeOf(to);
    if (widens && ptx::isSigned(from) && !ptx::isSigned(to) && ptx::sizeOf(to) < 8) {
      b.emit(extension(to), b.destination(), {b.compute(extension(from), {b.source(1, from)})});
    } else {
      b.emitPlain(extension(widens ? from : to), from, 1);
    }
    return;
  }
  b.emit(laneByLane([](uint64_t x, bool isSigned, int64_t low, uint64_t high) {
           if (isSigned && static_cast<int64_t>(x) < 0) return toBits(std::max(static_cast<int64_t>(x), low));
           return std::min(x, high);
         }),
         b.destination(),
         {b.compute(extension(from), {b.source(1, from)}), b.constant(toBits(ptx::isSigned(from))),
          b.constant(smallestOf(to)), b.constant(largestOf(to))});
}

/// Packs two saturated words into fields of 16 bits or fewer, below the third operand if there is one.
void packSaturated(Builder& b) {
  const size_t type = b.needOneOf({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  const uint64_t width = uint64_t{2} << (type / 2);
  int64_t low = 0;
  if (type % 2 == 1) low = -(int64_t{1} << (width - 1));
  b.ignore({"sat", "s32", "b32"});
  b.emit(laneByLane([](int32_t x, int32_t y, uint64_t rest, int32_t least, uint32_t bits) {
           const int32_t mask = (1 << bits) - 1;
           const auto field = [&](int32_t value) { return toBits(std::clamp(value, least, least + mask) & mask); };
           return (rest << bits | field(x)) << bits | field(y);
         }),
         b.destination(),
         {b.source(1, Type::S32), b.source(2, Type::S32), b.sourceOr(3, Type::B32, 0), b.constant(toBits(low)),
          b.constant(width)});
}

/// Replaces the bits that a double would lose with one that says whether any was set. The number then rounds to a
/// 16-bit float as it should, although it becomes a double on the way.
uint64_t fittedToDouble(uint64_t x, bool isSigned) {
  constexpr uint64_t kLost = 0x7FF;
  const uint64_t magnitude = isSigned && fromBits<int64_t>(x) < 0 ? 0 - x : x;
  if (magnitude >> 53 == 0 || (x & kLost) == 0) return x;
  return (x & ~kLost) | (kLost + 1);
}

void integerToFloat(Builder& b, Type to, Type from) {
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  b.take("ftz");
  const Handler run = forFloat(to, [&]<typename T>(T) {
    if (from == Type::S32 || ptx::sizeOf(from) < 4) return lanewise([](int32_t x) { return static_cast<T>(x); });
    const auto quick = [](uint64_t x) {
      return Shortcut<T>{.value = static_cast<T>(static_cast<int32_t>(x)), .holds = x >> 31 == 0};
    };
    if (ptx::isSigned(from)) return lanewise(quick, [](uint64_t x) { return static_cast<T>(static_cast<int64_t>(x)); });
    // A random word is over 31 bits half of the time.
    if (from == Type::U32) {
      return lanewise(
          [](uint64_t x) { return static_cast<T>(std::abs(fromBits<double>(toBits(0x1p52) | x) - 0x1p52)); });
    }
    return lanewise(quick, [](uint64_t x) { return x == 0 ? T{0} : static_cast<T>(x); });
  });
  Slot value = b.source(1, from);
  if (from != Type::S32 && ptx::sizeOf(from) < 8) value = b.compute(extension(from), {value});
  if (ptx::isSmallFloat(to) && ptx::sizeOf(from) == 8)
    value = b.compute(laneByLane([](uint64_t x, bool isSigned) { return fittedToDouble(x, isSigned); }),
                      {value, b.constant(toBits(ptx::isSigned(from)))});
  value = computeRounded(b, rounding, run, {value});
  if (b.take("sat")) value = saturateToUnit(b, to, value);
  b.move(b.destination(), narrow(b, to, value, rounding));
}

template <Rounding Mode>
Handler roundingToWhole() {
  return lanewise([](double x) { return quickWhole<Mode>(x); },
                  [](double x) { return std::isnan(x) ? x + x : roundToInteger(x, Mode); });
}

/// Every float is exactly a double, so all conversions from floats go through one.
Slot sourceAsDouble(Builder& b, size_t operand, Type from, bool flush, std::optional<size_t> toWhole) {
  Slot value = widen(b, from, b.source(operand, from), 0);
  if (from == Type::F32) {
    if (flush) value = b.compute(lanewise([](float x) { return withCanonicalNan(withoutSubnormal(x)); }), {value});
    value = b.compute(lanewise([](float x) { return double{x}; }), {value});
  }
  if (!toWhole) return value;
  constexpr std::array kRoundings{roundingToWhole<Rounding::Nearest>, roundingToWhole<Rounding::Zero>,
                                  roundingToWhole<Rounding::Down>, roundingToWhole<Rounding::Up>};
  return b.compute(kRoundings[*toWhole](), {value});
}

void floatToInteger(Builder& b, Type to, Type from) {
  const size_t rounding = b.needOneOf({"rni", "rzi", "rmi", "rpi"});
  b.take("sat");  // This conversion always saturates.
  uint64_t notANumber = 0;
  if (from == Type::F64 || ptx::sizeOf(to) == 8)
    notANumber = extend(uint64_t{1} << (8 * ptx::sizeOf(to) - 1), ptx::sizeOf(to), ptx::isSigned(to));
  const auto quick = [](double x, int64_t low, uint64_t high, uint64_t /*ifNan*/) {
    const auto whole = static_cast<int64_t>(toBits(x + kRounder) - toBits(kRounder));
    const auto most = static_cast<int64_t>(std::min(high, uint64_t{1} << 62));
    return Shortcut<int64_t>{.value = std::min(std::max(whole, low), most), .holds = isWithin(x, 0x1p50)};
  };
  b.emit(lanewise(quick,
                  [](double x, int64_t low, uint64_t high, uint64_t ifNan) {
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

Slot clampToFinite(Builder& b, SmallFloat format, Slot value) {
  return b.compute(lanewise([](double x, double most) { return std::clamp(x, -most, most); }),
                   {value, b.constant(toBits(format.largest()))});
}

/// Only a NaN that comes from a double keeps its payload.
Slot roundToSingle(Builder& b, Type from, Slot value, Rounding rounding, bool flush) {
  Handler run = lanewise([](double x) { return withCanonicalNan(static_cast<float>(x)); });
  if (from == Type::F64) run = lanewise([](double x) { return static_cast<float>(x); });
  value = computeRounded(b, rounding, run, {value});
  if (flush) return flushSubnormal(b, Type::F32, value);
  return value;
}

Slot roundToSmall(Builder& b, Type to, Type from, Slot value, Rounding rounding) {
  if (from != Type::F64) return narrow(b, to, value, rounding);
  return b.compute(laneByLane([](double x, int fraction, Rounding mode) {
                     const SmallFloat format{fraction};
                     return std::isnan(x) ? format.encodeNan(x) : format.encode(x, mode);
                   }),
                   {value, b.constant(formatOf(to).fractionBits), b.constant(toBits(rounding))});
}

void floatToFloat(Builder& b, Type to, Type from) {
  const auto toWhole = b.takeOneOf({"rni", "rzi", "rmi", "rpi"});
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  const bool flush = b.take("ftz") && to != Type::F16;  // A GPU ignores it there, which shows only with .rm and .rp.
  const bool saturate = b.take("sat");
  const bool relu = b.take("relu");
  const bool finite = b.take("satfinite");
  // These two only move bits, so they change no NaN.
  if (to == Type::F32 && (from == Type::F32 || from == Type::BF16) && !toWhole && !flush && !saturate) {
    b.emit(lanewise([](uint32_t bits, uint32_t by) { return bits << by; }), b.destination(),
           {b.source(1, from), b.constant(32 - 8 * ptx::sizeOf(from))});
    return;
  }
  if (to == Type::F32 && from == Type::F32 && saturate && !toWhole && !flush) {
    const Slot saturated = saturateToUnit(b, to, b.source(1, from));
    b.move(b.destination(), saturated);
    return;
  }
  const auto element = [&](size_t operand) {
    Slot value = sourceAsDouble(b, operand, from, flush, toWhole);
    if (saturate) value = saturateToUnit(b, Type::F64, value);
    if (relu) value = zeroNegative(b, Type::F64, value);
    if (finite) value = clampToFinite(b, formatOf(to), value);
    if (to == Type::F64) return value;
    if (to == Type::F32) return roundToSingle(b, from, value, rounding, flush);
    return roundToSmall(b, to, from, value, rounding);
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
  const bool toBytes = b.take("satfinite");
  const bool relu = b.take("relu");
  const auto side = [&](unsigned element) {
    Slot value = kNoSlot;
    if (!toBytes) {
      value = b.compute(
          laneByLane([](uint16_t pair, uint32_t at, bool five) { return decodeByte(pair >> at & 0xFF, five); }),
          {b.source(1, Type::B16), b.constant(8 * element), format});
    } else if (isPair(other)) {
      value = widen(b, other, b.source(1, other), element);
    } else {
      value = sourceAsDouble(b, 2 - element, other, false, {});
    }
    return relu ? zeroNegative(b, Type::F64, value) : value;
  };
  const Slot low = side(0);
  const Slot high = side(1);
  if (toBytes) {
    b.emit(laneByLane([](double x, double y, bool five) { return encodeByte(x, five) | encodeByte(y, five) << 8; }),
           b.destination(), {low, high, format});
  } else {
    b.move(b.destination(), packPair(b, narrow(b, other, low), narrow(b, other, high)));
  }
}

/// `mode` is 0 for ties away from zero, 1 for ties to even and 2 for toward zero. The first only cuts a NaN short.
uint32_t roundToTf32(float value, size_t mode) {
  if (mode != 0) value = withCanonicalNan(value);
  auto bits = std::bit_cast<uint32_t>(value);
  if (std::isfinite(value)) bits += std::array{0x1000U, 0xFFFU + (bits >> 13 & 1), 0U}[mode];
  return bits >> 13 << 13;
}

void convertToTf32(Builder& b) {
  const Slot mode = b.constant(b.needOneOf({"rna", "rn", "rz"}));
  Slot value = b.source(1, b.takeType());
  if (b.take("relu")) value = zeroNegative(b, Type::F32, value);
  value = b.compute(laneByLane([](float x, size_t which) { return roundToTf32(x, which); }), {value, mode});
  if (b.take("satfinite")) {
    constexpr uint32_t kLastPlace = 1 << 13;
    value = b.compute(lanewise([](float x) { return std::isfinite(x) ? toBits(x) : toBits(x) - kLastPlace; }), {value});
  }
  b.move(b.destination(), value);
}

void convert(Builder& b) {
  if (b.take("pack")) {
    packSaturated(b);
    return;
  }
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
  constexpr std::array kSpaces{Space::Global,   Space::Shared, Space::Shared, Space::Shared,
                               Space::Constant, Space::Local,  Space::Local,  Space::Local};
  return kSpaces[b.needOneOf(
      {"global", "shared", "shared::cta", "shared::cluster", "const", "local", "param", "param::entry"})];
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
  // In a cluster, a shared address has the rank of its block in the top byte of its low word.
  if (b.launch().cluster.count() > 1 && b.takeOneOf({"shared", "shared::cta"})) {
    const Handler isOwn = laneByLane([](uint64_t address, uint32_t rankBits) {
      return fromGeneric(address).space == Space::Shared && (address & 0xFF00'0000) == rankBits;
    });
    b.emit(isOwn, b.destination(), {b.source(1, Type::U64), slotOf(Special::RankBits)});
    return;
  }
  b.emit(laneByLane([](uint64_t address, Space space) { return fromGeneric(address).space == space; }), b.destination(),
         {b.source(1, Type::U64), b.constant(toBits(takeSpace(b)))});
}

}  // namespace

DecodeTable convertInstructions() { return {{"cvt", convert}, {"cvta", convertAddress}, {"isspacep", isInSpace}}; }

}  // namespace warpdial::trace
