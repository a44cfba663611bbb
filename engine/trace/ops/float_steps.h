// The steps that floating-point modifiers add before and after an operation.
#pragma once

#include "engine/trace/builder.h"

namespace warpdial::trace {

inline bool isPair(ptx::Type type) { return type == ptx::Type::F16x2 || type == ptx::Type::BF16x2; }

/// The format of a 16-bit float type, or of a pair of them.
inline SmallFloat formatOf(ptx::Type type) {
  if (type == ptx::Type::BF16 || type == ptx::Type::BF16x2) return kBfloat;
  return kHalf;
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

/// Runs the op in the given rounding mode, and returns the slot of its result.
Slot computeRounded(Builder& b, Rounding rounding, Handler run, std::initializer_list<Slot> in);

}  // namespace warpdial::trace
