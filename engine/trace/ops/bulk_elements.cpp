#include "engine/trace/ops/bulk_elements.h"

#include "engine/trace/access.h"

namespace warpdial::trace {
namespace {

/// To the nearest, with ties to even.
uint32_t roundedToTf32(uint32_t bits) {
  constexpr uint32_t kDropped = 0x1FFF;
  if (std::isnan(fromBits<float>(bits))) return 0x7FFF'E000;
  return (bits + kDropped / 2 + (bits >> 13 & 1)) & ~kDropped;
}

}  // namespace

void fillOutsideBounds(const TensorMap& map, std::span<std::byte> bytes) {
  // These 16 bits, repeated, are a NaN in every floating-point type.
  const uint16_t pattern = map.fillsWithNan ? 0x7FF7 : 0;
  for (size_t at = 0; at < bytes.size(); at += sizeof pattern) std::memcpy(&bytes[at], &pattern, sizeof pattern);
}

void convertLoaded(const TensorMap& map, std::span<std::byte> bytes) {
  if (map.type != TensorMap::Type::TF32 && map.type != TensorMap::Type::TF32Ftz) return;
  for (size_t at = 0; at < bytes.size(); at += sizeof(uint32_t)) {
    const uint32_t rounded = roundedToTf32(static_cast<uint32_t>(elementAt(&bytes[at], ptx::Type::U32)));
    std::memcpy(&bytes[at], &rounded, sizeof rounded);
  }
}

void BulkReduction::apply(std::span<std::byte> to, std::span<const std::byte> from) const {
  // Unlike a global atomic, and whatever the PTX ISA says, a sum of floats keeps subnormals unless its map flushes
  // them.
  const Space rulesOf = type == ptx::Type::F32 && !flushesSubnormals ? Space::Shared : Space::Global;
  const unsigned size = ptx::sizeOf(type);
  for (size_t at = 0; at + size <= to.size(); at += size) {
    const uint64_t result =
        applyAtomic(operation, type, rulesOf, elementAt(&to[at], type), elementAt(&from[at], type), 0);
    std::memcpy(&to[at], &result, size);
  }
}

std::optional<BulkReduction> reductionOfTensor(Atomic operation, TensorMap::Type type) {
  using enum ptx::Type;
  constexpr std::array kTypes{U8, U16, U32, S32, U64, S64, F16, F32, F64, BF16, F32, F32, F32};
  const ptx::Type element = kTypes[static_cast<size_t>(type)];
  const auto isAmong = [&](std::initializer_list<ptx::Type> types) { return std::ranges::count(types, element) > 0; };
  bool isLegal = isAmong({U32, S32, U64});
  if (operation == Atomic::Add) isLegal |= ptx::isFloat(element);
  if (operation == Atomic::Min || operation == Atomic::Max) isLegal |= isAmong({S64, F16, BF16});
  if (operation == Atomic::Increment || operation == Atomic::Decrement) isLegal = element == U32;
  if (!isLegal) return std::nullopt;
  return BulkReduction{.operation = operation,
                       .type = element,
                       .flushesSubnormals = type == TensorMap::Type::F32Ftz || type == TensorMap::Type::TF32Ftz};
}

}  // namespace warpdial::trace
