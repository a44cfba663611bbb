// Moves, logic, shifts and bit fields.
#include "engine/trace/builder.h"
#include "engine/trace/ops/wide_registers.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

constexpr uint64_t lowBits(uint64_t count) {
  if (count >= 64) return ~uint64_t{0};
  return (uint64_t{1} << count) - 1;
}

/// A count of bits stops at 32 with `.clamp`, and wraps there with `.wrap`.
uint32_t bitCount(uint32_t count, bool clamps) {
  if (clamps) return std::min(count, 32U);
  return count % 32;
}

/// For instructions whose result does not depend on the width: readers ignore the bits above it.
Decode anyWidth(size_t sources, Handler run) {
  return [=](Builder& b) { b.emitPlain(run, b.takeType(), sources); };
}

template <typename Make>
Decode byWidth(size_t sources, Make make) {
  return [=](Builder& b) {
    const Type type = b.takeType();
    b.emitPlain(forInteger(type, make), type, sources);
  };
}

/// Several registers on either side pack or unpack, lowest element first.
void moveBits(Builder& b, Type type, std::span<const ptx::Operand> outputs, std::span<const ptx::Operand> inputs) {
  if (inputs.empty() || outputs.empty()) throw Undecodable();
  const uint64_t width = uint64_t{8} * ptx::sizeOf(type) / std::max(inputs.size(), outputs.size());
  Slot whole = b.source(inputs[0], type);
  for (size_t i = 1; i < inputs.size(); ++i) {
    whole = b.compute(lanewise([](uint64_t low, uint64_t high, uint64_t at) { return low ^ (low >> at ^ high) << at; }),
                      {whole, b.source(inputs[i], type), b.constant(i * width)});
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (i == 0) {
      b.move(b.destination(outputs[i]), whole);
    } else {
      b.emit(lanewise([](uint64_t bits, uint64_t at) { return bits >> at; }), b.destination(outputs[i]),
             {whole, b.constant(i * width)});
    }
  }
}

/// A vector is moved an element at a time, and 128 bits a half at a time.
void move(Builder& b) {
  Op shape;
  takeElements(b, shape);
  const auto outputs = partsOf(b, b.operand(0));
  const auto inputs = partsOf(b, b.operand(1));
  if (outputs.size() % shape.count != 0 || inputs.size() % shape.count != 0) throw Undecodable();
  if (b.instruction().has("v2") || b.instruction().has("v4")) {
    if (outputs.size() != shape.count || inputs.size() != shape.count) throw Undecodable();
    // The elements may be changing places, so all are read before any is written.
    std::array<Slot, 4> values{};
    for (size_t i = 0; i < shape.count; ++i)
      values[i] = b.compute(lanewise([](uint64_t bits) { return bits; }), {b.source(inputs[i], shape.type)});
    for (size_t i = 0; i < shape.count; ++i) b.move(b.destination(outputs[i]), values[i]);
    return;
  }
  const auto share = [&](std::span<const ptx::Operand> all, size_t index) {
    return all.subspan(index * all.size() / shape.count, all.size() / shape.count);
  };
  for (size_t i = 0; i < shape.count; ++i) moveBits(b, shape.type, share(outputs, i), share(inputs, i));
}

void funnelShift(Builder& b) {
  const bool left = b.needOneOf({"r", "l"}) == 1;
  const bool clamps = b.needOneOf({"wrap", "clamp"}) == 1;
  const Type type = b.takeType();
  Slot amount = b.source(3, type);
  uint64_t counted = 31;  // The bits of the amount that count.
  if (clamps) {
    amount = b.compute(lanewise([](uint32_t count) { return bitCount(count, true); }), {amount});
    counted = 63;
  }
  Handler run = lanewise([](uint64_t low, uint64_t high, uint64_t by, uint64_t mask) {
    return (high << 32 | (low & lowBits(32))) >> (by & mask & 63);
  });
  if (left) {
    run = lanewise([](uint64_t low, uint64_t high, uint64_t by, uint64_t mask) {
      return (high << 32 | (low & lowBits(32))) << (by & mask & 63) >> 32;
    });
  }
  b.emit(run, b.destination(), {b.source(1, type), b.source(2, type), amount, b.constant(counted)});
}

template <typename T>
uint32_t highestBit(T x) {
  auto bits = static_cast<std::make_unsigned_t<T>>(x);
  if (std::is_signed_v<T> && static_cast<int64_t>(x) < 0) bits = static_cast<decltype(bits)>(~bits);
  return static_cast<uint32_t>(std::bit_width(bits)) - 1;
}

/// The left shift that would bring the highest bit to the top; all ones if there is no such bit.
template <typename T>
uint64_t shiftToTop(T x) {
  if (highestBit(x) == ~0U) return ~0U;
  return 8 * sizeof(T) - 1 - highestBit(x);
}

void findBit(Builder& b) {
  const bool asShift = b.take("shiftamt");
  byWidth(1, [&]<typename T>(T) {
    if (asShift) return laneByLane([](T x) { return shiftToTop(x); });
    return laneByLane([](T x) { return highestBit(x); });
  })(b);
}

/// It works in 64 bits, so that a vector of lanes need not be packed and unpacked.
template <typename T>
uint64_t shiftRight(uint64_t bits, uint64_t amount) {
  constexpr unsigned kUnused = 64 - 8 * sizeof(T);
  const uint64_t shift = (amount & 0xFFFF'FFFF) + kUnused;
  const uint64_t tooFar = onesIf(shift >> 6 != 0);
  const uint64_t sign = onesIf(std::is_signed_v<T> && static_cast<int64_t>(bits << kUnused) < 0);
  return (((bits << kUnused ^ sign) >> (shift & 63)) & ~tooFar) ^ sign;
}

uint64_t shiftLeft(uint64_t bits, uint64_t amount) {
  return bits << (amount & 63) & onesIf((amount & 0xFFFF'FFC0) == 0);
}

/// The bits that a GPU reads of the start or the length of a bit field: 8 for a word, and all 32 for a double word.
template <typename T>
constexpr uint64_t kFieldCount = lowBits(sizeof(T) == sizeof(uint64_t) ? 32 : 8);

template <typename T>
uint64_t extractField(T x, uint64_t start, uint64_t length) {
  constexpr uint64_t kWidth = 8 * sizeof(T);
  if (length == 0) return 0;
  uint64_t kept = 0;
  uint64_t field = 0;
  if (start < kWidth) {
    kept = std::min(length, kWidth - start);
    field = toBits(x) >> start & lowBits(kept);
  }
  const bool negative = std::is_signed_v<T> && (toBits(x) >> std::min(start + length - 1, kWidth - 1) & 1) != 0;
  if (negative) field |= ~lowBits(kept);
  return field;
}

uint64_t insertField(uint64_t field, uint64_t base, uint64_t start, uint64_t length) {
  const uint64_t changes = field ^ shiftRight<uint64_t>(base, start);
  const uint64_t pastField = shiftLeft(shiftRight<uint64_t>(changes, length), length);
  return base ^ shiftLeft(changes ^ pastField, start);
}

/// For a field that is not empty, and lies inside the word.
template <typename T>
Shortcut<uint64_t> extractInnerField(uint64_t bits, uint64_t start, uint64_t length) {
  return {.value = shiftRight<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(
              shiftLeft(bits, 64 - start - length), 64 - length),
          .holds = static_cast<int64_t>((length - 1) | (8 * sizeof(T) - start - length)) >= 0};
}

template <typename T>
uint64_t reverseBits(T x) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (toBits(x) >> bit & 1);
  return reversed;
}

uint32_t permuteBytes(uint32_t low, uint32_t high, uint32_t selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
#pragma GCC unroll 4
  for (unsigned i = 0; i < 4; ++i) {
    const uint32_t selector = selectors >> (4 * i);
    uint32_t byte = bytes >> (8 * (selector & 7)) & 0xFF;
    if ((selector & 8) != 0) byte = (byte >> 7) * 0xFF;  // Its sign bit fills the byte.
    result |= byte << (8 * i);
  }
  return result;
}

/// A named mode stands for four fixed sets of selectors, among which the last operand's two low bits choose.
void permute(Builder& b) {
  constexpr std::array<uint64_t, 6> kSelectors{0x6543'5432'4321'3210, 0x0123'7012'6701'5670, 0x3333'2222'1111'0000,
                                               0x3333'3222'3211'3210, 0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const Type type = b.takeType();
  Slot selectors = b.source(3, type);
  if (const auto mode = b.takeOneOf({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"})) {
    selectors = b.compute(lanewise([](uint64_t sets, uint32_t which) { return sets >> (which % 4 * 16); }),
                          {b.constant(kSelectors[*mode]), selectors});
  }
  b.emit(lanewise([](uint32_t x, uint32_t y, uint32_t s) { return permuteBytes(x, y, s); }), b.destination(),
         {b.source(1, type), b.source(2, type), selectors});
}

uint32_t lookUpLogic(uint32_t x, uint32_t y, uint32_t z, uint32_t table) {
  uint32_t result = 0;
#pragma GCC unroll 8
  for (unsigned row = 0; row < 8; ++row) {
    // The bits in which an input has the value that this row of the truth table gives it.
    const auto matching = [row](uint32_t input, unsigned column) { return (row & column) != 0 ? input : ~input; };
    result |= matching(x, 4) & matching(y, 2) & matching(z, 1) & (0 - (table >> row & 1));
  }
  return result;
}

/// With `.and` or `.or`, lop3 also sets a predicate: whether its result is not 0, combined with its last operand.
void logicOfThree(Builder& b) {
  const Handler run = lanewise([](uint32_t x, uint32_t y, uint32_t z, uint32_t t) { return lookUpLogic(x, y, z, t); });
  const Type type = b.takeType();
  const auto logic = b.takeOneOf({"and", "or"});
  if (!logic) {
    b.emitPlain(run, type, 4);
    return;
  }
  const ptx::Operand& results = b.operand(0);
  if (results.kind != ptx::Operand::Kind::Pair) throw Undecodable();
  const Slot value = b.compute(run, {b.source(1, type), b.source(2, type), b.source(3, type), b.source(4, type)});
  const std::array combine{laneByLane([](uint32_t x, bool p) { return x != 0 && p; }),
                           laneByLane([](uint32_t x, bool p) { return x != 0 || p; })};
  const Slot holds = b.compute(combine[*logic], {value, b.source(5, Type::Pred)});
  b.move(b.destination(results.parts[0]), value);
  b.move(b.destination(results.parts[1]), holds);
}

/// The n-th set bit from `base`, upward for a positive `n` and downward for a negative one.
uint32_t findSetBit(uint32_t mask, uint32_t base, int32_t n) {
  if (n == 0 && base < 32 && hasLane(mask, base)) return base;
  if (n == 0) return ~0U;
  if (n == INT32_MIN) return 0;  // As on a GPU, where its magnitude overflows.
  const int step = std::clamp(n, -1, 1);
  for (uint32_t bit = base; bit < 32; bit += step) {
    if (hasLane(mask, bit)) n -= step;
    if (n == 0) return bit;
  }
  return ~0U;
}

/// szext and bmsk: their counts of bits wrap at 32, or stop there.
Decode counting(Handler run) {
  return [=](Builder& b) {
    const Slot clamps = b.constant(b.needOneOf({"wrap", "clamp"}));
    const Type type = b.takeType();
    b.emit(run, b.destination(),
           {b.source(1, type), b.source(2, Type::U32), clamps, b.constant(toBits(ptx::isSigned(type)))});
  };
}

}  // namespace

DecodeTable bitInstructions() {
  return {
      {"szext", counting(laneByLane([](uint32_t x, uint32_t count, bool clamps, bool isSigned) {
         const uint32_t bits = bitCount(count, clamps);
         if (isSigned) return extractField(static_cast<int32_t>(x), 0, bits);
         return extractField(x, 0, bits);
       }))},
      {"bmsk", counting(laneByLane([](uint32_t at, uint32_t count, bool clamps) {
         return lowBits(bitCount(count, clamps)) << bitCount(at, clamps);
       }))},
      {"mov", move},
      {"shf", funnelShift},
      {"bfind", findBit},
      {"and", anyWidth(2, lanewise([](uint64_t x, uint64_t y) { return x & y; }))},
      {"or", anyWidth(2, lanewise([](uint64_t x, uint64_t y) { return x | y; }))},
      {"xor", anyWidth(2, lanewise([](uint64_t x, uint64_t y) { return x ^ y; }))},
      {"not", anyWidth(1, lanewise([](uint64_t x) { return ~x; }))},
      {"shl", anyWidth(2, lanewise([](uint64_t x, uint64_t n) { return shiftLeft(x, n); }))},
      {"bfi", byWidth(4,
                      []<typename T>(T) {
                        return lanewise([](uint64_t f, uint64_t x, uint64_t at, uint64_t n) {
                          return insertField(f, x, at & kFieldCount<T>, n & kFieldCount<T>);
                        });
                      })},
      {"prmt", permute},
      {"lop3", logicOfThree},
      {"fns",
       anyWidth(3, laneByLane([](uint32_t mask, uint32_t base, int32_t n) { return findSetBit(mask, base, n); }))},
      {"cnot", byWidth(1, []<typename T>(T) { return laneByLane([](T x) { return x == 0; }); })},
      {"shr",
       byWidth(2, []<typename T>(T) { return lanewise([](uint64_t x, uint64_t n) { return shiftRight<T>(x, n); }); })},
      {"brev", byWidth(1, []<typename T>(T) { return laneByLane([](T x) { return reverseBits(x); }); })},
      {"bfe", byWidth(3,
                      []<typename T>(T) {
                        return lanewise(
                            [](uint64_t x, uint64_t at, uint64_t n) {
                              return extractInnerField<T>(x, at & kFieldCount<T>, n & kFieldCount<T>);
                            },
                            [](uint64_t x, uint64_t at, uint64_t n) {
                              return extractField(fromBits<T>(x), at & kFieldCount<T>, n & kFieldCount<T>);
                            });
                      })},
      {"popc",
       byWidth(1, []<typename T>(T) { return lanewise([](std::make_unsigned_t<T> x) { return std::popcount(x); }); })},
      {"clz", byWidth(1, []<typename T>(
                             T) { return laneByLane([](std::make_unsigned_t<T> x) { return std::countl_zero(x); }); })},
  };
}

}  // namespace warpdial::trace
