// Integer arithmetic. Sums and products are computed unsigned, so that they wrap as they do on the GPU.
#include <limits>

#include "engine/trace/builder.h"
#include "engine/trace/ops/word_products.h"

namespace warpdial::trace {
namespace {

using ptx::Type;
__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

template <typename T>
using Wider = std::conditional_t<std::is_signed_v<T>, Int128, Uint128>;

template <typename Make>
Decode plain(size_t sources, Make make) {
  return [=](Builder& b) {
    const Type type = b.takeType();
    b.emitPlain(forInteger(type, make), type, sources);
  };
}

int32_t saturate(int64_t value) {
  return static_cast<int32_t>(
      std::clamp<int64_t>(value, std::numeric_limits<int32_t>::min(), std::numeric_limits<int32_t>::max()));
}

/// The condition code's carry flag is a register like any other.
Slot carryFlag(Builder& b) {
  ptx::Operand flag;
  flag.kind = ptx::Operand::Kind::Register;
  flag.name = "#carry";
  return b.destination(flag);
}

Handler sumHandler(bool subtract, bool saturates) {
  if (saturates && subtract) return lanewise([](int32_t p, int32_t q) { return saturate(int64_t{p} - q); });
  if (saturates) return lanewise([](int32_t p, int32_t q) { return saturate(int64_t{p} + q); });
  if (subtract) return lanewise([](uint64_t p, uint64_t q) { return p - q; });
  return lanewise([](uint64_t p, uint64_t q) { return p + q; });
}

/// Emits the last step of add, sub and mad, with their forms that take a carry (addc) or give one (.cc). A GPU
/// subtracts as x + ~y + 1, so after `sub.cc` the flag is set where there was no borrow. The PTX manual says the
/// opposite, but compilers rely on it: their 128-bit division follows `sub.cc` with `addc`.
void emitSum(Builder& b, Type type, Slot x, Slot y, bool subtract) {
  if (b.take("sat")) {
    b.emit(sumHandler(subtract, /*saturates=*/true), b.destination(), {x, y});
    return;
  }
  const bool carryIn = b.opcode().ends_with('c');
  const bool carryOut = b.take("cc");
  if (!carryIn && !carryOut) {
    b.emit(sumHandler(subtract, /*saturates=*/false), b.destination(), {x, y});
    return;
  }
  if (subtract) y = b.compute(lanewise([](uint64_t q) { return ~q; }), {y});
  const Slot carry = carryIn ? carryFlag(b) : b.constant(toBits(subtract));
  const Slot sum = b.compute(lanewise([](uint64_t p, uint64_t q, bool c) { return p + q + toBits(c); }), {x, y, carry});
  if (carryOut) {
    const Handler overflows = forInteger(type, []<typename T>(T) {
      using U = std::make_unsigned_t<T>;
      return laneByLane([](U p, U q, bool c) { return Uint128{p} + q + toBits(c) > std::numeric_limits<U>::max(); });
    });
    b.emit(overflows, carryFlag(b), {x, y, carry});
  }
  b.move(b.destination(), sum);
}

/// add, min and max on the two halves of a word.
bool onPairs(Builder& b) {
  const auto isSigned = b.takeOneOf({"u16x2", "s16x2"});
  if (!isSigned) return false;
  uint64_t which = 2;  // An index into {add, min, max}.
  if (b.opcode() == "add") which = 0;
  if (b.opcode() == "min") which = 1;
  b.emit(laneByLane([](uint32_t x, uint32_t y, bool sign, size_t operation, bool relu) {
           const auto half = [&](unsigned at) {
             const auto p = static_cast<int64_t>(extend(x >> at, 2, sign));
             const auto q = static_cast<int64_t>(extend(y >> at, 2, sign));
             int64_t result = std::array{p + q, std::min(p, q), std::max(p, q)}[operation];
             if (relu && result < 0) result = 0;
             return toBits(result) & 0xFFFF;
           };
           return half(0) | half(16) << 16;
         }),
         b.destination(),
         {b.source(1, Type::B32), b.source(2, Type::B32), b.constant(*isSigned), b.constant(which),
          b.constant(toBits(b.take("relu")))});
  return true;
}

void addOrSubtract(Builder& b) {
  if (onPairs(b)) return;
  const Type type = b.takeType();
  emitSum(b, type, b.source(1, type), b.source(2, type), b.opcode().starts_with("sub"));
}

/// The 48-bit product of the low 24 bits of each.
template <typename T>
uint64_t product24(T x, T y) {
  return extend(toBits(x), 3, std::is_signed_v<T>) * extend(toBits(y), 3, std::is_signed_v<T>);
}

Handler product(Builder& b, Type type) {
  const size_t part = b.needOneOf({"lo", "hi", "wide"});
  if (b.opcode().ends_with("24")) {
    return forSignedness<int32_t>(type, [&]<typename T>(T) {
      if (part == 0) return lanewise([](T x, T y) { return product24(x, y); });
      return lanewise([](T x, T y) { return product24(x, y) >> 16; });
    });
  }
  if (part == 0 && ptx::sizeOf(type) <= 4) return wordProduct(false);
  if (part == 2 && ptx::sizeOf(type) == 4 && !ptx::isFloat(type)) return wordProduct(ptx::isSigned(type));
  if (part == 0) return lanewise([](uint64_t x, uint64_t y) { return x * y; });
  return forInteger(type, [&]<typename T>(T) {
    if (part != 1) return lanewise([](T x, T y) { return toBits(x) * toBits(y); });
    if constexpr (sizeof(T) < sizeof(uint64_t)) {
      return lanewise([](T x, T y) { return toBits(x) * toBits(y) >> (8 * sizeof(T)); });
    } else {
      return laneByLane([](T x, T y) { return static_cast<T>(Wider<T>{x} * y >> 64); });
    }
  });
}

void multiply(Builder& b) {
  const Type type = b.takeType();
  b.emitPlain(product(b, type), type, 2);
}

void multiplyAdd(Builder& b) {
  const Type type = b.takeType();
  if (ptx::sizeOf(type) == 4 && b.opcode() == "mad" && b.instruction().modifiers.size() == 2 &&
      b.takeOneOf({"lo", "wide"})) {
    b.emitPlain(wordProductAndSum(ptx::isSigned(type)), type, 3);
    return;
  }
  const Slot term = b.compute(product(b, type), {b.source(1, type), b.source(2, type)});
  emitSum(b, type, term, b.source(3, type), false);
}

void minOrMax(Builder& b) {
  if (onPairs(b)) return;
  const Type type = b.takeType();
  const bool least = b.opcode() == "min";
  const Handler run = forInteger(type, [&]<typename T>(T) {
    if (least) return lanewise([](T x, T y) { return std::min(x, y); });
    return lanewise([](T x, T y) { return std::max(x, y); });
  });
  b.emitPlain(run, type, 2);
  if (b.take("relu")) b.emit(lanewise([](int32_t x) { return std::max(x, 0); }), b.destination(), {b.destination()});
}

/// dp4a and dp2a.
void dotProduct(Builder& b) {
  uint64_t xBytes = 1;   // Of each element of x.
  uint64_t skipped = 0;  // The low bits of y that take no part.
  if (b.opcode() != "dp4a") {
    xBytes = 2;
    skipped = 16 * b.needOneOf({"lo", "hi"});
  }
  const Slot xSigned = b.constant(toBits(ptx::isSigned(b.takeType())));
  const Slot ySigned = b.constant(toBits(ptx::isSigned(b.takeType())));
  b.emit(laneByLane([](uint32_t x, uint32_t y, uint64_t sum, bool xs, bool ys, uint32_t bytes, uint32_t skip) {
           for (unsigned i = 0; i < 4 / bytes; ++i)
             sum += extend(x >> (8 * bytes * i), bytes, xs) * extend(y >> (skip + 8 * i), 1, ys);
           return sum;
         }),
         b.destination(),
         {b.source(1, Type::B32), b.source(2, Type::B32), b.source(3, Type::B32), xSigned, ySigned, b.constant(xBytes),
          b.constant(skipped)});
}

template <typename T>
T negate(T x) {
  return static_cast<T>(0 - toBits(x));
}

// Division by zero gives all ones on the GPU; neither it nor the most negative number over -1 may trap here.
template <typename T>
T quotient(T x, T y) {
  if (y == 0) return static_cast<T>(-1);
  if (std::is_signed_v<T> && y == static_cast<T>(-1)) return negate(x);
  return static_cast<T>(x / y);
}

template <typename T>
T remainderOf(T x, T y) {
  if (y == 0) return static_cast<T>(-1);
  return static_cast<T>(toBits(x) - toBits(quotient(x, y)) * toBits(y));
}

/// Vectors divide only floats. Two numbers of 31 bits are exact as doubles, and their quotient is cut to the right one.
template <bool Remainder, typename T>
Shortcut<int32_t> divideAsDoubles(T x, T y) {
  using Bits = std::make_unsigned_t<T>;
  constexpr int32_t kLargest = std::numeric_limits<int32_t>::max();
  const auto dividend = static_cast<int32_t>(toBits(x) & kLargest);
  auto divisor = static_cast<int32_t>(toBits(y) & kLargest);
  divisor -= (divisor - 1) >> 31;  // 0 becomes 1.
  const auto whole = static_cast<int32_t>(static_cast<double>(dividend) / divisor);
  const auto changed = static_cast<Bits>((x ^ static_cast<T>(dividend)) | (y ^ static_cast<T>(divisor)));
  return {.value = Remainder ? dividend - whole * divisor : whole, .holds = changed == 0};
}

template <bool Remainder>
Decode division() {
  return plain(2, []<typename T>(T) {
    const auto exact = [](T x, T y) { return Remainder ? remainderOf(x, y) : quotient(x, y); };
    if constexpr (sizeof(T) < sizeof(int32_t)) {
      return laneByLane(exact);
    } else {
      return lanewise([](T x, T y) { return divideAsDoubles<Remainder>(x, y); }, exact);
    }
  });
}

}  // namespace

DecodeTable integerInstructions() {
  return {
      {"add", addOrSubtract},
      {"addc", addOrSubtract},
      {"sub", addOrSubtract},
      {"subc", addOrSubtract},
      {"mul", multiply},
      {"mul24", multiply},
      {"mad", multiplyAdd},
      {"madc", multiplyAdd},
      {"mad24", multiplyAdd},
      {"min", minOrMax},
      {"max", minOrMax},
      {"dp4a", dotProduct},
      {"dp2a", dotProduct},
      {"div", division<false>()},
      {"rem", division<true>()},
      {"neg", plain(1, []<typename T>(T) { return lanewise([](T x) { return negate(x); }); })},
      {"abs", plain(1, []<typename T>(T) { return lanewise([](T x) { return x > 0 ? x : negate(x); }); })},
      {"sad", plain(3,
                    []<typename T>(T) {
                      return laneByLane(
                          [](T x, T y, uint64_t sum) { return sum + toBits(std::max(x, y)) - toBits(std::min(x, y)); });
                    })},
  };
}

}  // namespace warpdial::trace
