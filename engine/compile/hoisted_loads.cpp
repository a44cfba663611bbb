#include "engine/compile/hoisted_loads.h"

namespace warpdial {
namespace {

void noteRegisters(const ptx::Operand& operand, int line, std::map<std::string_view, int>& useLines) {
  if (operand.kind == ptx::Operand::Kind::Register) useLines[operand.name] = line;
  for (const ptx::Operand& part : operand.parts) noteRegisters(part, line, useLines);
}

bool loadsVariable(const ptx::Instruction& instruction) {
  const auto& operands = instruction.operands;
  return instruction.opcode == "ld" && operands.size() == 2 && operands[1].kind == ptx::Operand::Kind::Address &&
         operands[1].parts[0].kind == ptx::Operand::Kind::Symbol &&
         std::ranges::count(instruction.modifiers, "param") == 0;
}

}  // namespace

void relocateHoistedLoads(ptx::Function& function, std::string_view source) {
  const auto lines = split(source, '\n');
  std::map<std::string_view, int> useLines;  // Of each register's next use, as the loop goes backward.
  for (size_t i = function.instructions.size(); i-- > 0;) {
    ptx::Instruction& instruction = function.instructions[i];
    if (loadsVariable(instruction)) {
      const std::string name = ptx::plainName(instruction.operands[1].parts[0].name);
      const auto names = [&](int line) {
        std::string_view text;
        if (line >= 1 && line <= std::ssize(lines)) text = lines[line - 1];
        return text.substr(0, text.find("//")).find(name) != std::string_view::npos;
      };
      const ptx::Operand& result = instruction.operands[0];
      const ptx::Operand& loaded = result.parts.empty() ? result : result.parts[0];
      int line = useLines[loaded.name];
      while (line > instruction.line && !names(line)) --line;
      if (line > instruction.line && !names(instruction.line)) instruction.line = line;
    }
    for (const ptx::Operand& operand : instruction.operands) noteRegisters(operand, instruction.line, useLines);
  }
}

}  // namespace warpdial
