#include "engine/debug/dwarf_types.h"

#include <dwarf.h>

#include <bit>

namespace warpdial::debug {
namespace {

using ptx::DataType;

constexpr int kDeepestType = 200;

DataType::Kind kindOfNumber(uint64_t encoding, uint64_t bytes) {
  if (!std::has_single_bit(bytes) || bytes > 8) return DataType::Kind::Struct;
  if (encoding == DW_ATE_boolean) return DataType::Kind::Bool;
  if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char) return DataType::Kind::Signed;
  if (encoding != DW_ATE_float) return DataType::Kind::Unsigned;
  if (bytes == 2) return DataType::Kind::Half;
  return bytes == 1 ? DataType::Kind::Unsigned : DataType::Kind::Float;
}

/// To the compiler, CUDA's and PyTorch's 16-bit floats are structs.
DataType::Kind kindOfStruct(const std::string& name, uint64_t bytes) {
  if (bytes == 2 && (name == "__half" || name == "Half")) return DataType::Kind::Half;
  if (bytes == 2 && (name == "__nv_bfloat16" || name == "BFloat16")) return DataType::Kind::Bfloat;
  return DataType::Kind::Struct;
}

void readEnumerators(const DwarfEntry& entry, DataType& type) {
  type.kind = kindOfNumber(DW_ATE_unsigned, type.bytes);
  if (!type.isInteger()) return;
  // NVIDIA's compilers do not say what type lies under an enum. It is int unless the source says otherwise.
  if (type.bytes == sizeof(int)) type.kind = DataType::Kind::Signed;
  for (const DwarfEntry& child : entry.children()) {
    auto attribute = child.attribute(DW_AT_const_value);
    Dwarf_Sword value = 0;
    if (!attribute || dwarf_formsdata(&*attribute, &value) != 0) continue;
    if (value < 0) type.kind = DataType::Kind::Signed;
    if (type.bytes == sizeof(int) && value > INT32_MAX) type.kind = DataType::Kind::Unsigned;
    type.enumerators.emplace(value, child.text(DW_AT_name));
  }
}

}  // namespace

DwarfTypes::DwarfTypes(ptx::DebugInfo& info)
    : info_(&info), void_(&info.types.emplace_back(DataType{.name = "void"})) {}

const DataType* DwarfTypes::typeOf(const DwarfEntry& entry) {
  const auto type = entry.reference(DW_AT_type);
  return type ? read(*type) : void_;
}

const DataType* DwarfTypes::read(const DwarfEntry& entry) {
  if (const auto found = known_.find(entry.offset()); found != known_.end()) return found->second;
  if (depth_ == kDeepestType) return void_;
  ++depth_;
  const DataType* type = readNew(entry);
  --depth_;
  if (const std::string name = entry.text(DW_AT_name); !name.empty()) info_->typesByName.emplace(name, type);
  return known_[entry.offset()] = type;
}

const DataType* DwarfTypes::readNew(const DwarfEntry& entry) {
  // A struct is known before its members are read, as one may point back to it.
  const auto add = [&](DataType::Kind kind, uint64_t bytes) -> DataType& {
    DataType& type = info_->types.emplace_back(DataType{.kind = kind, .name = entry.text(DW_AT_name), .bytes = bytes});
    known_[entry.offset()] = &type;
    return type;
  };
  const uint64_t bytes = entry.number(DW_AT_byte_size).value_or(0);
  switch (entry.tag()) {
    case DW_TAG_typedef:
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type: return typeOf(entry);
    case DW_TAG_array_type: return readArray(entry);
    case DW_TAG_base_type: {
      DataType& type = add(kindOfNumber(entry.number(DW_AT_encoding).value_or(0), bytes), bytes);
      if (bytes != 16) return &type;
      const DataType* half = &info_->types.emplace_back(DataType{.kind = DataType::Kind::Unsigned, .bytes = 8});
      type.members = {{.name = "low", .type = half}, {.name = "high", .type = half, .offset = 8}};
      return &type;
    }
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type: {
      DataType& type = add(entry.tag() == DW_TAG_pointer_type ? DataType::Kind::Pointer : DataType::Kind::Reference,
                           sizeof(uint64_t));
      type.target = typeOf(entry);
      return &type;
    }
    case DW_TAG_enumeration_type: {
      DataType& type = add(DataType::Kind::Signed, bytes);
      readEnumerators(entry, type);
      return &type;
    }
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type: {
      DataType& type = add(kindOfStruct(entry.text(DW_AT_name), bytes), bytes);
      if (type.kind == DataType::Kind::Struct) readMembers(entry, type);
      return &type;
    }
    default: return void_;
  }
}

const DataType* DwarfTypes::readArray(const DwarfEntry& entry) {
  const DataType* type = typeOf(entry);
  const std::vector<DwarfEntry> sides = entry.children();
  for (size_t i = std::min<size_t>(sides.size(), kDeepestType); i-- > 0;) {
    const uint64_t last = sides[i].number(DW_AT_upper_bound).value_or(~uint64_t{0});
    uint64_t count = sides[i].number(DW_AT_count).value_or(last + 1);
    if (count > uint64_t{1} << 48) count = 0;  // The compiler may write -1 for "not known".
    type = &info_->types.emplace_back(
        DataType{.kind = DataType::Kind::Array, .bytes = count * type->bytes, .target = type, .count = count});
  }
  return type;
}

void DwarfTypes::readMembers(const DwarfEntry& entry, DataType& type) {
  for (const DwarfEntry& child : entry.children()) {
    if ((child.tag() != DW_TAG_member && child.tag() != DW_TAG_inheritance) || child.attribute(DW_AT_declaration))
      continue;
    DataType::Member member{.name = child.text(DW_AT_name), .type = typeOf(child)};
    // NVIDIA's compilers make a base class a member with such a name.
    if (member.name.starts_with("__b_")) member.name.clear();
    if (member.name.empty() && member.type->kind != DataType::Kind::Struct) continue;
    if (const auto place = child.expression(DW_AT_data_member_location); !place.empty())
      member.offset = place[0].number;
    if (const auto bits = child.number(DW_AT_bit_size)) {
      // DWARF counts from the highest bit.
      const uint64_t above = child.number(DW_AT_bit_offset).value_or(0);
      const uint64_t all = 8 * member.type->bytes;
      if (!member.type->isInteger() || *bits == 0 || *bits > all || above > all - *bits) continue;
      member.bits = static_cast<unsigned>(*bits);
      member.firstBit = static_cast<unsigned>(all - above - *bits);
    }
    type.members.push_back(std::move(member));
  }
}

}  // namespace warpdial::debug
