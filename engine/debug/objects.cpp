#include "engine/debug/objects.h"

#include <fmt/core.h>

#include <cstring>

#include "engine/base/small_float.h"

namespace warpdial::debug {
namespace {

using ptx::DataType;
using Place = Object::Place;

/// No real type nests deeper, but a damaged one may hold itself.
constexpr int kDeepestPart = 24;
constexpr uint64_t kMostMembersSearched = 10'000;

uint64_t widened(uint64_t bits, uint64_t count, bool isSigned) {
  if (count == 0 || count >= 64) return bits;
  const uint64_t unused = 64 - count;
  if (isSigned) return static_cast<uint64_t>(static_cast<int64_t>(bits << unused) >> unused);
  return bits << unused >> unused;
}

Object partFor(const Object& object, const DataType::Member& member) {
  Object part = object.part(*member.type, member.offset);
  if (member.bits != 0) part.bitField = &member;
  return part;
}

std::optional<Object> findMember(const Object& object, std::string_view name, int depth, uint64_t& budget) {
  const auto& members = object.type->members;
  if (const auto own = std::ranges::find(members, name, &DataType::Member::name); own != members.end())
    return partFor(object, *own);
  for (const DataType::Member& member : members) {
    if (!member.name.empty() || depth == kDeepestPart || budget == 0) continue;
    if (auto found = findMember(partFor(object, member), name, depth + 1, --budget)) return found;
  }
  return std::nullopt;
}

std::string labelOf(const DataType& type, int64_t number) {
  if (const auto named = type.enumerators.find(number); named != type.enumerators.end()) return named->second;
  if (type.name == "char" && number >= ' ' && number <= '~')
    return fmt::format("{} '{}'", number, static_cast<char>(number));
  return {};
}

class ValueReader {
 public:
  ValueReader(const ThreadMemory& memory, uint64_t budget) : memory_(memory), budget_(budget) {}

  Value read(const Object& given, int depth) {
    const Object object = referent(given, memory_);
    if (object.isAbsent() || object.type->isScalar() || object.type->kind == DataType::Kind::Void ||
        depth == kDeepestPart) {
      budget_ -= std::min<uint64_t>(budget_, 1);
      return readScalar(loaded(object, memory_));
    }
    Value::Parts parts;
    if (object.type->kind == DataType::Kind::Array) {
      addElements(object, parts, depth);
    } else {
      addMembers(object, parts, depth);
    }
    if (parts.values.empty()) budget_ -= std::min<uint64_t>(budget_, 1);
    return {.held = std::move(parts)};
  }

 private:
  Value readScalar(const Object& scalar) const {
    if (scalar.isAbsent()) return {.held = scalar.absence};
    const DataType& type = *scalar.type;
    const auto whole = static_cast<int64_t>(scalar.bits);
    if (type.kind == DataType::Kind::Bool) return {.held = scalar.bits != 0};
    if (type.kind == DataType::Kind::Signed) return {.held = whole, .label = labelOf(type, whole)};
    if (type.kind == DataType::Kind::Unsigned) return {.held = scalar.bits, .label = labelOf(type, whole)};
    if (!type.isNumber())
      return {.held = Value::Pointer{.address = scalar.bits, .target = memory_.nameOf(scalar.bits)}};
    if (type.bytes == sizeof(double)) return {.held = realOf(scalar)};
    return {.held = static_cast<float>(realOf(scalar))};
  }

  void addElements(const Object& array, Value::Parts& parts, int depth) {
    const DataType& element = *array.type->target;
    uint64_t count = array.type->count;
    // Dynamic shared memory is as long as the launch makes it.
    const uint64_t end = array.bounds.base + array.bounds.bytes;
    if (count == 0 && element.bytes != 0 && end > array.bits) count = (end - array.bits) / element.bytes;
    parts.values.reserve(std::min(count, budget_));
    for (uint64_t i = 0; i < count && budget_ > 0; ++i)
      parts.values.push_back(read(array.part(element, i * element.bytes), depth + 1));
    parts.omitted = count - parts.values.size();
  }

  void addMembers(const Object& object, Value::Parts& parts, int depth) {
    for (const DataType::Member& member : object.type->members) {
      if (budget_ == 0) {
        ++parts.omitted;
      } else if (!member.name.empty()) {
        parts.names.push_back(member.name);
        parts.values.push_back(read(partFor(object, member), depth + 1));
      } else if (depth + 1 < kDeepestPart) {
        --budget_;
        addMembers(partFor(object, member), parts, depth + 1);
      }
    }
  }

  const ThreadMemory& memory_;
  uint64_t budget_;
};

}  // namespace

Object Object::scalar(const DataType& scalarType, uint64_t value) {
  return {.type = &scalarType, .bits = widened(value, 8 * scalarType.bytes, scalarType.kind == DataType::Kind::Signed)};
}

Object Object::part(const DataType& partType, uint64_t offset) const {
  Object inner = *this;
  inner.type = &partType;
  inner.bits += offset;
  return inner;
}

Object loaded(const Object& scalar, const ThreadMemory& memory) {
  if (scalar.isAbsent() || scalar.place == Place::Bits) return scalar;
  const DataType& type = *scalar.type;
  if (!type.isScalar()) return Object::absent(Absence::NotKept);
  uint64_t bits = 0;
  if (scalar.place == Place::Bytes) {
    if (scalar.bits > scalar.bytes.size() || type.bytes > scalar.bytes.size() - scalar.bits)
      return Object::absent(Absence::OutOfBounds);
    std::memcpy(&bits, &scalar.bytes[scalar.bits], type.bytes);
  } else if (scalar.bounds.excludes(scalar.bits, type.bytes)) {
    return Object::absent(Absence::OutOfBounds);
  } else if (const auto why = memory.read(scalar.bits, std::as_writable_bytes(std::span(&bits, 1)).first(type.bytes))) {
    return Object::absent(*why);
  }
  if (scalar.bitField != nullptr)
    bits = widened(bits >> scalar.bitField->firstBit, scalar.bitField->bits, type.kind == DataType::Kind::Signed);
  return Object::scalar(type, bits);
}

Object targetOf(const Object& pointer, const ThreadMemory& memory) {
  Object target = loaded(pointer, memory);
  if (!target.isAbsent()) target.place = Place::Memory;
  if (pointer.type != nullptr) target.type = pointer.type->target;
  return target;
}

Object referent(const Object& object, const ThreadMemory& memory) {
  if (object.type == nullptr || object.type->kind != DataType::Kind::Reference) return object;
  return targetOf(object, memory);
}

std::optional<Object> memberOf(const Object& object, std::string_view name) {
  uint64_t budget = kMostMembersSearched;
  return findMember(object, name, 0, budget);
}

double realOf(const Object& number) {
  switch (number.type->kind) {
    case DataType::Kind::Signed: return static_cast<double>(static_cast<int64_t>(number.bits));
    case DataType::Kind::Half: return kHalf.decode(static_cast<uint16_t>(number.bits));
    case DataType::Kind::Bfloat: return kBfloat.decode(static_cast<uint16_t>(number.bits));
    case DataType::Kind::Float:
      if (number.type->bytes == sizeof(double)) return std::bit_cast<double>(number.bits);
      return std::bit_cast<float>(static_cast<uint32_t>(number.bits));
    default: return static_cast<double>(number.bits);
  }
}

Value valueOf(const Object& object, const ThreadMemory& memory, uint64_t mostElements) {
  return ValueReader(memory, mostElements).read(object, 0);
}

}  // namespace warpdial::debug
