#include "engine/trace/roots.h"

namespace warpdial::trace {
namespace {

using Kind = ptx::Operand::Kind;

/// The compilers name each array on the stack once, as an offset from one of these two registers.
bool startsStackArray(const ptx::Instruction& instruction) {
  if (instruction.opcode != "add" || instruction.operands.size() != 3 || !instruction.operands[2].isLiteral())
    return false;
  return instruction.operands[1].name == "%SPL" || instruction.operands[1].name == "%SP";
}

/// The variable that the instruction's result is derived from, through moves, conversions and sums. A register that
/// gets a value in any other way has no root.
std::optional<std::string_view> derivedRoot(const ptx::Instruction& instruction, const Roots::Names& roots) {
  const auto rootOf = [&](const ptx::Operand& operand) -> std::optional<std::string_view> {
    if (operand.kind == Kind::Symbol && !operand.name.starts_with('%')) return operand.name;
    if (operand.kind != Kind::Register) return std::nullopt;
    const auto found = roots.find(operand.name);
    if (found == roots.end()) return std::nullopt;
    return found->second;
  };
  if (startsStackArray(instruction)) return instruction.operands[0].name;
  const std::string& opcode = instruction.opcode;
  const auto first = rootOf(instruction.operands[1]);
  if (opcode == "mov" || opcode == "cvt" || opcode == "cvta" || opcode == "mapa") return first;
  const auto last = rootOf(instruction.operands.back());
  if (opcode == "mad") return last;
  if (first && last) return "";
  if (opcode == "add" && first) return first;
  if (opcode == "add") return last;
  if (opcode == "sub") return first;
  return std::nullopt;
}

void findRoots(const ptx::Function& function, Roots::Names& roots) {
  constexpr int kMostRounds = 16;
  for (int round = 0, changes = 1; changes > 0 || round < 2; ++round) {
    changes = 0;
    for (const ptx::Instruction& instruction : function.instructions) {
      if (instruction.operands.size() < 2 || instruction.operands[0].kind != Kind::Register) continue;
      const auto root = derivedRoot(instruction, roots);
      const auto known = roots.find(instruction.operands[0].name);
      if (known == roots.end()) {
        if (!root) continue;
        roots[instruction.operands[0].name] = *root;
      } else {
        // In the first round, a missing root may only mean that its source has not been visited yet.
        const bool differs = root ? *root != known->second : round > 0;
        if (known->second.empty() || !differs) continue;
        known->second = "";
      }
      ++changes;
    }
    if (round == kMostRounds) {
      roots.clear();
      return;
    }
  }
}

}  // namespace

Roots::Roots(const ptx::Function& function) {
  findRoots(function, roots_);
  for (const ptx::Variable& variable : function.variables) {
    if (variable.space == ptx::StateSpace::Local && variable.name == variableOf("%SPL")) frame_ = &variable;
  }
  if (frame_ == nullptr) return;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (startsStackArray(instruction)) stackOffsets_[instruction.operands[0].name] = instruction.operands[2].bits;
  }
}

std::string_view Roots::variableOf(std::string_view name) const {
  const auto root = roots_.find(name);
  if (root == roots_.end()) return name;
  return root->second;
}

/// An array ends where the next one starts.
std::optional<Roots::StackArray> Roots::stackArrayOf(std::string_view name) const {
  const auto own = stackOffsets_.find(variableOf(name));
  if (own == stackOffsets_.end() || own->second >= frame_->bytes) return std::nullopt;
  uint64_t end = frame_->bytes;
  for (const auto& [other, offset] : stackOffsets_) {
    if (offset > own->second) end = std::min(end, offset);
  }
  return StackArray{.frame = frame_->name, .bounds = {.base = own->second, .bytes = end - own->second}};
}

}  // namespace warpdial::trace
