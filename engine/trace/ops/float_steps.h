// The steps that floating-point modifiers add before and after an operation.
#pragma once

#include <cmath>

#include "engine/trace/builder.h"

namespace warpdial::trace {

inline bool isPair(ptx::Type type) { return type == ptx::Type::F16x2 || type == ptx::Type::BF16x2; }

/// The format of a 16-bit float type, or of a pair of them.
inline SmallFloat formatOf(ptx::Type type) {
  if (type == ptx::Type::BF16 || type == ptx::Type::BF16x2) return kBfloat;
  return kHalf;
}

/// Whatever NaN goes into a GPU's single-precision arithmetic, the one that comes out is 0x7FFFFFFF.
inline float withCanonicalNan(float x) { return std::isnan(x) ? fromBits<float>(0x7FFF'FFFF) : x; }

constexpr float kSmallestNormal = 0x1p-126F;

inline float withoutSubnormal(float x) {
  const auto bits = std::bit_cast<uint32_t>(x);
  return std::bit_cast<float>((bits & 0x7F80'0000) == 0 ? bits & 0x8000'0000 : bits);
}

/// A NaN loses to a number unless `KeepsNan`, and -0 is less than +0. std::fmin would let a signalling NaN win.
template <bool Least, bool KeepsNan, typename T>
T extremeOf(T x, T y) {
  if (std::isunordered(x, y) && (KeepsNan || std::isnan(x) == std::isnan(y))) return x + y;
  if (std::isnan(x)) return y;
  if (std::isnan(y)) return x;
  if (x == y) return std::signbit(x) == Least ? x : y;
  return (x < y) == Least ? x : y;
}

/// One element of a 16-bit float, or of a pair of them, as a double. Wider floats stay as they are.
Slot widen(Builder& b, ptx::Type type, Slot value, unsigned element);

/// The reverse of `widen`: rounds a double to a 16-bit float, in the low 16 bits.
Slot narrow(Builder& b, ptx::Type type, Slot value, Rounding rounding = Rounding::Nearest);
Slot packPair(Builder& b, Slot low, Slot high);

// These take widened values.
Slot flushSubnormal(Builder& b, ptx::Type type, Slot value);
Slot saturateToUnit(Builder& b, ptx::Type type, Slot value);
Slot zeroNegative(Builder& b, ptx::Type type, Slot value);

/// Sets the mode for the ops that follow. The instruction must set it back to Nearest before it ends.
void setRounding(Builder& b, Rounding rounding);

/// Runs the op in the given rounding mode, and returns the slot of its result.
Slot computeRounded(Builder& b, Rounding rounding, Handler run, std::initializer_list<Slot> in);

}  // namespace warpdial::trace
