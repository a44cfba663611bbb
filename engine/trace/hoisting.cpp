#include "engine/trace/hoisting.h"

namespace warpdial::trace {
namespace {

/// Its one result follows from its operands alone, and no other instruction writes that register.
bool isPure(Frame& frame, const ptx::Instruction& instruction) {
  static const std::unordered_set<std::string_view> kOpcodes{"mov", "cvt", "cvta", "add",  "sub", "mul", "mad",
                                                             "div", "rem", "min",  "max",  "shl", "shr", "and",
                                                             "or",  "xor", "not",  "setp", "selp"};
  return kOpcodes.contains(instruction.opcode) && !instruction.guard && !instruction.has("cc") &&
         instruction.operands[0].kind == ptx::Operand::Kind::Register &&
         frame.written[instruction.operands[0].name] == 1;
}

}  // namespace

Hoister::Hoister(Code& code)
    : code_(&code), invariant_{slotOf(Special::TidX),   slotOf(Special::TidY),   slotOf(Special::TidZ),
                               slotOf(Special::LaneId), slotOf(Special::WarpId), slotOf(Special::RankBits)} {}

/// An input that an op does not use names slot 0, which is invariant.
bool Hoister::readsOnlyInvariants(size_t start) {
  for (; knownConstants_ < code_->constants.size(); ++knownConstants_)
    invariant_.insert(code_->constants[knownConstants_].first);
  std::vector<Slot> own;
  for (const Op& op : std::span(code_->ops).subspan(start)) {
    const auto isKnown = [&](Slot slot) { return invariant_.contains(slot) || std::ranges::count(own, slot) > 0; };
    if (op.flow != Flow::Next || !std::ranges::all_of(op.in, isKnown)) return false;
    own.push_back(op.out[0]);
  }
  return true;
}

void Hoister::consider(Frame& frame, const ptx::Instruction& instruction, size_t start, Slot firstNewSlot) {
  std::vector<Op>& ops = code_->ops;
  if (ops.size() == start || !isPure(frame, instruction)) return;
  const ptx::Operand& source = instruction.operands.back();
  Slot& result = frame.registers.at(instruction.operands[0].name);
  if (readsOnlyInvariants(start)) {
    invariant_.insert(result);
    code_->prologue.insert(code_->prologue.end(), ops.begin() + static_cast<ptrdiff_t>(start), ops.end());
  } else if (instruction.opcode == "mov" && instruction.has("u32") && source.name.starts_with("%ctaid.") &&
             result >= firstNewSlot) {
    result = ops[start].in[0];  // No earlier op reads the register, so it becomes a second name for the block's index.
  } else {
    return;
  }
  ops.resize(start + 1);
  ops.back().run = nullptr;
}

}  // namespace warpdial::trace
