#include "engine/trace/ops/float_steps.h"

#include <cfenv>
#include <cmath>

namespace warpdial::trace {
namespace {

using ptx::Type;

Slot fractionBits(Builder& b, Type type) { return b.constant(formatOf(type).fractionBits); }

/// Unlike std::clamp, it turns a NaN into 0.
template <typename T>
T clampToUnit(T x) {
  if (x > 0) return std::min(x, T{1});
  return 0;
}

}  // namespace

/// A warp is never interrupted between the ops of one instruction, so the mode reaches no other code.
void setRounding(Builder& b, Rounding rounding) {
  const Handler run = [](const Op& op, Warp& /*warp*/, LaneMask /*lanes*/) {
    constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    std::fesetround(kModes[op.variant]);
  };
  b.emit(run, kNoSlot, {}).variant = static_cast<uint8_t>(rounding);
}

Slot widen(Builder& b, Type type, Slot value, unsigned element) {
  if (!ptx::isSmallFloat(type)) return value;
  return b.compute(lanewise([](uint32_t bits, int fraction, int at) {
                     return SmallFloat{fraction}.decode(static_cast<uint16_t>(bits >> at));
                   }),
                   {value, fractionBits(b, type), b.constant(uint64_t{16} * element)});
}

Slot narrow(Builder& b, Type type, Slot value, Rounding rounding) {
  if (!ptx::isSmallFloat(type)) return value;
  return b.compute(lanewise([](double x, int fraction, Rounding mode) { return SmallFloat{fraction}.encode(x, mode); }),
                   {value, fractionBits(b, type), b.constant(toBits(rounding))});
}

Slot packPair(Builder& b, Slot low, Slot high) {
  return b.compute(lanewise([](uint16_t x, uint16_t y) { return uint32_t{y} << 16 | x; }), {low, high});
}

Slot flushSubnormal(Builder& b, Type type, Slot value) {
  if (type == Type::F64) return value;  // ptxas accepts `.ftz` on a few such instructions, and ignores it.
  if (type == Type::F32) return b.compute(lanewise([](float x) { return withoutSubnormal(x); }), {value});
  // A result that is less than half a last place below the smallest normal number rounds up to it, and is kept.
  const SmallFloat format = formatOf(type);
  const double least = format.decode(1 << format.fractionBits) - format.decode(1) / 4;
  return b.compute(lanewise([](double x, double kept) { return std::abs(x) < kept ? std::copysign(0.0, x) : x; }),
                   {value, b.constant(toBits(least))});
}

Slot saturateToUnit(Builder& b, Type type, Slot value) {
  return b.compute(forFloat(type, []<typename T>(T) { return lanewise([](T x) { return clampToUnit(x); }); }), {value});
}

Slot zeroNegative(Builder& b, Type type, Slot value) {
  return b.compute(forFloat(type, []<typename T>(T) { return lanewise([](T x) { return x <= 0 ? T{0} : x; }); }),
                   {value});
}

Slot computeRounded(Builder& b, Rounding rounding, Handler run, std::initializer_list<Slot> in) {
  if (rounding != Rounding::Nearest) setRounding(b, rounding);
  const Slot result = b.compute(run, in);
  if (rounding != Rounding::Nearest) setRounding(b, Rounding::Nearest);
  return result;
}

}  // namespace warpdial::trace
