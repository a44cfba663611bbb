#include "engine/debug/plain_variables.h"

#include "engine/debug/arithmetic.h"

namespace warpdial::debug {
namespace {

using ptx::DataType;

const DataType& arrayOf(const DataType& element, uint64_t count, ptx::DebugInfo& info) {
  return info.types.emplace_back(
      DataType{.kind = DataType::Kind::Array, .bytes = count * element.bytes, .target = &element, .count = count});
}

const DataType& rawBytes(uint64_t count, ptx::DebugInfo& info) {
  return arrayOf(typeOfElement(ElementType::U8), count, info);
}

const DataType& typeOfParameter(const Parameter& parameter, ptx::DebugInfo& info) {
  using Kind = Parameter::Kind;
  DataType type{.bytes = parameter.bytes};
  switch (parameter.kind) {
    case Kind::Signed: type.kind = DataType::Kind::Signed; break;
    case Kind::Unsigned: type.kind = DataType::Kind::Unsigned; break;
    case Kind::Single: return typeOfElement(ElementType::F32);
    case Kind::Double: return typeOfElement(ElementType::F64);
    case Kind::Half: return typeOfElement(ElementType::F16);
    case Kind::Bfloat: return typeOfElement(ElementType::BF16);
    case Kind::Pointer:
      type.kind = DataType::Kind::Pointer;
      type.target = &typeOfElement(parameter.element);
      if (parameter.targetBytes != type.target->bytes)
        type.target = &arrayOf(*type.target, parameter.targetBytes / type.target->bytes, info);
      break;
    case Kind::Aggregate:
      if (parameter.members.empty()) return rawBytes(parameter.bytes, info);
      type.kind = DataType::Kind::Struct;
      type.members.reserve(parameter.members.size());
      for (const Parameter& member : parameter.members) {
        type.members.push_back({.name = member.name.substr(member.name.find('.') + 1),
                                .type = &typeOfParameter(member, info),
                                .offset = member.offset - parameter.offset});
      }
  }
  if (type.isScalar() && type.bytes > sizeof(uint64_t)) return rawBytes(type.bytes, info);
  return info.types.emplace_back(std::move(type));
}

const DataType& typeOfVariable(const ptx::Variable& variable, const CompiledKernel& kernel, ptx::DebugInfo& info) {
  const std::string name = ptx::plainName(variable.name);
  for (const DeclaredArray& declared : kernel.arrays) {
    if (declared.isLocal || declared.name != name || declared.bytes() != variable.bytes) continue;
    const DataType* type = declared.number ? &typeOfElement(*declared.number) : &rawBytes(declared.elementBytes, info);
    for (size_t i = declared.extents.size(); i-- > 0;) type = &arrayOf(*type, declared.extents[i], info);
    return *type;
  }
  return rawBytes(variable.bytes, info);
}

}  // namespace

std::shared_ptr<const ptx::DebugInfo> plainVariablesOf(const CompiledKernel& kernel) {
  auto info = std::make_shared<ptx::DebugInfo>();
  const ptx::Function& entry = kernel.entry();
  ptx::Scope body{.range = {.end = SIZE_MAX}, .isFunction = true, .isInKernelsFile = true, .linkageName = entry.name};
  body.variables.reserve(kernel.parameters.size());
  for (size_t i = 0; i < kernel.parameters.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    const std::string& inPtx = entry.parameters[i].name;
    body.variables.push_back({.name = parseInteger(parameter.name) ? inPtx : parameter.name,
                              .type = &typeOfParameter(parameter, *info),
                              .isParameter = true,
                              .storage = {.kind = ptx::Storage::Kind::Memory, .name = inPtx}});
  }
  info->functions[entry.name].scopes = {std::move(body)};
  addUndescribedVariables(kernel, *info);
  return info;
}

void addUndescribedVariables(const CompiledKernel& kernel, ptx::DebugInfo& info) {
  std::set<std::string> missing = kernel.module.reachableFrom(kernel.entryName);
  for (const ptx::SourceVariable& variable : info.globals) missing.erase(variable.storage.name);
  for (const auto& [name, function] : info.functions) {
    for (const ptx::Scope& scope : function.scopes) {
      for (const ptx::SourceVariable& variable : scope.variables) missing.erase(variable.storage.name);
    }
  }
  const auto add = [&](const std::vector<ptx::Variable>& variables) {
    for (const ptx::Variable& variable : variables) {
      if (variable.space == ptx::StateSpace::Local || variable.space == ptx::StateSpace::Param ||
          !missing.contains(variable.name))
        continue;
      info.globals.push_back({.name = ptx::plainName(variable.name),
                              .type = &typeOfVariable(variable, kernel, info),
                              .isShared = variable.space == ptx::StateSpace::Shared,
                              .isInKernelsFile = true,
                              .storage = {.kind = ptx::Storage::Kind::Memory, .name = variable.name}});
    }
  };
  add(kernel.module.variables);
  for (const ptx::Function& function : kernel.module.functions) add(function.variables);
}

}  // namespace warpdial::debug
