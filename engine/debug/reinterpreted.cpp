#include "engine/debug/reinterpreted.h"

namespace warpdial::debug {
namespace {

/// The registers and the results of calls that hold an address made from the symbol. One pass is enough, as a debug
/// build's code is in the order of its source.
std::set<std::string> holdersOf(const std::string& symbol, const ptx::Function& function, const ptx::Module& module) {
  std::set<std::string> holders{symbol};
  const auto holds = [&](const ptx::Operand& operand) { return holders.contains(operand.name); };
  for (const ptx::Instruction& instruction : function.instructions) {
    const std::string& opcode = instruction.opcode;
    const std::vector<ptx::Operand>& operands = instruction.operands;
    if (operands.size() < 2) continue;
    if (opcode == "call" && operands[0].parts.size() == 1) {
      if (module.reachableFrom(operands[1].name).contains(symbol)) holders.insert(operands[0].parts[0].name);
    } else if (opcode == "ld" && instruction.has("param")) {
      if (std::ranges::any_of(operands[1].parts, holds)) holders.insert(operands[0].name);
    } else if (opcode == "mov" || opcode == "cvt" || opcode == "cvta" || opcode == "add") {
      if (std::any_of(operands.begin() + 1, operands.end(), holds)) holders.insert(operands[0].name);
    }
  }
  return holders;
}

}  // namespace

const ptx::SourceVariable* pointerInto(const CompiledKernel& kernel, const std::string& symbol) {
  const ptx::SourceVariable* found = nullptr;
  for (const auto& [name, function] : kernel.debugInfo->functions) {
    if (std::ranges::none_of(function.scopes, &ptx::Scope::isInKernelsFile)) continue;
    const std::set<std::string> holders = holdersOf(symbol, *kernel.module.findFunction(name), kernel.module);
    for (const ptx::Scope& scope : function.scopes) {
      for (const ptx::SourceVariable& variable : scope.variables) {
        const ptx::DataType& type = *variable.type;
        if (!scope.isInKernelsFile || type.kind != ptx::DataType::Kind::Pointer || type.target->bytes <= 1 ||
            !holders.contains(variable.storage.name))
          continue;
        if (found != nullptr && found->type->target != type.target) return nullptr;
        if (found == nullptr) found = &variable;
      }
    }
  }
  return found;
}

}  // namespace warpdial::debug
