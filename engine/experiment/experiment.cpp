#include "engine/experiment/experiment.h"

#include <cstring>

#include "engine/base/error.h"
#include "engine/base/files.h"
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

/// The rule for random floats, in short passes that vectorise and overlap. AVX2 cannot convert a 64-bit integer, so a
/// double is put together from two halves, each laid into the mantissa of a power of two.
template <typename Float>
void fillRandomFloats(uint64_t seed, uint64_t first, std::byte* __restrict out, size_t batches) {
  uint64_t state = seed + (first + 1) * SplitMix::kStep;
  for (size_t batch = 0; batch < batches; ++batch, out += kWarpSize * sizeof(Float)) {
    alignas(32) std::array<uint64_t, kWarpSize> mixed;
    for (unsigned i = 0; i < kWarpSize; ++i, state += SplitMix::kStep) mixed[i] = SplitMix::first(state);
    for (uint64_t& bits : mixed) bits = SplitMix::second(bits);
    for (uint64_t i = 0; i < kWarpSize; ++i) {
      const uint64_t bits = SplitMix::last(mixed[i]);
      Float value = 0;
      if constexpr (std::is_same_v<Float, float>) {
        value = static_cast<float>(static_cast<int32_t>(bits >> 40) + 1) * 0x1p-24F;
      } else {
        const double high = std::bit_cast<double>(bits >> 43 | std::bit_cast<uint64_t>(0x1p31)) - 0x1p31;
        const double low =
            std::bit_cast<double>(bits << 21 >> 32 | std::bit_cast<uint64_t>(0x1p-1)) - (0x1p-1 - 0x1p-53);
        value = high + low;
      }
      std::memcpy(out + i * sizeof value, &value, sizeof value);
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

std::string Program::textHash() const {
  std::string text = source;
  for (const auto& [name, header] : headers) text.append(1, '\0').append(name).append(1, '\0').append(header);
  return contentHash(text);
}

void Buffer::initialBytes(uint64_t offset, std::span<std::byte> out) const {
  static constexpr auto kFill = fillTable(std::make_index_sequence<kElementTypeNames.names.size()>());
  if (contents) {
    const std::string_view rest = std::string_view(*contents).substr(std::min<uint64_t>(offset, contents->size()));
    std::ranges::fill(out, std::byte{0});
    std::memcpy(out.data(), rest.data(), std::min(out.size(), rest.size()));
    return;
  }
  if (rule.fill == Fill::Zeros || rule.fill == Fill::Poison) {
    std::ranges::fill(out, rule.fill == Fill::Zeros ? std::byte{0} : std::byte{0xFF});
    return;
  }
  const unsigned size = elementBytes(rule.type);
  const int shift = std::countr_zero(size);
  while (!out.empty()) {
    const size_t skipped = offset & (size - 1);
    size_t done = skipped == 0 ? out.size() >> shift << shift : 0;
    const size_t batches = done >> shift >> std::countr_zero(kWarpSize);
    if (batches > 0 && rule.fill == Fill::Random && rule.type >= ElementType::F32) {
      (size == sizeof(float) ? kFillRandomFloats : kFillRandomDoubles)(rule.seed, offset >> shift, out.data(), batches);
      done = batches * kWarpSize * size;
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

size_t Experiment::finalBuffer(std::string_view name) const {
  const size_t buffer = bufferIndex(name);
  for (const Action& action : actions) {
    if (action.copy && action.copy->from == buffer) return action.copy->to;
  }
  return buffer;
}

uint64_t Experiment::bufferBytes() const {
  uint64_t total = 0;
  for (const Buffer& buffer : buffers) total += buffer.bytes();
  return total;
}

size_t Experiment::bufferIndex(std::string_view name) const {
  const auto found = std::ranges::find(buffers, name, &Buffer::name);
  if (found == buffers.end()) fail("there is no buffer named '{}'", name);
  return found - buffers.begin();
}

const Argument* Experiment::findArgument(std::string_view name) const {
  const auto found = std::ranges::find(arguments, name, &Argument::name);
  return found == arguments.end() ? nullptr : &*found;
}

double elementValue(ElementType type, const std::byte* element) {
  uint64_t bits = 0;
  const unsigned size = elementBytes(type);
  std::memcpy(&bits, element, size);
  if (type == ElementType::F64) return std::bit_cast<double>(bits);
  if (type == ElementType::F32) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (type >= ElementType::F16) return (type == ElementType::F16 ? kHalf : kBfloat).decode(static_cast<uint16_t>(bits));
  const unsigned unused = 64 - 8 * size;
  return type < ElementType::I8 ? static_cast<double>(bits)
                                : static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
}

std::string formatElement(ElementType type, const std::byte* element) {
  uint64_t bits = 0;
  const unsigned size = elementBytes(type);
  std::memcpy(&bits, element, size);
  if (type == ElementType::F32) return fmt::format("{}", static_cast<float>(elementValue(type, element)));
  if (type >= ElementType::F16) return fmt::format("{}", elementValue(type, element));
  const unsigned unused = 64 - 8 * size;
  return type < ElementType::I8 ? std::to_string(bits) : std::to_string(static_cast<int64_t>(bits << unused) >> unused);
}

}  // namespace warpdial
