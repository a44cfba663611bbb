// Moves, logic, shifts and bit fields.
#include "engine/trace/builder.h"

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

/// A vector on either side packs or unpacks, lowest element first.
void move(Builder& b) {
  const Type type = b.takeType();
  const auto outputs = elementsOf(b.operand(0));
  const auto inputs = elementsOf(b.operand(1));
  if (inputs.empty() || outputs.empty()) throw Undecodable();
  const uint64_t width = uint64_t{8} * ptx::sizeOf(type) / std::max(inputs.size(), outputs.size());
  Slot whole = b.source(inputs[0], type);
  for (size_t i = 1; i < inputs.size(); ++i) {
    whole =
        b.compute(lanewise([](uint64_t low, uint64_t high, uint64_t at) { return (low & lowBits(at)) | high << at; }),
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

void funnelShift(Builder& b) {
  const Slot left = b.constant(b.needOneOf({"r", "l"}));
  const Slot clamp = b.constant(b.needOneOf({"wrap", "clamp"}));
  const Type type = b.takeType();
  b.emit(lanewise([](uint32_t low, uint32_t high, uint32_t amount, bool isLeft, bool clamps) {
           const uint64_t both = uint64_t{high} << 32 | low;
           amount = bitCount(amount, clamps);
           if (isLeft) return static_cast<uint32_t>(both << amount >> 32);
           return static_cast<uint32_t>(both >> amount);
         }),
         b.destination(), {b.source(1, type), b.source(2, type), b.source(3, type), left, clamp});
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
    if (asShift) return lanewise([](T x) { return shiftToTop(x); });
    return lanewise([](T x) { return highestBit(x); });
  })(b);
}

/// The start or the length of a bit field. A GPU reads 8 bits of it for a word, and all 32 for a double word.
template <typename T>
using FieldCount = std::conditional_t<sizeof(T) == sizeof(uint64_t), uint32_t, uint8_t>;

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
  if (start >= 64) return base;
  const uint64_t mask = lowBits(length) << start;
  return (base & ~mask) | (field << start & mask);
}

template <typename T>
uint64_t reverseBits(T x) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit) reversed = reversed << 1 | (toBits(x) >> bit & 1);
  return reversed;
}

template <typename T>
T shiftRight(T x, uint32_t amount) {
  if (amount < 8 * sizeof(T)) return static_cast<T>(x >> amount);
  if (std::is_signed_v<T>) return static_cast<T>(x >> (8 * sizeof(T) - 1));
  return 0;
}

uint32_t permuteBytes(uint32_t low, uint32_t high, uint32_t selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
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
  for (unsigned row = 0; row < 8; ++row) {
    // The bits in which an input has the value that this row of the truth table gives it.
    const auto matching = [row](uint32_t input, unsigned column) { return (row & column) != 0 ? input : ~input; };
    if ((table >> row & 1) != 0) result |= matching(x, 4) & matching(y, 2) & matching(z, 1);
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
  const std::array combine{lanewise([](uint32_t x, bool p) { return x != 0 && p; }),
                           lanewise([](uint32_t x, bool p) { return x != 0 || p; })};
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
      {"szext", counting(lanewise([](uint32_t x, uint32_t count, bool clamps, bool isSigned) {
         const uint32_t bits = bitCount(count, clamps);
         if (isSigned) return extractField(static_cast<int32_t>(x), 0, bits);
         return extractField(x, 0, bits);
       }))},
      {"bmsk", counting(lanewise([](uint32_t at, uint32_t count, bool clamps) {
         return lowBits(bitCount(count, clamps)) << bitCount(at, clamps);
       }))},
      {"mov", move},
      {"shf", funnelShift},
      {"bfind", findBit},
      {"and", anyWidth(2, lanewise([](uint64_t x, uint64_t y) { return x & y; }))},
      {"or", anyWidth(2, lanewise([](uint64_t x, uint64_t y) { return x | y; }))},
      {"xor", anyWidth(2, lanewise([](uint64_t x, uint64_t y) { return x ^ y; }))},
      {"not", anyWidth(1, lanewise([](uint64_t x) { return ~x; }))},
      {"shl", anyWidth(2, lanewise([](uint64_t x, uint32_t amount) { return amount < 64 ? x << amount : 0; }))},
      {"bfi", byWidth(4,
                      []<typename T>(T) {
                        return lanewise([](uint64_t f, uint64_t x, FieldCount<T> at, FieldCount<T> n) {
                          return insertField(f, x, at, n);
                        });
                      })},
      {"prmt", permute},
      {"lop3", logicOfThree},
      {"fns", anyWidth(3, lanewise([](uint32_t mask, uint32_t base, int32_t n) { return findSetBit(mask, base, n); }))},
      {"cnot", byWidth(1, []<typename T>(T) { return lanewise([](T x) { return x == 0; }); })},
      {"shr", byWidth(2, []<typename T>(T) { return lanewise([](T x, uint32_t n) { return shiftRight(x, n); }); })},
      {"brev", byWidth(1, []<typename T>(T) { return lanewise([](T x) { return reverseBits(x); }); })},
      {"bfe", byWidth(3,
                      []<typename T>(T) {
                        return lanewise([](T x, FieldCount<T> at, FieldCount<T> n) { return extractField(x, at, n); });
                      })},
      {"popc",
       byWidth(1, []<typename T>(T) { return lanewise([](std::make_unsigned_t<T> x) { return std::popcount(x); }); })},
      {"clz", byWidth(1, []<typename T>(
                             T) { return lanewise([](std::make_unsigned_t<T> x) { return std::countl_zero(x); }); })},
  };
}

}  // namespace warpdial::trace
