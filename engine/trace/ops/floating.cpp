// Floating-point arithmetic. The `.approx` forms are computed exactly, so they can differ from a GPU's last bits.
// Each operation is a lambda that is generic over float and double.
#include <cmath>

#include "engine/trace/ops/float_steps.h"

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

/// The 16-bit formats are computed as doubles.
template <typename Function, size_t... I>
Handler handlerOfOperation(Type type, bool flush, std::index_sequence<I...> /*sources*/) {
  if (type != Type::F32) return lanewise([](Repeated<double, I>... x) -> double { return Function()(x...); });
  if (flush) return lanewise([](Repeated<float, I>... x) { return inSingleWithFlush<Function>(x...); });
  return lanewise([](Repeated<float, I>... x) { return inSingle<Function>(x...); });
}

template <size_t Sources, typename Function>
void emitArithmetic(Builder& b, Function /*function*/) {
  const Type type = b.takeType();
  const bool flush = b.take("ftz");
  emitWithModifiers(b, type, flush, Sources,
                    handlerOfOperation<Function>(type, flush, std::make_index_sequence<Sources>()));
}

template <size_t Sources, typename Function>
Decode arithmetic(Function function) {
  return [=](Builder& b) { emitArithmetic<Sources>(b, function); };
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

void fusedMultiplyAdd(Builder& b) {
  if (b.instruction().has("f32") || b.instruction().has("f64")) {
    emitArithmetic<3>(b, [](auto x, auto y, auto z) { return std::fma(x, y, z); });
    return;
  }
  const Type type = b.takeType();
  emitWithModifiers(b, type, b.take("ftz"), 3,
                    lanewise([](double x, double y, double z) { return fusedAndRoundedToOdd(x, y, z); }));
}

/// `div.approx` multiplies by the reciprocal, which is flushed to zero where the divisor is over 2^126.
void divide(Builder& b) {
  if (b.take("approx")) {
    emitArithmetic<2>(b, [](auto x, auto y) { return std::abs(y) > 0x1p126F ? x * std::copysign(0.0F, y) : x / y; });
  } else {
    emitArithmetic<2>(b, [](auto x, auto y) { return x / y; });
  }
}

/// For rcp and rsqrt. With `.approx.ftz.f64` they read and write only the upper word of a double.
template <typename Function>
Decode reciprocal(Function function) {
  return [=](Builder& b) {
    const ptx::Instruction& instruction = b.instruction();
    if (!instruction.has("approx") || !instruction.has("ftz") || !instruction.has("f64")) {
      emitArithmetic<1>(b, function);
      return;
    }
    b.ignore({"approx", "ftz"});
    const Handler run = lanewise([](double x) {
      const auto upperWord = [](double whole) {
        const auto upper = fromBits<double>(toBits(whole) >> 32 << 32);
        if (std::isnan(upper)) return fromBits<double>(0x7FFF'FFFF'0000'0000);
        if (std::fpclassify(upper) == FP_SUBNORMAL) return std::copysign(0.0, upper);
        return upper;
      };
      return upperWord(Function()(upperWord(x)));
    });
    b.emitPlain(run, b.takeType(), 1);
  };
}

template <bool Least, bool KeepsNan>
void emitExtreme(Builder& b) {
  if (b.take("xorsign") && b.take("abs")) {
    emitArithmetic<2>(b, [](auto x, auto y) {
      const auto magnitude = extremeOf<Least, KeepsNan>(std::abs(x), std::abs(y));
      return std::signbit(x) == std::signbit(y) ? magnitude : -magnitude;
    });
  } else {
    emitArithmetic<2>(b, [](auto x, auto y) { return extremeOf<Least, KeepsNan>(x, y); });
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
                 return lanewise([](T x, size_t which) {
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
      // A GPU does these two with its adder, which leaves the sign of a NaN alone.
      {"abs", arithmetic<1>([](auto x) { return std::isnan(x) ? x + x : std::abs(x); })},
      {"neg", arithmetic<1>([](auto x) { return std::isnan(x) ? x + x : -x; })},
      {"rcp", reciprocal([](auto x) { return 1 / x; })},
      {"sqrt", arithmetic<1>([](auto x) { return std::sqrt(x); })},
      {"rsqrt", reciprocal([](auto x) { return static_cast<decltype(x)>(1 / std::sqrt(double{x})); })},
      {"sin", arithmetic<1>([](auto x) { return std::sin(x); })},
      {"cos", arithmetic<1>([](auto x) { return std::cos(x); })},
      {"lg2", arithmetic<1>([](auto x) { return std::log2(x); })},
      {"ex2", arithmetic<1>([](auto x) { return std::exp2(x); })},
      {"tanh", arithmetic<1>([](auto x) { return std::tanh(x); })},
  };
}

}  // namespace warpdial::trace
