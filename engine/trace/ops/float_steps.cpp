#include "engine/trace/ops/float_steps.h"

#include "engine/trace/ops/quick_floats.h"

#include <cfenv>
#include <cmath>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace warpdial::trace {
namespace {

using ptx::Type;

template <int FractionBits>
Handler decoding() {
  return lanewise(
      [](uint64_t bits, uint64_t at) { return quickDecode<FractionBits>(bits >> at); },
      [](uint64_t bits, uint64_t at) { return SmallFloat{FractionBits}.decode(static_cast<uint16_t>(bits >> at)); });
}

template <int FractionBits>
Handler encoding(Rounding rounding) {
  if (rounding != Rounding::Nearest)
    return laneByLane([](double x, Rounding mode) { return SmallFloat{FractionBits}.encode(x, mode); });
  return lanewise([](double x) { return quickEncode<FractionBits>(x); },
                  [](double x) { return SmallFloat{FractionBits}.encode(x); });
}

bool isHalf(Type type) { return formatOf(type).fractionBits == kHalf.fractionBits; }

/// Unlike std::clamp, it turns a NaN into 0.
template <typename T>
T clampToUnit(T x) {
  const T positive = x > 0 ? x : T{0};
  return fromBits<T>(std::min(toBits(positive), toBits(T{1})));
}

}  // namespace

/// A warp is never interrupted between the ops of one instruction, so the mode reaches no other code.
void setRounding(Builder& b, Rounding rounding) {
  const Handler run = [](const Op& op, Warp& /*warp*/, LaneMask /*lanes*/) {
    constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
#ifdef __x86_64__
    // With vectors, no arithmetic is left to the C library, and setting the old x87 unit's mode too would be slow.
    constexpr std::array<unsigned, 4> kVectorModes{_MM_ROUND_NEAREST, _MM_ROUND_TOWARD_ZERO, _MM_ROUND_DOWN,
                                                   _MM_ROUND_UP};
    if (widestVectors() != Vectors::None) {
      _MM_SET_ROUNDING_MODE(kVectorModes[op.variant]);
      return;
    }
#endif
    std::fesetround(kModes[op.variant]);
  };
  b.emit(run, kNoSlot, {}).variant = static_cast<uint8_t>(rounding);
}

Slot widen(Builder& b, Type type, Slot value, unsigned element) {
  if (!ptx::isSmallFloat(type)) return value;
  const Handler run = isHalf(type) ? decoding<kHalf.fractionBits>() : decoding<kBfloat.fractionBits>();
  return b.compute(run, {value, b.constant(uint64_t{16} * element)});
}

Slot narrow(Builder& b, Type type, Slot value, Rounding rounding) {
  if (!ptx::isSmallFloat(type)) return value;
  const Handler run = isHalf(type) ? encoding<kHalf.fractionBits>(rounding) : encoding<kBfloat.fractionBits>(rounding);
  return b.compute(run, {value, b.constant(toBits(rounding))});
}

Slot packPair(Builder& b, Slot low, Slot high) {
  return b.compute(lanewise([](uint64_t x, uint64_t y) { return (y & 0xFFFF) << 16 | (x & 0xFFFF); }), {low, high});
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
