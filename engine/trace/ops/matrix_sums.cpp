// A tensor core does not round as it adds. It lines up all the exact products of one instruction, and C, with the one
// that has the largest exponent, and cuts each off 25 bits after the point (13 for fp8). It adds those exactly, and
// cuts the sum off again, or rounds it if it is to be a half. A product's exponent is the sum of its factors'
// exponents.
#include "engine/trace/ops/matrix_sums.h"

#include <cstring>

#include "engine/trace/ops/quick_floats.h"

namespace warpdial::trace {
namespace {

// Eight columns at a time. No function takes or returns these by value, since that would tie it to one vector width.
constexpr unsigned kColumnsAtOnce = 8;
using EightFloats = float __attribute__((vector_size(32)));
using EightInts = int32_t __attribute__((vector_size(32)));
using EightWords = uint32_t __attribute__((vector_size(32)));

// With these two exponents, a product of zero never is the largest term, and one that is not finite always is.
constexpr int32_t kExponentOfZero = -1000;
constexpr int32_t kExponentOfNonFinite = 4000;
constexpr uint32_t kSignOfFloat = 0x8000'0000;
constexpr uint32_t kInfinityOfFloat = 0x7F80'0000;

struct ElementFormat {
  int signBit = 31;
  int fractionBits = 23;
  int bias = 127;
  uint32_t magnitudeBits = 0x7FFF'FFFF;
  int32_t firstNonFinite = kInfinityOfFloat;
  bool hasInfinity = true;
  int leastExponent = 1 - bias;  ///< That of subnormal numbers.
};

ElementFormat elementFormatOf(MatrixElement element) {
  const auto narrowFormat = [](int signBit, int fractionBits) {
    const int top = (1 << (signBit - fractionBits)) - 1;
    return ElementFormat{.signBit = signBit,
                         .fractionBits = fractionBits,
                         .bias = top / 2,
                         .magnitudeBits = (1U << signBit) - 1,
                         .firstNonFinite = top << fractionBits};
  };
  if (element == MatrixElement::F16) return narrowFormat(15, kHalf.fractionBits);
  if (element == MatrixElement::BF16) return narrowFormat(15, kBfloat.fractionBits);
  if (element == MatrixElement::E5M2) return narrowFormat(7, 2);
  ElementFormat format;
  if (element == MatrixElement::TF32) format.magnitudeBits = 0x7FFF'E000;
  if (element != MatrixElement::E4M3) return format;
  format = narrowFormat(7, 3);
  format.firstNonFinite = 0x7F;
  format.hasInfinity = false;
  return format;
}

template <size_t Count>
struct Terms {
  alignas(64) std::array<float, Count> values;
  alignas(64) std::array<int32_t, Count> exponents;
};

/// A shift by 31 turns the sign of a difference into a mask, which vectors of any width do well.
void findExponents(const float* values, size_t count, int leastExponent, int32_t* exponents) {
  for (size_t at = 0; at < count; at += kColumnsAtOnce) {
    EightInts magnitude;
    std::memcpy(&magnitude, values + at, sizeof magnitude);
    magnitude &= INT32_MAX;
    EightInts exponent = (magnitude >> 23) - 127 - leastExponent;
    exponent = (exponent & ~(exponent >> 31)) + leastExponent;
    exponent ^= (exponent ^ kExponentOfZero) & (magnitude - 1) >> 31;
    exponent ^= (exponent ^ kExponentOfNonFinite) & (int32_t{kInfinityOfFloat - 1} - magnitude) >> 31;
    std::memcpy(exponents + at, &exponent, sizeof exponent);
  }
}

void decodeFloats(const uint32_t* elements, size_t count, const ElementFormat& format, bool negates, float* values) {
  const auto rescale = std::bit_cast<float>(static_cast<uint32_t>(254 - format.bias) << 23);
  const uint32_t flip = negates ? kSignOfFloat : 0;
  const uint32_t notInfinite = format.hasInfinity ? 0 : 1;
  for (size_t at = 0; at < count; at += kColumnsAtOnce) {
    EightWords bits;
    std::memcpy(&bits, elements + at, sizeof bits);
    const EightWords magnitude = bits & format.magnitudeBits;
    const EightInts beyond = reinterpret_cast<EightInts>(magnitude) - format.firstNonFinite;
    const auto isFinite = reinterpret_cast<EightWords>(beyond >> 31);
    const EightFloats finite = reinterpret_cast<EightFloats>(magnitude << (23 - format.fractionBits)) * rescale;
    const EightWords nonFinite = reinterpret_cast<EightWords>(beyond) | kInfinityOfFloat | notInfinite;
    bits = (reinterpret_cast<EightWords>(finite) & isFinite) | (nonFinite & ~isFinite) |
           ((bits >> format.signBit << 31) ^ flip);
    std::memcpy(values + at, &bits, sizeof bits);
  }
}

/// The part of a row of A that one pass sums.
struct RowOfTerms {
  const float* values;
  const int32_t* exponents;
  const uint8_t* partners;
  unsigned count;
};

class FloatProduct {
 public:
  explicit FloatProduct(MatrixOperands& operands)
      : operands_(operands),
        columns_(operands.columns),
        sumCount_(size_t{operands.rows} * operands.columns),
        sumsAreHalves_(operands.typeOfC == MatrixElement::F16 && operands.typeOfD == MatrixElement::F16) {
    if (isFp8(operands.typeOfA) && operands.summing == Summing::AtOnce) fractionBits_ = 13;
    if (!sumsAreHalves_) keptBits_ = std::min(keptBits_, fractionBits_);
  }

  void run() {
    const bool addsLast = operands_.summing == Summing::AsHalves;
    if (addsLast) separateAlternatePairs();
    decodeFactors(operands_.a.data(), size_t{operands_.rows} * operands_.terms, operands_.typeOfA, a_);
    decodeFactors(operands_.b.data(), size_t{operands_.depth} * columns_, operands_.typeOfB, b_);
    if (addsLast) {
      std::fill_n(sums_.values.begin(), sumCount_, 0);
    } else {
      decodeC(sums_.values.data());
    }
    const unsigned step = operands_.summing == Summing::AtOnce ? operands_.terms : operands_.terms / 2;
    for (unsigned first = 0; first < operands_.terms; first += step) addTerms(first, step);
    if (addsLast) {
      float* const c = b_.values.data();  // B is no longer needed.
      decodeC(c);
      for (size_t i = 0; i < sumCount_; ++i) sums_.values[i] = withCanonicalNan(sums_.values[i] + c[i]);
    }
    encodeD();
  }

 private:
  void separateAlternatePairs() {
    const unsigned terms = operands_.terms;
    const auto separate = [&](auto* row) {
      std::array<std::remove_pointer_t<decltype(row)>, 32> old{};
      std::copy_n(row, terms, old.begin());
      for (unsigned i = 0; i < terms; ++i) row[i / 2 % 2 * terms / 2 + i / 4 * 2 + i % 2] = old[i];
    };
    for (size_t row = 0; row < operands_.rows; ++row) {
      separate(&operands_.a[row * terms]);
      separate(&operands_.partners[row * terms]);
    }
  }

  template <size_t Count>
  void decodeFactors(const uint32_t* elements, size_t count, MatrixElement type, Terms<Count>& terms) const {
    decodeFloats(elements, count, elementFormatOf(type), operands_.negates && elements == operands_.a.data(),
                 terms.values.data());
    if (operands_.summing == Summing::AsHalves) type = MatrixElement::F16;
    findExponents(terms.values.data(), count, elementFormatOf(type).leastExponent, terms.exponents.data());
  }

  void decodeC(float* values) const {
    decodeFloats(operands_.sums.data(), sumCount_, elementFormatOf(operands_.typeOfC), false, values);
  }

  void encodeD() {
    if (operands_.typeOfD == MatrixElement::F32) {
      std::memcpy(operands_.sums.data(), sums_.values.data(), sumCount_ * sizeof(float));
      return;
    }
    for (size_t i = 0; i < sumCount_; ++i) {
      const Shortcut<uint64_t> quick = quickEncode<kHalf.fractionBits>(sums_.values[i]);
      operands_.sums[i] = quick.holds ? static_cast<uint32_t>(quick.value) : kHalf.encode(sums_.values[i]);
    }
  }

  void addTerms(unsigned first, unsigned count) {
    const int leastExponent = elementFormatOf(sumsAreHalves_ ? MatrixElement::F16 : MatrixElement::F32).leastExponent;
    findExponents(sums_.values.data(), sumCount_, leastExponent, sums_.exponents.data());
    for (size_t column = 0; column < columns_; column += kColumnsAtOnce) {
      for (size_t row = 0; row < operands_.rows; ++row) {
        const size_t at = row * operands_.terms + first;
        addEight({.values = &a_.values[at],
                  .exponents = &a_.exponents[at],
                  .partners = &operands_.partners[at],
                  .count = count},
                 column, row * columns_ + column);
      }
    }
  }

  /// The terms become whole numbers of the last place that is kept. Up to 16 products of 27 bits fit in an int.
  void addEight(const RowOfTerms& row, size_t column, size_t at) {
    const float* const values = b_.values.data() + column;
    const int32_t* const exponents = b_.exponents.data() + column;
    const size_t columns = columns_;
    EightInts top;
    std::memcpy(&top, &sums_.exponents[at], sizeof top);
    for (unsigned i = 0; i < row.count; ++i) {
      EightInts exponent;
      std::memcpy(&exponent, exponents + row.partners[i] * columns, sizeof exponent);
      exponent += row.exponents[i];
      top = top > exponent ? top : exponent;
    }
    const EightInts allZero = (top - kExponentOfZero / 2) >> 31;
    top &= ~allZero;
    const auto scale = reinterpret_cast<EightFloats>(reinterpret_cast<EightWords>(127 + fractionBits_ - top) << 23);
    EightWords products{};
    for (unsigned i = 0; i < row.count; ++i) {
      EightFloats value;
      std::memcpy(&value, values + row.partners[i] * columns, sizeof value);
      products += reinterpret_cast<EightWords>(__builtin_convertvector(value * row.values[i] * scale, EightInts));
    }
    EightFloats sum;
    std::memcpy(&sum, &sums_.values[at], sizeof sum);
    const EightWords total = products + reinterpret_cast<EightWords>(__builtin_convertvector(sum * scale, EightInts));

    // Floats do all this exactly only within these bounds.
    const EightInts isUnusual = ((120 - top) | (top + 100) | reinterpret_cast<EightInts>(products + (1U << 30))) >> 31;
    std::array<uint64_t, kColumnsAtOnce / 2> flags;
    std::memcpy(flags.data(), &isUnusual, sizeof flags);
    if ((flags[0] | flags[1] | flags[2] | flags[3]) != 0) {
      for (size_t i = 0; i < kColumnsAtOnce; ++i) addOne(row, column + i, at + i);
      return;
    }
    const EightInts isNegative = reinterpret_cast<EightInts>(total) >> 31;
    const EightInts magnitude = (reinterpret_cast<EightInts>(total) ^ isNegative) - isNegative;
    const EightFloats nearest = __builtin_convertvector(magnitude, EightFloats);
    const EightInts error = magnitude - __builtin_convertvector(nearest, EightInts);
    EightInts bits = reinterpret_cast<EightInts>(nearest) + (error >> 31);
    bits &= -(1 << (23 - keptBits_));
    // The lowest bit stands for all that was cut off, so that the sum can still be rounded to a half.
    if (sumsAreHalves_) bits |= (error | -error) >> 31 & 1;
    sum = reinterpret_cast<EightFloats>(bits) * reinterpret_cast<EightFloats>((127 - fractionBits_ + top) << 23);
    if (sumsAreHalves_) roundToHalves(sum);
    bits = reinterpret_cast<EightInts>(sum) | (isNegative & INT32_MIN);
    std::memcpy(&sums_.values[at], &bits, sizeof bits);
  }

  /// Adding a number 2¹³ times as large rounds off the 13 bits that a half lacks.
  static void roundToHalves(EightFloats& magnitudes) {
    constexpr int32_t kLeastNormal = (127 - 14) << 23;
    const EightInts above = (reinterpret_cast<EightInts>(magnitudes) & int32_t{kInfinityOfFloat}) - kLeastNormal;
    const auto larger = reinterpret_cast<EightFloats>((above & ~(above >> 31)) + kLeastNormal + (13 << 23));
    magnitudes = (magnitudes + larger - larger) * 0x1p112F * 0x1p-112F;  // What is too large becomes infinite.
  }

  /// The same for any terms, one sum at a time.
  [[gnu::noinline]] void addOne(const RowOfTerms& row, size_t column, size_t at) {
    int top = sums_.exponents[at];
    for (unsigned i = 0; i < row.count; ++i)
      top = std::max(top, row.exponents[i] + b_.exponents[row.partners[i] * columns_ + column]);
    const double unit = std::ldexp(1.0, std::clamp(top, -300, 300) - fractionBits_);
    double total = std::trunc(sums_.values[at] / unit);
    for (unsigned i = 0; i < row.count; ++i)
      total += std::trunc(double{row.values[i]} * b_.values[row.partners[i] * columns_ + column] / unit);
    sums_.values[at] = withCanonicalNan(narrowSum(total * unit + 0.0));
  }

  float narrowSum(double sum) const {
    if (!std::isfinite(sum)) return static_cast<float>(sum);
    if (sumsAreHalves_) return static_cast<float>(kHalf.decode(kHalf.encode(sum)));
    if (std::abs(sum) >= 0x1p128) return std::copysign(INFINITY, static_cast<float>(sum > 0 ? 1 : -1));
    const double unit = std::ldexp(1.0, std::max(std::ilogb(sum), -126) - keptBits_);
    return static_cast<float>(std::trunc(sum / unit) * unit);
  }

  MatrixOperands& operands_;
  size_t columns_;
  size_t sumCount_;
  bool sumsAreHalves_;
  int fractionBits_ = 25;  ///< Of each term.
  int keptBits_ = 23;      ///< Of the sum's fraction.
  Terms<MatrixOperands::kMostOfA> a_;
  Terms<MatrixOperands::kMostOfB> b_;
  Terms<MatrixOperands::kMostSums> sums_;
};

void sumFloats(MatrixOperands& operands) { FloatProduct(operands).run(); }

void extendSigns(std::span<uint32_t> elements, MatrixElement type) {
  if (type != MatrixElement::S8 && type != MatrixElement::S4) return;
  const uint32_t sign = 1U << (bitsOf(type) - 1);
  for (uint32_t& element : elements) element = (element ^ sign) - sign;
}

void sumIntegers(MatrixOperands& operands) {
  const size_t columns = operands.columns;
  extendSigns(std::span(operands.a).first(size_t{operands.rows} * operands.terms), operands.typeOfA);
  extendSigns(std::span(operands.b).first(operands.depth * columns), operands.typeOfB);
  for (size_t at = 0; at < operands.rows * columns; at += kColumnsAtOnce) {
    const size_t first = at / columns * operands.terms;
    const uint32_t* const column = &operands.b[at % columns];
    EightWords products{};
    for (size_t i = first; i < first + operands.terms; ++i) {
      EightWords row;
      std::memcpy(&row, column + operands.partners[i] * columns, sizeof row);
      if (operands.typeOfA == MatrixElement::B1) {
        row = operands.xors ? row ^ operands.a[i] : row & operands.a[i];
        for (unsigned j = 0; j < kColumnsAtOnce; ++j) products[j] += std::popcount(row[j]);
      } else {
        products += row * operands.a[i];
      }
    }
    for (unsigned j = 0; j < kColumnsAtOnce; ++j) {
      int64_t sum = int64_t{static_cast<int32_t>(operands.sums[at + j])} + static_cast<int32_t>(products[j]);
      if (operands.saturates) sum = std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX);
      operands.sums[at + j] = static_cast<uint32_t>(sum);
    }
  }
}

const auto kSumFloats = fastest<sumFloats>();
const auto kSumIntegers = fastest<sumIntegers>();

}  // namespace

void sumProducts(MatrixOperands& operands) {
  if (operands.typeOfD == MatrixElement::S32) {
    kSumIntegers(operands);
  } else {
    kSumFloats(operands);
  }
}

}  // namespace warpdial::trace
