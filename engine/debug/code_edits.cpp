#include "engine/debug/code_edits.h"

namespace warpdial::debug {

ptx::Operand registerOperand(std::string name) {
  return {.kind = ptx::Operand::Kind::Register, .name = std::move(name)};
}

ptx::Operand integerOperand(uint64_t bits) { return {.kind = ptx::Operand::Kind::Integer, .bits = bits}; }

ptx::Instruction moveInto(std::string name, ptx::Operand source) {
  ptx::Instruction move{.opcode = "mov", .modifiers = {"b64"}};
  move.operands = {registerOperand(std::move(name)), std::move(source)};
  return move;
}

ptx::Instruction CodeEdits::placedAt(size_t index, ptx::Instruction instruction) const {
  const ptx::Instruction& neighbour = function_->instructions[index];
  instruction.line = neighbour.line;
  instruction.column = neighbour.column;
  instruction.place = neighbour.place;
  return instruction;
}

void CodeEdits::addBefore(size_t index, ptx::Instruction instruction) {
  edits_[index].before.push_back(placedAt(index, std::move(instruction)));
}

void CodeEdits::addAfter(size_t index, ptx::Instruction instruction) {
  edits_[index].after.push_back(placedAt(index, std::move(instruction)));
}

void CodeEdits::apply(ptx::FunctionScopes& scopes) {
  std::vector<ptx::Instruction> edited;
  std::vector<size_t> moved(edits_.size() + 1);
  for (size_t i = 0; i < edits_.size(); ++i) {
    std::ranges::move(edits_[i].before, std::back_inserter(edited));
    if (!edits_[i].isRemoved) edited.push_back(std::move(function_->instructions[i]));
    std::ranges::move(edits_[i].after, std::back_inserter(edited));
    moved[i + 1] = edited.size();
  }
  function_->instructions = std::move(edited);
  for (auto& [name, index] : function_->labels) index = moved[index];
  for (ptx::Scope& scope : scopes.scopes)
    scope.range = {.begin = moved[scope.range.begin], .end = moved[scope.range.end]};
  scopes.prologueEnd = moved[scopes.prologueEnd];
  edits_.assign(function_->instructions.size(), {});
}

}  // namespace warpdial::debug
