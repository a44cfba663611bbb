// Comparisons and selections.
#include <cmath>

#include "engine/trace/ops/float_steps.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

// A comparison is the set of outcomes for which it holds.
constexpr uint8_t kLess = 1;
constexpr uint8_t kEqual = 2;
constexpr uint8_t kGreater = 4;
constexpr uint8_t kUnordered = 8;

uint8_t takeOutcomes(Builder& b) {
  constexpr std::array<uint8_t, 6> kOrdered{kEqual,         kLess | kGreater, kLess,
                                            kLess | kEqual, kGreater,         kGreater | kEqual};
  if (const auto index = b.takeOneOf({"eq", "ne", "lt", "le", "gt", "ge"})) return kOrdered[*index];
  if (const auto index = b.takeOneOf({"lo", "ls", "hi", "hs"})) return kOrdered[*index + 2];
  if (const auto index = b.takeOneOf({"equ", "neu", "ltu", "leu", "gtu", "geu"})) return kOrdered[*index] | kUnordered;
  if (b.needOneOf({"num", "nan"}) == 0) return kLess | kEqual | kGreater;
  return kUnordered;
}

/// Returns 1 or 0.
template <typename T>
uint64_t holdsFor(T x, T y, uint32_t outcomes) {
  uint32_t outcome = uint32_t{x < y} * kLess | uint32_t{x == y} * kEqual | uint32_t{x > y} * kGreater;
  if (outcome == 0) outcome = kUnordered;
  return toBits((outcome & outcomes) != 0);
}

/// Returns 1 or 0. A narrow type is compared within its 64-bit lane, so that a vector of lanes need not be packed and
/// unpacked.
template <typename T>
uint64_t isLess(uint64_t x, uint64_t y) {
  if constexpr (sizeof(T) == sizeof x) {
    return toBits(fromBits<T>(x) < fromBits<T>(y));
  } else {
    constexpr uint64_t kMask = (uint64_t{1} << 8 * sizeof(T)) - 1;
    constexpr uint64_t kSign = uint64_t{std::is_signed_v<T>} << (8 * sizeof(T) - 1);
    return (((x ^ kSign) & kMask) - ((y ^ kSign) & kMask)) >> 63;
  }
}

template <typename T>
uint64_t differs(uint64_t x, uint64_t y) {
  return isLess<std::make_unsigned_t<T>>(0, x ^ y);
}

class Comparison {
 public:
  Comparison(Builder& b, Type type)
      : b_(b),
        type_(type),
        outcomes_(takeOutcomes(b)),
        flush_(b.take("ftz")),
        logic_(b.takeOneOf({"and", "or", "xor"})) {}

  /// The predicate for one element, or its complement, combined with the last operand where there is one.
  Slot result(unsigned element, bool complement) {
    const auto make = []<typename T>(T) {
      return lanewise([](T x, T y, uint32_t outcomes) { return holdsFor(x, y, outcomes); });
    };
    const Handler run = ptx::isFloat(type_) ? forFloat(type_, make) : forInteger(type_, make);
    int wanted = outcomes_;
    if (complement) wanted = ~wanted;
    const Slot holds = b_.compute(run, {side(1, element), side(2, element), b_.constant(wanted)});
    if (!logic_) return holds;
    const std::array logic{lanewise([](uint64_t p, uint64_t q) { return p & q & 1; }),
                           lanewise([](uint64_t p, uint64_t q) { return (p | q) & 1; }),
                           lanewise([](uint64_t p, uint64_t q) { return (p ^ q) & 1; })};
    return b_.compute(logic[*logic_], {holds, b_.source(3, Type::Pred)});
  }

 private:
  Slot side(size_t operand, unsigned element) {
    const Slot value = widen(b_, type_, b_.source(operand, type_), element);
    if (flush_) return flushSubnormal(b_, type_, value);
    return value;
  }

  Builder& b_;
  Type type_;
  uint8_t outcomes_;
  bool flush_;
  std::optional<size_t> logic_;
};

Handler select() {
  return lanewise([](uint64_t x, uint64_t y, uint64_t first) { return blend(0 - (first & 1), x, y); });
}

template <typename T, bool Negated>
Handler comparisonOfFloats(uint8_t outcomes) {
  if (outcomes == kEqual) return lanewise([](T x, T y) { return toBits(x == y) ^ toBits(Negated); });
  if ((outcomes & kEqual) != 0) return lanewise([](T x, T y) { return toBits(x <= y) ^ toBits(Negated); });
  return lanewise([](T x, T y) { return toBits(x < y) ^ toBits(Negated); });
}

/// As setPlainPredicate, for two floats or doubles. A comparison that holds for a NaN is the negation of one that does
/// not.
bool setPredicateOfFloats(Builder& b, Type type) {
  const ptx::Instruction& instruction = b.instruction();
  if (ptx::isSmallFloat(type) || instruction.modifiers.size() != 2) return false;
  for (const char* rare : {"ne", "equ", "num", "nan"}) {
    if (instruction.has(rare)) return false;
  }
  uint8_t outcomes = takeOutcomes(b);
  const bool negated = (outcomes & kUnordered) != 0;
  if (negated) outcomes ^= kLess | kEqual | kGreater | kUnordered;
  const size_t left = (outcomes & kGreater) != 0 ? 2 : 1;
  const Handler run = forFloat(type, [&]<typename T>(T) {
    return negated ? comparisonOfFloats<T, true>(outcomes) : comparisonOfFloats<T, false>(outcomes);
  });
  b.emit(run, b.destination(), {b.source(left, type), b.source(3 - left, type)});
  return true;
}

/// Emits one op for the commonest `setp`: two numbers and one result. Returns false for any other form.
bool setPlainPredicate(Builder& b, Type type) {
  if (b.operandCount() != 3 || b.operand(0).kind == ptx::Operand::Kind::Pair) return false;
  if (ptx::isFloat(type)) return setPredicateOfFloats(b, type);
  const uint8_t outcomes = takeOutcomes(b);
  size_t left = 1;
  size_t right = 2;
  if (outcomes == kGreater || outcomes == (kGreater | kEqual)) std::swap(left, right);
  const Handler run = forInteger(type, [&]<typename T>(T) {
    if (outcomes == kEqual) return lanewise([](uint64_t x, uint64_t y) { return differs<T>(x, y) ^ 1; });
    if (outcomes == (kLess | kGreater)) return lanewise([](uint64_t x, uint64_t y) { return differs<T>(x, y); });
    if ((outcomes & kEqual) != 0) return lanewise([](uint64_t x, uint64_t y) { return isLess<T>(y, x) ^ 1; });
    return lanewise([](uint64_t x, uint64_t y) { return isLess<T>(x, y); });
  });
  b.emit(run, b.destination(), {b.source(left, type), b.source(right, type)});
  return true;
}

void setPredicate(Builder& b) {
  const Type type = b.takeType();
  if (setPlainPredicate(b, type)) return;
  Comparison comparison(b, type);
  const Slot first = comparison.result(0, false);
  const ptx::Operand& out = b.operand(0);
  if (out.kind != ptx::Operand::Kind::Pair) {
    b.move(b.destination(), first);
    return;
  }
  // The second predicate is for the high half of a pair, and otherwise is the complement of the first.
  const bool forHighHalf = isPair(type);
  const Slot second = comparison.result(static_cast<unsigned>(forHighHalf), !forHighHalf);
  b.move(b.destination(out.parts[0]), first);
  b.move(b.destination(out.parts[1]), second);
}

/// True is 1.0 in a float, and all ones in an integer.
void setValue(Builder& b) {
  const Type result = b.takeType();
  const Type type = b.takeType();
  Comparison comparison(b, type);
  uint64_t truth = ~uint64_t{0};
  if (result == Type::F32) truth = toBits(1.0F);
  if (ptx::isSmallFloat(result)) truth = formatOf(result).encode(1);
  const auto element = [&](unsigned index) {
    return b.compute(select(), {b.constant(truth), b.constant(0), comparison.result(index, false)});
  };
  Slot value = element(0);
  if (isPair(type)) value = packPair(b, value, element(1));
  b.move(b.destination(), value);
}

void selectByPredicate(Builder& b) {
  const Type type = b.takeType();
  b.emit(select(), b.destination(), {b.source(1, type), b.source(2, type), b.source(3, Type::Pred)});
}

void selectBySign(Builder& b) {
  const Type type = b.takeType();
  const Type signType = b.takeType();
  Slot sign = b.source(3, signType);
  if (b.take("ftz")) sign = flushSubnormal(b, signType, sign);
  Handler isNotNegative = lanewise([](int32_t x) { return x >= 0; });
  if (signType == Type::F32) isNotNegative = lanewise([](float x) { return x >= 0; });
  const Slot first = b.compute(isNotNegative, {sign});
  b.emit(select(), b.destination(), {b.source(1, type), b.source(2, type), first});
}

}  // namespace

DecodeTable compareInstructions() {
  return {{"setp", setPredicate}, {"set", setValue}, {"selp", selectByPredicate}, {"slct", selectBySign}};
}

}  // namespace warpdial::trace
