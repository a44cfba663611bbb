// Floating-point arithmetic. The `.approx` forms are computed to the last place, so they can differ from a GPU's.
// Each operation is a lambda that is generic over float and double.
#include <cmath>

#include "engine/trace/ops/quick_floats.h"
#include "engine/trace/ops/square_roots.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

/// Where `flush` is set, a handler for f32 flushes by itself.
void emitWithModifiers(Builder& b, Type type, bool flush, size_t sources, Handler run) {
  b.takeOneOf({"approx", "full"});
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  const bool saturate = b.take("sat");
  const bool relu = b.take("relu");
  if (rounding == Rounding::Nearest && !saturate && !ptx::isSmallFloat(type)) {
    b.emitPlain(run, type, sources);
    return;
  }
  if (b.operandCount() != sources + 1) throw Undecodable();
  // ptxas lets fma.rz.bf16 and its like through, but the manual has no such instructions, and a GPU gives nonsense.
  if (rounding != Rounding::Nearest && ptx::isSmallFloat(type))
    throw Undecodable{"16-bit floats round only to nearest"};
  const bool flushesApart = flush && ptx::isSmallFloat(type);
  const auto element = [&](unsigned index) {
    std::array<Slot, 3> in{};
    for (size_t i = 0; i < sources; ++i) {
      in[i] = widen(b, type, b.source(i + 1, type), index);
      if (flushesApart) in[i] = flushSubnormal(b, type, in[i]);
    }
    Slot result = computeRounded(b, rounding, run, {in[0], in[1], in[2]});
    if (flushesApart) result = flushSubnormal(b, type, result);
    if (saturate) result = saturateToUnit(b, type, result);
    if (relu) result = zeroNegative(b, type, result);
    return narrow(b, type, result);
  };
  Slot value = element(0);
  if (isPair(type)) value = packPair(b, value, element(1));
  b.move(b.destination(), value);
}

template <typename Function, typename... Floats>
float inSingle(Floats... x) {
  return withCanonicalNan(Function()(x...));
}

/// A GPU rounds as if exponents had no lower limit, and then flushes. So a result that reaches the smallest normal
/// number only through the coarser rounding of subnormals is flushed too.
template <typename Function, typename... Floats>
float inSingleWithFlush(Floats... x) {
  const float result = Function()(withoutSubnormal(x)...);
  if (std::abs(result) > kSmallestNormal) return result;
  if (std::abs(result) != kSmallestNormal) return withCanonicalNan(withoutSubnormal(result));
  const auto twice = static_cast<float>(2 * Function()(double{withoutSubnormal(x)}...));
  return std::abs(twice) < 2 * kSmallestNormal ? std::copysign(0.0F, result) : result;
}

template <typename T, size_t>
using Repeated = T;

/// In place of a function that gives a Shortcut: vectors can compute the operation as it is, or cannot compute it.
struct AsItIs {};
struct NoShortcut {};

template <typename Function, typename Quick, typename... Floats>
auto shortcutOf(Floats... x) {
  using T = std::common_type_t<Floats...>;
  if constexpr (std::is_same_v<Quick, AsItIs>) {
    return Shortcut<T>{.value = Function()(x...), .holds = true};
  } else {
    auto shortcut = Quick()(x...);
    return Shortcut<T>{.value = static_cast<T>(shortcut.value), .holds = shortcut.holds};
  }
}

/// The 16-bit formats are computed as doubles.
template <typename Function, typename Quick, size_t... I>
Handler handlerOfOperation(Type type, bool flush, std::index_sequence<I...> /*sources*/) {
  const auto inDouble = [](Repeated<double, I>... x) -> double { return Function()(x...); };
  const auto single = [](Repeated<float, I>... x) { return inSingle<Function>(x...); };
  const auto flushed = [](Repeated<float, I>... x) { return inSingleWithFlush<Function>(x...); };
  if constexpr (std::is_same_v<Quick, NoShortcut>) {
    if (type != Type::F32) return laneByLane(inDouble);
    return flush ? laneByLane(flushed) : laneByLane(single);
  } else {
    const auto quickFlushed = [](Repeated<float, I>... x) {
      auto [value, holds] = shortcutOf<Function, Quick>(withoutSubnormal(x)...);
      const bool isSmallest = toBits(std::abs(value)) == toBits(kSmallestNormal);
      return Shortcut<float>{.value = withCanonicalNan(withoutSubnormal(value)), .holds = holds && !isSmallest};
    };
    if (type == Type::F32 && flush) return lanewise(quickFlushed, flushed);
    if constexpr (std::is_same_v<Quick, AsItIs>) {
      return type == Type::F32 ? lanewise(single) : lanewise(inDouble);
    } else {
      // No shortcut holds where the result is a NaN.
      if (type == Type::F32)
        return lanewise([](Repeated<float, I>... x) { return shortcutOf<Function, Quick>(x...); }, single);
      return lanewise([](Repeated<double, I>... x) { return shortcutOf<Function, Quick>(x...); }, inDouble);
    }
  }
}

template <size_t Sources, typename Function, typename Quick = AsItIs>
void emitArithmetic(Builder& b, Function /*function*/, Quick /*quick*/ = {}) {
  const Type type = b.takeType();
  const bool flush = b.take("ftz");
  emitWithModifiers(b, type, flush, Sources,
                    handlerOfOperation<Function, Quick>(type, flush, std::make_index_sequence<Sources>()));
}

template <size_t Sources, typename Function, typename Quick = AsItIs>
Decode arithmetic(Function function, Quick quick = {}) {
  return [=](Builder& b) { emitArithmetic<Sources>(b, function, quick); };
}

/// The formula gives the result wherever it holds, with vectors or without, and the C library gives it elsewhere.
template <typename Quick, typename Library>
Decode approximation(Quick quick, Library /*library*/) {
  const auto whole = [](auto x) {
    const Shortcut<double> shortcut = Quick()(x);
    return shortcut.holds ? static_cast<decltype(x)>(shortcut.value) : Library()(x);
  };
  return arithmetic<1>(whole, quick);
}

/// For 16-bit floats, whose product is exact. The sum mostly is too.
Shortcut<double> fusedExactly(double x, double y, double z) {
  const double product = x * y;
  const double sum = product + z;
  const double partOfZ = sum - product;
  return {.value = sum, .holds = (product - (sum - partOfZ)) + (z - partOfZ) == 0};
}

/// x × y + z for 16-bit floats, whose product is exact. An inexact sum gets an odd last bit, so that rounding it again
/// to 16 bits cannot mistake it for a tie.
double fusedAndRoundedToOdd(double x, double y, double z) {
  const double product = x * y;
  const double sum = product + z;
  const double partOfZ = sum - product;
  const double error = (product - (sum - partOfZ)) + (z - partOfZ);
  if (!std::isfinite(sum) || error == 0 || toBits(sum) % 2 == 1) return sum;
  return std::nextafter(sum, std::copysign(double{INFINITY}, error));
}

/// Ones in each half where neither factor is the NaN with which a tensor copy fills what lies out of bounds.
Slot halvesInBounds(Builder& b, Slot x, Slot y) {
  const Handler run = laneByLane([](uint32_t first, uint32_t second) {
    const auto half = [&](unsigned at) {
      constexpr uint32_t kFill = 0x7FF7;
      return (first >> at & 0x7FFF) == kFill || (second >> at & 0x7FFF) == kFill ? 0 : 0xFFFFU << at;
    };
    return half(0) | half(16);
  });
  return b.compute(run, {x, y});
}

void fusedMultiplyAdd(Builder& b) {
  if (b.instruction().has("f32") || b.instruction().has("f64")) {
    emitArithmetic<3>(b, [](auto x, auto y, auto z) { return std::fma(x, y, z); });
    return;
  }
  const Type type = b.takeType();
  Slot kept = kNoSlot;
  if (b.take("oob")) kept = halvesInBounds(b, b.source(1, type), b.source(2, type));
  emitWithModifiers(b, type, b.take("ftz"), 3,
                    lanewise([](double x, double y, double z) { return fusedExactly(x, y, z); },
                             [](double x, double y, double z) { return fusedAndRoundedToOdd(x, y, z); }));
  if (kept != kNoSlot)
    b.emit(lanewise([](uint64_t x, uint64_t mask) { return x & mask; }), b.destination(), {b.destination(), kept});
}

template <typename T>
Shortcut<T> quickQuotient(T x, T y) {
  const T quotient = x / y;
  const auto roomUnder = [](T limit, T value) { return static_cast<int64_t>(toBits(limit) - toBits(std::abs(value))); };
  return {.value = quotient, .holds = (roomUnder(0x1p126F, y) | roomUnder(INFINITY, quotient)) >= 0};
}

/// `div.approx` multiplies by the reciprocal, which is flushed to zero where the divisor is over 2^126.
void divide(Builder& b) {
  if (b.take("approx")) {
    emitArithmetic<2>(
        b, [](auto x, auto y) { return std::abs(y) > 0x1p126F ? x * std::copysign(0.0F, y) : x / y; },
        [](auto x, auto y) { return quickQuotient(x, y); });
  } else {
    emitArithmetic<2>(b, [](auto x, auto y) { return x / y; });
  }
}

/// With `.approx.ftz.f64`, rcp and rsqrt read and write only the upper word of a double.
bool takesUpperWord(const Builder& b) {
  const ptx::Instruction& instruction = b.instruction();
  return instruction.has("approx") && instruction.has("ftz") && instruction.has("f64");
}

Slot upperWordOf(Builder& b, Slot value) {
  const Handler run = lanewise([](uint64_t bits) {
    const uint64_t upper = bits >> 32 << 32;
    const uint64_t flushed = blend(onesIf(upper << 1 >> 53 == 0), upper & kSignOfDouble, upper);
    return blend(onesIf(isWithin(fromBits<double>(upper), INFINITY)), flushed, 0x7FFF'FFFF'0000'0000);
  });
  return b.compute(run, {value});
}

Slot reciprocalOfDouble(Builder& b, Slot value) {
  return b.compute(lanewise([](double x) { return 1 / x; }), {value});
}

void reciprocal(Builder& b) {
  if (!takesUpperWord(b)) {
    emitArithmetic<1>(b, [](auto x) { return 1 / x; });
    return;
  }
  b.ignore({"approx", "ftz"});
  const Slot result = upperWordOf(b, reciprocalOfDouble(b, upperWordOf(b, b.source(1, b.takeType()))));
  b.move(b.destination(), result);
}

/// No root of a normal number is subnormal, nor is its reciprocal, so only the operand is flushed.
Slot operandOfRoot(Builder& b, Type type) {
  if (ptx::isSmallFloat(type) || b.operandCount() != 2) throw Undecodable();
  const bool upperWord = takesUpperWord(b) && b.opcode() == "rsqrt";
  b.take("approx");
  const Slot operand = b.source(1, type);
  if (!b.take("ftz")) return operand;
  return upperWord ? upperWordOf(b, operand) : flushSubnormal(b, type, operand);
}

void squareRoot(Builder& b) {
  const Type type = b.takeType();
  const Slot operand = operandOfRoot(b, type);
  const Slot root = computeRounded(b, b.takeRounding().value_or(Rounding::Nearest), squareRoots(type), {operand});
  Handler finish = lanewise([](uint64_t bits) { return bits; });
  if (type == Type::F32) finish = lanewise([](float x) { return withCanonicalNan(x); });
  b.emit(finish, b.destination(), {root});
}

void reciprocalOfRoot(Builder& b) {
  const Type type = b.takeType();
  Slot value = operandOfRoot(b, type);
  if (type == Type::F32) value = b.compute(lanewise([](float x) { return double{x}; }), {value});
  value = reciprocalOfDouble(b, b.compute(squareRoots(Type::F64), {value}));
  if (type == Type::F32)
    value = b.compute(lanewise([](double x) { return withCanonicalNan(static_cast<float>(x)); }), {value});
  if (takesUpperWord(b)) value = upperWordOf(b, value);
  b.move(b.destination(), value);
}

/// A GPU does abs and neg with its adder, which makes a NaN quiet, and leaves its sign alone.
template <typename T>
T unlessNan(T x, T result) {
  const uint64_t quiet = toBits(x) | toBits(std::numeric_limits<T>::quiet_NaN());
  return fromBits<T>(blend(onesIf(std::isnan(x)), quiet, toBits(result)));
}

template <bool Least, bool KeepsNan>
void emitExtreme(Builder& b) {
  if (b.take("xorsign") && b.take("abs")) {
    emitArithmetic<2>(
        b,
        [](auto x, auto y) {
          const auto magnitude = extremeOf<Least, KeepsNan>(std::abs(x), std::abs(y));
          return std::signbit(x) == std::signbit(y) ? magnitude : -magnitude;
        },
        NoShortcut());
  } else {
    emitArithmetic<2>(
        b, [](auto x, auto y) { return extremeOf<Least, KeepsNan>(x, y); },
        [](auto x, auto y) { return quickExtreme<Least>(x, y); });
  }
}

template <bool Least>
void extreme(Builder& b) {
  if (b.take("NaN")) {
    emitExtreme<Least, true>(b);
  } else {
    emitExtreme<Least, false>(b);
  }
}

/// It only moves bits, so a NaN keeps its payload.
void copySign(Builder& b) {
  const Type type = b.takeType();
  const auto make = []<typename T>(T) { return lanewise([](T sign, T x) { return std::copysign(x, sign); }); };
  b.emitPlain(forFloat(type, make), type, 2);
}

void testClass(Builder& b) {
  const size_t test = b.needOneOf({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  const Type type = b.takeType();
  b.emit(
      forFloat(type,
               []<typename T>(T) {
                 return laneByLane([](T x, size_t which) {
                   const bool subnormal = std::fpclassify(x) == FP_SUBNORMAL;
                   return std::array{
                       std::isfinite(x), std::isinf(x), !std::isnan(x), std::isnan(x), std::isfinite(x) && !subnormal,
                       subnormal}[which];
                 });
               }),
      b.destination(), {b.source(1, type), b.constant(test)});
}

}  // namespace

DecodeTable floatInstructions() {
  return {
      {"add", arithmetic<2>([](auto x, auto y) { return x + y; })},
      {"sub", arithmetic<2>([](auto x, auto y) { return x - y; })},
      {"mul", arithmetic<2>([](auto x, auto y) { return x * y; })},
      {"div", divide},
      {"fma", fusedMultiplyAdd},
      {"mad", fusedMultiplyAdd},
      {"min", extreme<true>},
      {"max", extreme<false>},
      {"testp", testClass},
      {"copysign", copySign},
      {"abs", arithmetic<1>([](auto x) { return unlessNan(x, std::abs(x)); })},
      {"neg", arithmetic<1>([](auto x) { return unlessNan(x, -x); })},
      {"rcp", reciprocal},
      {"sqrt", squareRoot},
      {"rsqrt", reciprocalOfRoot},
      {"sin", approximation([](double x) { return quickSine(x, 0); }, [](auto x) { return std::sin(x); })},
      {"cos", approximation([](double x) { return quickSine(x, 1); }, [](auto x) { return std::cos(x); })},
      {"lg2", approximation([](double x) { return quickLog2(x); }, [](auto x) { return std::log2(x); })},
      {"ex2", approximation([](double x) { return quickExp2(x); }, [](auto x) { return std::exp2(x); })},
      {"tanh", arithmetic<1>([](auto x) { return std::tanh(x); }, NoShortcut())},
  };
}

}  // namespace warpdial::trace
