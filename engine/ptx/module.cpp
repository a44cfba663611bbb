#include "engine/ptx/module.h"

#include "engine/base/small_float.h"
#include "engine/platform/system.h"

namespace warpdial::ptx {
namespace {

void collectSymbols(const Operand& operand, std::vector<std::string>& names) {
  if (operand.kind == Operand::Kind::Symbol) names.push_back(operand.name);
  for (const Operand& part : operand.parts) collectSymbols(part, names);
}

}  // namespace

uint64_t Operand::literalAs(Type type) const {
  // ptxas does not widen a literal such as 0f3F800000 for a double: it takes its bits as they are.
  if (!isFloat(type) || (kind == Kind::Single && !isSmallFloat(type))) return bits;
  auto value = static_cast<double>(static_cast<int64_t>(bits));
  if (kind == Kind::Single) value = std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (kind == Kind::Double) value = std::bit_cast<double>(bits);
  if (type == Type::F64) return std::bit_cast<uint64_t>(value);
  if (type == Type::F32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  if (kind == Kind::Integer) return bits;
  if (type == Type::BF16) return kBfloat.encode(value);
  return kHalf.encode(value);
}

std::string Instruction::mnemonic() const {
  if (modifiers.empty()) return opcode;
  return opcode + '.' + join(modifiers, ".");
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::any_of(modifiers, [&](std::string_view own) { return own.substr(0, own.find(':')) == modifier; });
}

const Function* Module::findFunction(std::string_view name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  if (found == functions.end()) return nullptr;
  return &*found;
}

std::set<std::string> Module::reachableFrom(const std::string& name) const {
  std::set<std::string> reached;
  for (std::vector<std::string> pending{name}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    if (!reached.insert(next).second) continue;
    if (const auto variable = std::ranges::find(variables, next, &Variable::name); variable != variables.end()) {
      for (const Relocation& relocation : variable->relocations) pending.push_back(relocation.symbol);
    }
    const Function* function = findFunction(next);
    if (function == nullptr) continue;
    for (const Instruction& instruction : function->instructions) {
      for (const Operand& operand : instruction.operands) collectSymbols(operand, pending);
    }
  }
  return reached;
}

std::set<std::string> Module::pointedToFunctions() const {
  std::vector<std::string> names;
  for (const Variable& variable : variables) {
    for (const Relocation& relocation : variable.relocations) names.push_back(relocation.symbol);
  }
  for (const Function& function : functions) {
    for (const Instruction& instruction : function.instructions) {
      if (instruction.opcode == "mov" && instruction.operands.size() == 2)
        collectSymbols(instruction.operands[1], names);
    }
  }
  std::erase_if(names, [&](const std::string& name) { return findFunction(name) == nullptr; });
  return {names.begin(), names.end()};
}

std::string plainName(const std::string& name) {
  // The compiler marks the copies that it makes with suffixes such as "_$_0".
  std::string plain = demangle(name.substr(0, std::min(name.find("_$_"), name.find('#'))));
  if (const size_t scope = plain.rfind("::"); scope != std::string::npos) plain.erase(0, scope + 2);
  return plain;
}

}  // namespace warpdial::ptx
