// Floating-point arithmetic. The `.approx` forms are computed exactly, so they can differ from a GPU's last bits.
#include <cmath>

#include "engine/trace/ops/float_steps.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

void emitArithmetic(Builder& b, Type type, size_t sources, Handler run) {
  b.takeOneOf({"approx", "full"});
  const Rounding rounding = b.takeRounding().value_or(Rounding::Nearest);
  const bool flush = b.take("ftz");
  const bool saturate = b.take("sat");
  const bool relu = b.take("relu");
  if (rounding == Rounding::Nearest && !flush && !saturate && !ptx::isSmallFloat(type)) {
    b.emitPlain(run, type, sources);
    return;
  }
  if (b.operandCount() != sources + 1) throw Undecodable();
  const auto element = [&](unsigned index) {
    std::array<Slot, 3> in{};
    for (size_t i = 0; i < sources; ++i) {
      in[i] = widen(b, type, b.source(i + 1, type), index);
      if (flush) in[i] = flushSubnormal(b, type, in[i]);
    }
    Slot result = computeRounded(b, rounding, run, {in[0], in[1], in[2]});
    if (flush) result = flushSubnormal(b, type, result);
    if (saturate) result = saturateToUnit(b, type, result);
    if (relu) result = zeroNegative(b, type, result);
    return narrow(b, type, result);
  };
  Slot value = element(0);
  if (isPair(type)) value = packPair(b, value, element(1));
  b.move(b.destination(), value);
}

/// `function` is generic over float and double.
template <size_t Sources, typename Function>
Decode arithmetic(Function /*function*/) {
  return [](Builder& b) {
    const Type type = b.takeType();
    emitArithmetic(b, type, Sources, forFloat(type, []<typename T>(T) {
                     if constexpr (Sources == 1)
                       return lanewise([](T x) -> T { return Function()(x); });
                     else if constexpr (Sources == 2)
                       return lanewise([](T x, T y) -> T { return Function()(x, y); });
                     else
                       return lanewise([](T x, T y, T z) -> T { return Function()(x, y, z); });
                   }));
  };
}

/// A NaN loses to a number unless `.NaN` is given, and -0 is less than +0.
template <bool Least>
void extreme(Builder& b) {
  const auto pick = [](auto x, auto y) {
    if (x == y) return std::signbit(x) == Least ? x : y;
    if (Least) return std::fmin(x, y);
    return std::fmax(x, y);
  };
  if (b.take("NaN")) {
    arithmetic<2>([](auto x, auto y) {
      if (std::isunordered(x, y)) return x + y;
      return decltype(pick)()(x, y);
    })(b);
  } else {
    arithmetic<2>(pick)(b);
  }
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
  const Decode fusedMultiplyAdd = arithmetic<3>([](auto x, auto y, auto z) { return std::fma(x, y, z); });
  return {
      {"add", arithmetic<2>([](auto x, auto y) { return x + y; })},
      {"sub", arithmetic<2>([](auto x, auto y) { return x - y; })},
      {"mul", arithmetic<2>([](auto x, auto y) { return x * y; })},
      {"div", arithmetic<2>([](auto x, auto y) { return x / y; })},
      {"fma", fusedMultiplyAdd},
      {"mad", fusedMultiplyAdd},
      {"min", extreme<true>},
      {"max", extreme<false>},
      {"testp", testClass},
      {"copysign", arithmetic<2>([](auto sign, auto x) { return std::copysign(x, sign); })},
      {"abs", arithmetic<1>([](auto x) { return std::abs(x); })},
      {"neg", arithmetic<1>([](auto x) { return -x; })},
      {"rcp", arithmetic<1>([](auto x) { return 1 / x; })},
      {"sqrt", arithmetic<1>([](auto x) { return std::sqrt(x); })},
      {"rsqrt", arithmetic<1>([](auto x) { return 1 / std::sqrt(x); })},
      {"sin", arithmetic<1>([](auto x) { return std::sin(x); })},
      {"cos", arithmetic<1>([](auto x) { return std::cos(x); })},
      {"lg2", arithmetic<1>([](auto x) { return std::log2(x); })},
      {"ex2", arithmetic<1>([](auto x) { return std::exp2(x); })},
      {"tanh", arithmetic<1>([](auto x) { return std::tanh(x); })},
  };
}

}  // namespace warpdial::trace
