#include "tests/support/arithmetic_inputs.h"

#include <algorithm>
#include <array>
#include <bit>

#include "engine/base/error.h"
#include "engine/base/geometry.h"
#include "engine/base/small_float.h"

namespace warpdial::testing {
namespace {

/// A prime, so that the positions' choices of edges form orthogonal Latin squares.
constexpr unsigned kEdges = 41;
using Edges = std::array<uint64_t, kEdges>;

constexpr uint64_t ones(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

/// SplitMix64. The standard library's distributions differ from one library to the next.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) { state_ = bits(); }

  uint64_t bits() {
    uint64_t x = state_ += 0x9E3779B97F4A7C15;
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
    x = (x ^ x >> 27) * 0x94D049BB133111EB;
    return x ^ x >> 31;
  }
  unsigned below(unsigned end) { return static_cast<unsigned>(bits() % end); }
  int within(int reach) { return static_cast<int>(below(2 * reach + 1)) - reach; }
  template <typename Values>
  auto among(const Values& values) {
    return values[below(static_cast<unsigned>(values.size()))];
  }

 private:
  uint64_t state_;
};

/// What one value is drawn from. `common` is the same for all of a thread's operands, so that they can be related.
struct Draw {
  Draw(unsigned ownThread, unsigned ownPosition, unsigned element)
      : thread(ownThread),
        position(ownPosition),
        edge(ownThread % kEdges),
        own(ownThread | uint64_t{ownPosition + 1} << 32 | uint64_t{element} << 48),
        common(ownThread | uint64_t{element} << 48) {
    if (position > 0) edge = (thread / kEdges + (position - 1) * edge) % kEdges;
    edge = (edge + 11 * element) % kEdges;
  }

  bool takesEdge() const { return thread < kEdges * kEdges; }

  unsigned thread;
  unsigned position;
  unsigned edge;
  Dice own;
  Dice common;
};

/// `count` bits that lie at a rounding tie, or next to one, for some narrower format. The leading 1 is not among them.
uint64_t nearTie(Dice& dice, unsigned count) {
  unsigned kept = dice.below(count + 1);
  if (dice.below(2) == 0) kept = std::min(count, dice.among(std::array{3U, 4U, 8U, 11U, 24U, 53U}));
  uint64_t high = dice.bits();
  if (dice.below(6) == 0) high = ones(64);
  const uint64_t tie = (high | 1) << (count - kept);
  return (tie + dice.among(std::array{0, 0, 1, -1})) & ones(count);
}

Edges integerEdges(unsigned width) {
  const uint64_t top = uint64_t{1} << (width - 1);
  const auto minus = [](uint64_t x) { return 0 - x; };
  // clang-format off
  return {0, 1, 2, 3, 7, 10, minus(1), minus(2), minus(3), minus(7), top, top - 1, top + 1, top - 2, top / 2,
          127, 128, 255, 256, minus(128), minus(129), 0x7FFF, 0x8000, 0xFFFF, 0x10000, minus(0x8001),
          2049, 65520, 0x7FFFFF, 0x800000, 0xFFFFFF, 0x1000001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x100000000,
          minus(0x80000001), 0x20000000000001, 0x4040000000000001, 0x5555555555555555, 0xFEDCBA9876543211};
  // clang-format on
}

uint64_t drawInteger(Draw draw, unsigned width) {
  if (draw.takesEdge()) return integerEdges(width)[draw.edge];
  const unsigned length = draw.own.below(width);
  uint64_t magnitude = 0;
  switch (draw.common.below(6)) {
    case 0:
    case 1: return draw.own.bits();
    case 2: return draw.common.bits() + draw.own.within(1);
    case 3: magnitude = draw.own.bits() & ones(length); break;
    default: magnitude = uint64_t{1} << length | nearTie(draw.own, length);
  }
  return draw.own.below(2) == 0 ? magnitude : 0 - magnitude;
}

uint64_t drawCount(Draw draw) {
  // clang-format off
  constexpr Edges kCounts{0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 23, 24, 28, 30, 31, 32, 33, 40, 48, 56, 62, 63, 64,
                          65, 96, 127, 128, 255, 256, 257, 264, 0xFFFF, 0x10000, 0x10001, 0x7FFFFFFF, 0x80000000,
                          0xFFFFFFE1, 0xFFFFFFFF};
  // clang-format on
  if (draw.takesEdge()) return kCounts[draw.edge];
  return draw.own.below(draw.own.among(std::array{16U, 33U, 33U, 70U}));
}

struct Format {
  unsigned exponentBits = 0;
  unsigned fractionBits = 0;

  unsigned width() const { return 1 + exponentBits + fractionBits; }
  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  uint64_t sign() const { return uint64_t{1} << (width() - 1); }
  uint64_t infinity() const { return ones(exponentBits) << fractionBits; }

  /// 1.fraction × 2^exponent. It is cut short where it is subnormal, and its exponent stops at the largest.
  uint64_t number(int exponent, uint64_t fraction = 0) const {
    const int field = std::min(exponent, bias()) + bias();
    if (field > 0) return static_cast<uint64_t>(field) << fractionBits | fraction;
    return (uint64_t{1} << fractionBits | fraction) >> std::min(1 - field, 63);
  }
  /// The fraction whose first bits are those of `byte`.
  uint64_t leading(uint64_t byte) const { return byte << 56 >> (64 - fractionBits); }
};

Edges floatEdges(Format f) {
  const uint64_t minus = f.sign();
  const uint64_t normal = uint64_t{1} << f.fractionBits;
  const uint64_t one = f.number(0);
  const uint64_t oneAndHalf = f.number(0, f.leading(0x80));
  const uint64_t twoAndHalf = f.number(1, f.leading(0x40));
  const uint64_t infinity = f.infinity();
  // clang-format off
  return {0, minus, 1, minus | 1, normal - 1, minus | (normal - 1), normal / 2, normal, minus | normal, normal + 1,
          one, minus | one, one + 1, one - 1, one - 2, f.number(-1), minus | f.number(-1), oneAndHalf,
          minus | oneAndHalf, twoAndHalf, minus | twoAndHalf, f.number(1), f.number(1, f.leading(0x80)),
          f.number(-1 - static_cast<int>(f.fractionBits)), f.number(-4, 0x9999999999999999 >> (64 - f.fractionBits)),
          f.number(7, f.leading(0xFF)), minus | f.number(7, f.leading(0x01)), f.number(15), f.number(31),
          minus | f.number(31), f.number(32), f.number(63), f.number(f.bias() - 1), f.number(f.bias(), normal / 2),
          infinity - 1, minus | (infinity - 1), infinity, minus | infinity,
          infinity | normal / 2, minus | infinity | (normal / 2 + 5), infinity | 1};
  // clang-format on
}

/// The exponent, sign and fraction are drawn in that order: C++ does not fix the order of a call's arguments.
uint64_t floatAround(Dice& dice, Format f, int exponent, int reach, bool atTie) {
  exponent += dice.within(reach);
  const uint64_t sign = dice.bits() & f.sign();
  if (atTie) return sign | f.number(exponent, nearTie(dice, f.fractionBits));
  return sign | f.number(exponent, dice.bits() & ones(f.fractionBits));
}

uint64_t drawFloat(Draw draw, Format f) {
  // Where one of the formats, or of the integer types, begins or ends.
  constexpr std::array kLimits{-1074, -1022, -149, -133, -126, -24, -16, -14, -9,  -6,  7,   8,
                               15,    16,    23,   31,   32,   52,  63,  64,  126, 127, 1023};
  if (draw.takesEdge()) return floatEdges(f)[draw.edge];
  const int least = 1 - f.bias();
  const int smallest = least - static_cast<int>(f.fractionBits);
  const int limit = std::max(draw.common.among(kLimits), smallest);
  switch (draw.common.below(10)) {
    case 0: return draw.own.bits();
    case 1: return draw.own.among(floatEdges(f));
    case 2: return floatAround(draw.own, f, 0, 6, false);
    case 3: return floatAround(draw.own, f, 2, 6, true);
    case 4: {  // Operands that all but cancel.
      const uint64_t close = floatAround(draw.common, f, 0, 12, false) + draw.own.within(2);
      return close ^ (draw.own.bits() & f.sign());
    }
    case 5:  // A product at a tie, and a third operand that is far smaller and must still break that tie.
      if (draw.position == 1) return f.number(draw.own.within(3), f.leading(0x80));
      if (draw.position == 0) return floatAround(draw.own, f, 0, 3, false);
      return floatAround(draw.own, f, least / 2, f.bias() / 2, false);
    case 6:  // A product or a quotient at the bottom of the normal numbers.
      if (draw.position == 1) return floatAround(draw.own, f, 0, 1, true);
      return floatAround(draw.own, f, least, 1, true);
    default: return floatAround(draw.own, f, limit, 1, true);
  }
}

/// Whole numbers from -4 to 4 throughout the 64 bits, so that a matrix can be read from a table of them. Those of
/// tf32 have noise in the bits which that format lacks.
uint64_t drawWhole(Draw draw, std::string_view type) {
  const unsigned width = type.ends_with("16") ? 16 : 32;
  uint64_t all = 0;
  for (unsigned at = 0; at < 64; at += width) {
    const auto value = static_cast<float>(draw.own.within(4));
    uint64_t bits = std::bit_cast<uint32_t>(value);
    if (type == "f16") bits = kHalf.encode(value);
    if (type == "bf16") bits = kBfloat.encode(value);
    if (type == "tf32") bits |= draw.own.bits() & ones(13);
    all |= bits << at;
  }
  return all;
}

/// One of a few values that differ in one bit. How many there are varies from warp to warp.
uint64_t drawFew(Draw draw, unsigned width) {
  Dice warp(draw.thread / kWarpSize);
  const uint64_t base = warp.bits();
  const unsigned choice = draw.own.below(1 + warp.below(5));
  if (choice == 0) return base;
  return base ^ uint64_t { 1 } << (choice * width / 4 - 1);
}

/// In some warps no lane is true, and in some every lane is.
uint64_t drawPredicate(Draw draw) {
  Dice warp(draw.thread / kWarpSize | uint64_t{draw.position} << 32);
  return static_cast<uint64_t>(draw.own.below(32) < warp.among(std::array{0U, 1U, 16U, 16U, 16U, 31U, 32U}));
}

/// The mask of the lane's group, where each warp is split into groups in a way of its own.
uint64_t drawTile(const Draw& draw) {
  const unsigned compared = draw.thread / kWarpSize % kWarpSize;  // The bits in which a group's lanes agree.
  uint64_t mask = 0;
  for (unsigned lane = 0; lane < kWarpSize; ++lane) {
    if (((lane ^ draw.thread) & compared) == 0) mask |= uint64_t{1} << lane;
  }
  return mask;
}

/// The number that ends a kind's name: 16 for "bf16", and 2 for "bf16x2".
unsigned lastNumber(std::string_view kind) {
  unsigned number = 0;
  for (const char digit : kind.substr(kind.find_last_not_of("0123456789") + 1)) number = 10 * number + (digit - '0');
  return number;
}

/// A kind such as "s8x4" has several elements, each of the kind before the "x".
std::string_view elementKind(std::string_view kind) { return kind.substr(0, kind.find('x')); }

unsigned elementCount(std::string_view kind) {
  if (elementKind(kind) == kind) return 1;
  return lastNumber(kind);
}

unsigned elementBits(std::string_view kind) {
  if (kind == "pred") return 1;
  if (kind == "count" || kind == "tile") return 32;
  if (kind == "e4m3") return 8;
  if (kind.starts_with("whole_")) return 64;
  if (lastNumber(kind) == 0) fail("'{}' is no kind of operand", kind);
  return lastNumber(kind);
}

uint64_t drawElement(Draw draw, std::string_view kind) {
  constexpr Format kDouble{.exponentBits = 11, .fractionBits = 52};
  if (kind == "f16") return drawFloat(draw, {.exponentBits = 5, .fractionBits = 10});
  if (kind == "bf16") return drawFloat(draw, {.exponentBits = 8, .fractionBits = 7});
  if (kind == "f32") return drawFloat(draw, {.exponentBits = 8, .fractionBits = 23});
  if (kind == "f64") return drawFloat(draw, kDouble);
  if (kind == "modest_f64") return floatAround(draw.own, kDouble, 0, 6, false);
  if (kind == "e4m3") return draw.own.bits();
  if (kind == "count") return drawCount(draw);
  if (kind == "pred") return drawPredicate(draw);
  if (kind == "tile") return drawTile(draw);
  if (kind.starts_with("few")) return drawFew(draw, elementBits(kind));
  if (kind.starts_with("whole_")) return drawWhole(draw, kind.substr(kind.find('_') + 1));
  return drawInteger(draw, elementBits(kind));
}

}  // namespace

unsigned registerBitsOf(std::string_view kind) {
  if (kind.starts_with("whole_")) return 32;
  const unsigned bits = elementCount(kind) * elementBits(elementKind(kind));
  return bits == 8 ? 16 : bits;
}

std::vector<uint64_t> arithmeticInputs(std::string_view kind, unsigned position) {
  const unsigned width = elementBits(elementKind(kind));
  Dice noise(~uint64_t{position});
  std::vector<uint64_t> values(kArithmeticThreads);
  for (unsigned thread = 0; thread < kArithmeticThreads; ++thread) {
    uint64_t& value = values[thread] = noise.bits();
    for (unsigned element = 0; element < elementCount(kind); ++element) {
      value &= ~(ones(width) << element * width);
      value |= (drawElement(Draw(thread, position, element), elementKind(kind)) & ones(width)) << element * width;
    }
  }
  return values;
}

}  // namespace warpdial::testing
