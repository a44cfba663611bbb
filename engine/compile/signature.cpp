#include "engine/compile/signature.h"

#include "engine/experiment/tensor_map.h"
#include "engine/platform/system.h"
#include "engine/source/types.h"

namespace warpdial {
namespace {

using Kind = Parameter::Kind;
using source::Tokens;
using source::TypeInfo;

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMostMembers = 512;

/// Where the parameter list opens in a demangled function name.
size_t parameterListStart(std::string_view full) {
  if (!full.ends_with(')')) return kNone;
  int depth = 0;
  for (size_t at = full.size(); at-- > 0;) {
    depth += int{full[at] == ')'} - int{full[at] == '('};
    if (depth == 0) return at;
  }
  return kNone;
}

Kind kindOf(ElementType type) {
  if (type < ElementType::I8) return Kind::Unsigned;
  if (type < ElementType::F16) return Kind::Signed;
  return std::array{Kind::Half, Kind::Bfloat, Kind::Single,
                    Kind::Double}[static_cast<size_t>(type) - static_cast<size_t>(ElementType::F16)];
}

void describe(Parameter& parameter, const TypeInfo& type) {
  parameter.kind = Kind::Aggregate;
  const TypeInfo* held = &type;
  if (type.isPointer) {
    parameter.kind = Kind::Pointer;
    held = type.target.get();
  } else if (type.number) {
    parameter.kind = kindOf(*type.number);
  }
  parameter.isTexture = type.isTexture;
  parameter.isSurface = type.isSurface;
  if (held != nullptr) {
    parameter.isTensorMap = held->isTensorMap;
    parameter.element = held->element;
    parameter.targetBytes = std::max<uint64_t>(held->bytes, 1);
    parameter.holdsPointers = held->holdsPointers;
    const auto isElement = [&](const TypeInfo::Member& member) { return member.type->number == held->element; };
    parameter.holdsNumbers = held->number || (!held->members.empty() && std::ranges::all_of(held->members, isElement));
  }
}

void addMembers(std::vector<Parameter>& leaves, const std::string& name, uint64_t offset, const TypeInfo& type) {
  for (const TypeInfo::Member& member : type.members) {
    Parameter leaf{.name = name + '.' + member.name,
                   .kind = Kind::Aggregate,
                   .offset = offset + member.offset,
                   .bytes = member.type->bytes};
    describe(leaf, *member.type);
    if (!member.type->members.empty()) {
      addMembers(leaves, leaf.name, leaf.offset, *member.type);
    } else if (leaves.size() < kMostMembers) {
      leaves.push_back(std::move(leaf));
    }
  }
}

/// Whether the parameter's value is used as an address.
bool isDereferenced(const ptx::Variable& variable, const ptx::Function& entry) {
  std::set<std::string> holders;
  for (const ptx::Instruction& instruction : entry.instructions) {
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      const ptx::Operand& operand = instruction.operands[i];
      const bool isAddress = operand.kind == ptx::Operand::Kind::Address;
      const std::string& name = isAddress ? operand.parts[0].name : operand.name;
      if (holders.contains(name) && (isAddress || instruction.opcode == "cvta")) return true;
      if (name == variable.name || (i == 1 && holders.contains(name) && instruction.opcode == "add"))
        holders.insert(instruction.operands[0].name);
    }
  }
  return false;
}

/// Libraries have types of their own for a tensor map, and PTX has none.
bool mayBeTensorMap(const Parameter& part, const ptx::Variable& whole, const ptx::Function& entry) {
  constexpr uint64_t kLeastAlignment = 64;
  return part.bytes == TensorMap::kBytes && whole.alignment >= kLeastAlignment && part.offset % kLeastAlignment == 0 &&
         part.members.size() <= 1 &&
         std::ranges::any_of(entry.instructions, [](const ptx::Instruction& one) { return one.has("tensor"); });
}

/// The kind as far as the PTX alone tells it.
Kind kindOf(const ptx::Variable& variable) {
  if (variable.isArray) return Kind::Aggregate;
  if (variable.isPointer) return Kind::Pointer;
  if (!ptx::isFloat(variable.type)) return Kind::Unsigned;
  if (variable.bytes == 4) return Kind::Single;
  return Kind::Double;
}

/// The source's type is believed only if it has the size that the compiler gave it.
Parameter parameterOf(const ptx::Variable& variable, std::string name, uint64_t offset,
                      const std::optional<TypeInfo>& type) {
  Parameter parameter{.name = std::move(name), .kind = kindOf(variable), .offset = offset, .bytes = variable.bytes};

  if (!type || type->bytes != variable.bytes) return parameter;
  describe(parameter, *type);
  // Before CUDA 13, a tensor map has half the alignment, which moves the members around it.
  if (type->alignment == TensorMap::kBytes && variable.alignment != type->alignment) return parameter;
  addMembers(parameter.members, parameter.name, offset, *type);
  return parameter;
}

}  // namespace

std::string kernelName(const ptx::Function& entry) {
  std::string name = demangle(entry.name);
  name = name.substr(0, parameterListStart(name));
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  if (const size_t at = name.find(kAnonymous); at != kNone) name.erase(at, kAnonymous.size());
  if (name.starts_with("void ")) name.erase(0, 5);
  return name;
}

/// Of overloads, the one that holds the compiled code's first line.
const source::Declaration* declarationOf(const ptx::Function& entry, const source::Unit& unit) {
  int line = 0;
  if (!entry.instructions.empty()) line = entry.instructions[0].line;
  const source::Declaration* best = nullptr;
  for (const source::Declaration* kernel : unit.kernelsNamed(kernelName(entry))) {
    const bool fits = kernel->parameters.items(true).size() == entry.parameters.size() || entry.parameters.empty();
    if (fits && (best == nullptr || kernel->tokens[0].line <= line)) best = kernel;
  }
  return best;
}

std::vector<Parameter> describeParameters(const ptx::Function& entry, const source::Unit& unit) {
  std::vector<Tokens> written;
  source::TemplateValues values;
  if (const source::Declaration* declaration = declarationOf(entry, unit)) {
    written = declaration->parameters.items(true);
    values = source::templateValues(*declaration, kernelName(entry));
  }
  // A mangled name has the types with every typedef and template parameter seen through.
  const std::string full = demangle(entry.name);
  const std::vector<source::Token> list =
      source::tokenise(std::string_view(full).substr(std::min(parameterListStart(full), full.size())));
  const auto mangled = Tokens(list).inside(0).items(true);

  std::vector<Parameter> parameters;
  uint64_t offset = 0;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const ptx::Variable& variable = entry.parameters[i];
    source::Declarator own;
    if (i < written.size() && !written[i].empty()) own = source::readDeclarators(written[i]).front();
    if (!own.extents.empty()) own.type.push_back({.text = "*", .kind = source::Token::Kind::Punctuation});
    const bool hasMangled = mangled.size() == entry.parameters.size();
    Tokens spelled = own.type;
    if (hasMangled) spelled = mangled[i];
    auto type = source::describeType(unit, own.type, values);
    if (hasMangled && !(type && type->isTexture)) {
      const auto seenThrough = source::describeType(unit, spelled, values);
      if (seenThrough && (!type || !seenThrough->isPointer || seenThrough->target)) type = seenThrough;
    }
    offset = roundUp(offset, variable.alignment);
    std::string name(own.name);
    if (name.empty()) name = std::to_string(i);
    Parameter& parameter = parameters.emplace_back(parameterOf(variable, std::move(name), offset, type));
    if (!type && parameter.kind == Kind::Unsigned && variable.bytes == 8 && isDereferenced(variable, entry))
      parameter.kind = Kind::Pointer;
    if (mayBeTensorMap(parameter, variable, entry)) {
      parameter.isTensorMap = true;
      if (!std::ranges::any_of(parameter.members, &Parameter::isTensorMap)) parameter.members.clear();
    }
    for (Parameter& member : parameter.members)
      member.isTensorMap |= member.element < ElementType::F16 && mayBeTensorMap(member, variable, entry);
    parameter.type = spelled.spelled();
    parameter.readOnly = parameter.kind == Kind::Pointer && spelled.slice(0, spelled.find({"*"})).mentions({"const"});
    offset += variable.bytes;
  }
  return parameters;
}

Parameter describeSymbol(const ptx::Variable& variable, const source::Unit& unit) {
  const std::string name = ptx::plainName(variable.name);
  std::optional<TypeInfo> type;
  for (const source::Declaration* declaration : unit.named(name)) {
    for (const source::Declarator& own : source::readDeclarators(declaration->head)) {
      if (own.name == name && declaration->kind == source::Declaration::Kind::Variable)
        type = source::describeVariable(unit, own);
    }
  }
  return parameterOf(variable, name, 0, type);
}

}  // namespace warpdial
