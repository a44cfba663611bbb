#include "engine/experiment/buffer.h"

#include <cstring>

#include "engine/base/bytes.h"
#include "engine/base/error.h"
#include "engine/base/geometry.h"
#include "engine/base/small_float.h"
#include "engine/base/wide.h"

namespace warpdial {
namespace {

/// With the type fixed, the compiler folds the rule's branches out of the loop.
template <ElementType Type>
[[gnu::flatten]] void fillElements(FillRule rule, uint64_t first, std::span<std::byte> out) {
  rule.type = Type;
  const unsigned size = elementBytes(Type);
  const auto fill = [&](const FillRule known) {
    for (size_t at = 0; at < out.size(); at += size) {
      const FillRule::Bits bits = elementBits(known, first++);
      std::memcpy(&out[at], &bits, size);
    }
  };
  if (rule.fill == Fill::Random) {
    fill({Type, Fill::Random, rule.count, rule.seed, rule.range});
  } else {
    fill(rule);
  }
}

/// The rule for random floats, four at a time, in short passes that overlap. AVX2 cannot convert a 64-bit integer, so
/// 52 of a double's bits are laid into the mantissa of 1, and the last is added to that.
template <typename Float>
void fillRandomFloats(uint64_t seed, uint64_t first, std::byte* __restrict out, size_t batches) {
  using Words [[gnu::vector_size(32)]] = uint64_t;
  using Doubles [[gnu::vector_size(32)]] = double;
  using Floats [[gnu::vector_size(16)]] = float;
  constexpr auto kOne = std::bit_cast<uint64_t>(1.0);
  Words state = seed + (first + Words{1, 2, 3, 4}) * SplitMix::kStep;
  for (size_t batch = 0; batch < batches; ++batch) {
    Words mixed[kWarpSize / 4];  // NOLINT(modernize-avoid-c-arrays): a template would drop the vector's size.
#pragma GCC unroll 8
    for (Words& bits : mixed) {
      bits = (state ^ state >> 30) * SplitMix::kFirst;
      state += 4 * SplitMix::kStep;
    }
#pragma GCC unroll 8
    for (Words& bits : mixed) bits = (bits ^ bits >> 27) * SplitMix::kSecond;
#pragma GCC unroll 8
    for (Words& bits : mixed) {
      if constexpr (std::is_same_v<Float, float>) {
        const Doubles wide = reinterpret_cast<Doubles>(bits >> 40 << 28 | kOne) - (1 - 0x1p-24);
        const Floats values = __builtin_convertvector(wide, Floats);
        std::memcpy(out, &values, sizeof values);
      } else {
        bits ^= bits >> 31;
        const Words last = reinterpret_cast<Words>((bits & 0x800) == 0x800) & std::bit_cast<uint64_t>(0x1p-53);
        const Doubles values =
            reinterpret_cast<Doubles>(bits >> 12 | kOne) - (1 - 0x1p-53) + reinterpret_cast<Doubles>(last);
        std::memcpy(out, &values, sizeof values);
      }
      out += 4 * sizeof(Float);
    }
  }
}

const auto kFillRandomFloats = widest<fillRandomFloats<float>>();
const auto kFillRandomDoubles = widest<fillRandomFloats<double>>();

template <size_t... Types>
constexpr auto fillTable(std::index_sequence<Types...> /*types*/) {
  return std::array{&fillElements<static_cast<ElementType>(Types)>...};
}

}  // namespace

void Buffer::initialBytes(uint64_t offset, std::span<std::byte> out) const {
  static constexpr auto kFill = fillTable(std::make_index_sequence<kElementTypeNames.names.size()>());
  if (contents || live != nullptr) {
    std::string_view rest;
    if (contents) {
      rest = contents->bytes;
    } else {
      rest = {reinterpret_cast<const char*>(live), bytes()};
    }
    rest.remove_prefix(std::min<uint64_t>(offset, rest.size()));
    const size_t count = std::min(out.size(), rest.size());
    std::memcpy(out.data(), rest.data(), count);
    std::ranges::fill(out.subspan(count), std::byte{0});
    return;
  }
  if (rule.fill == Fill::Zeros) {
    std::ranges::fill(out, std::byte{0});
    return;
  }
  if (rule.fill == Fill::Poison) {
    std::ranges::fill(out, std::byte{0xFF});
    return;
  }
  const unsigned size = elementBytes(rule.type);
  const int shift = std::countr_zero(size);
  while (!out.empty()) {
    const size_t skipped = offset & (size - 1);
    size_t done = 0;
    if (skipped == 0) done = out.size() >> shift << shift;
    const size_t batches = done >> shift >> std::countr_zero(kWarpSize);
    const auto fillFloats = size == sizeof(float) ? kFillRandomFloats : kFillRandomDoubles;
    const bool floats = rule.fill == Fill::Random && rule.type >= ElementType::F32;
    if (floats && batches > 0) {
      fillFloats(rule.seed, offset >> shift, out.data(), batches);
      done = batches * kWarpSize * size;
    } else if (floats && done >> shift >= kWarpSize / 4) {
      std::array<std::byte, kWarpSize * sizeof(double)> batch;
      fillFloats(rule.seed, offset >> shift, batch.data(), 1);
      std::memcpy(out.data(), batch.data(), done);
    } else if (done > 0) {
      kFill[static_cast<size_t>(rule.type)](rule, offset >> shift, out.first(done));
    } else {
      const FillRule::Bits bits = elementBits(rule, offset >> shift) >> (8 * skipped);
      done = std::min(size - skipped, out.size());
      std::memcpy(out.data(), &bits, done);
    }
    offset += done;
    out = out.subspan(done);
  }
}

double elementValue(ElementType type, const std::byte* element) {
  uint64_t bits = 0;
  const unsigned size = elementBytes(type);
  std::memcpy(&bits, element, size);
  if (type == ElementType::F64) return std::bit_cast<double>(bits);
  if (type == ElementType::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type == ElementType::F16) return kHalf.decode(static_cast<uint16_t>(bits));
  if (type == ElementType::BF16) return kBfloat.decode(static_cast<uint16_t>(bits));
  if (type < ElementType::I8) return static_cast<double>(bits);
  const unsigned unused = 64 - 8 * size;
  return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

std::string formatElement(ElementType type, const std::byte* element) {
  uint64_t bits = 0;
  const unsigned size = elementBytes(type);
  std::memcpy(&bits, element, size);
  if (type == ElementType::F32) return fmt::format("{}", static_cast<float>(elementValue(type, element)));
  if (type >= ElementType::F16) return fmt::format("{}", elementValue(type, element));
  if (type < ElementType::I8) return std::to_string(bits);
  const unsigned unused = 64 - 8 * size;
  return std::to_string(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace warpdial
