// What an atomic leaves in memory.
#pragma once

#include "engine/trace/ops/float_steps.h"

namespace warpdial::trace {

/// Count is an Add of 1 whose result is not used.
enum class Atomic : uint8_t { Add, Min, Max, And, Or, Xor, Increment, Decrement, Exchange, CompareAndSwap, Count };

/// Whether an atomic does no more than change a number: no thread can learn anything from it, or wait for it.
inline bool onlyUpdates(const Op& op, const Code& code) {
  const auto kind = static_cast<Atomic>(op.variant);
  return op.out[0] == kNoSlot && op.count == 1 && kind != Atomic::Exchange && kind != Atomic::CompareAndSwap &&
         !op.order.acquires && !code.waits && !code.hasWaitingLoop;
}

/// Global memory has adders of its own, which flush single-precision subnormals, and pass a double's NaN on untouched.
/// In shared memory a float is added by a loop of ordinary instructions.
inline uint64_t atomicSumOfFloats(ptx::Type type, Space space, uint64_t old, uint64_t operand) {
  if (type == ptx::Type::F64) {
    if (space == Space::Global && std::isnan(fromBits<double>(operand))) return operand;
    if (space == Space::Global && std::isnan(fromBits<double>(old))) return old;
    return toBits(fromBits<double>(old) + fromBits<double>(operand));
  }
  const auto flushed = [space](float x) { return space == Space::Global ? withoutSubnormal(x) : x; };
  return toBits(withCanonicalNan(flushed(flushed(fromBits<float>(old)) + flushed(fromBits<float>(operand)))));
}

/// Add, Min or Max of both halves of a word. For a single 16-bit float, the upper half of the result means nothing.
inline uint64_t atomicOfSmallFloats(Atomic atomic, SmallFloat format, uint64_t old, uint64_t operand) {
  const auto half = [&](int at) -> uint64_t {
    const double x = format.decode(static_cast<uint16_t>(old >> at));
    const double y = format.decode(static_cast<uint16_t>(operand >> at));
    if (atomic == Atomic::Min) return format.encode(extremeOf<true, false>(x, y));
    if (atomic == Atomic::Max) return format.encode(extremeOf<false, false>(x, y));
    return format.encode(x + y);
  };
  return half(0) | half(16) << 16;
}

/// `old` and `operand` are extended to 64 bits as their type says. Only CompareAndSwap has a `replacement`.
inline uint64_t applyAtomic(Atomic atomic, ptx::Type type, Space space, uint64_t old, uint64_t operand,
                            uint64_t replacement) {
  if (ptx::isSmallFloat(type)) return atomicOfSmallFloats(atomic, formatOf(type), old, operand);
  if (ptx::isFloat(type)) return atomicSumOfFloats(type, space, old, operand);
  const bool less = ptx::isSigned(type) ? fromBits<int64_t>(operand) < fromBits<int64_t>(old) : operand < old;
  switch (atomic) {
    case Atomic::Add: return old + operand;
    case Atomic::Count: return old + 1;
    case Atomic::Min: return less ? operand : old;
    case Atomic::Max: return less ? old : operand;
    case Atomic::And: return old & operand;
    case Atomic::Or: return old | operand;
    case Atomic::Xor: return old ^ operand;
    case Atomic::Increment: return old >= operand ? 0 : old + 1;
    case Atomic::Decrement: return old == 0 || less ? operand : old - 1;
    case Atomic::CompareAndSwap: return old == operand ? replacement : old;
    case Atomic::Exchange: break;
  }
  return operand;
}

}  // namespace warpdial::trace
