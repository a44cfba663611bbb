#include "engine/debug/op_flow.h"

#include "engine/trace/fragments.h"
#include "engine/trace/recursion.h"

namespace warpdial::debug {
namespace {

using trace::Op;
using trace::Role;

const ptx::Instruction* instructionOf(const Op& op, const trace::Code& code) {
  for (size_t at = std::min<size_t>(op.position + 1, code.ops.size()); at-- > 0;) {
    if (code.ops[at].starts != nullptr) return code.ops[at].starts;
  }
  return nullptr;
}

std::optional<ElementType> typeOf(const ptx::Instruction& instruction) {
  static const std::map<std::string_view, ElementType> kTypes{
      {"f16", ElementType::F16}, {"bf16", ElementType::BF16}, {"f32", ElementType::F32}, {"f64", ElementType::F64},
      {"s32", ElementType::I32}, {"u32", ElementType::U32},   {"s64", ElementType::I64}, {"u64", ElementType::U64}};
  for (const std::string& modifier : instruction.modifiers) {
    if (const auto found = kTypes.find(modifier); found != kTypes.end()) return found->second;
  }
  return std::nullopt;
}

OpFlow::Kind kindOf(const Op& op, std::string_view opcode) {
  if (op.run == trace::enterRecursion) return OpFlow::Kind::Enters;
  if (op.run == trace::leaveRecursion) return OpFlow::Kind::Leaves;
  if (op.run == nullptr) return OpFlow::Kind::Nothing;
  if (opcode.ends_with("mma") || opcode.ends_with("matrix")) return OpFlow::Kind::Matrix;
  if (op.flow == trace::Flow::Collective) {
    if (opcode == "shfl") return OpFlow::Kind::Shuffles;
    return opcode == "redux" ? OpFlow::Kind::Reduces : OpFlow::Kind::Opaque;
  }
  switch (op.role) {
    case Role::Computes: return OpFlow::Kind::Computes;
    case Role::Selects: return OpFlow::Kind::Selects;
    case Role::Loads:
    case Role::LoadsArgument: return OpFlow::Kind::Loads;
    case Role::Stores:
    case Role::StoresArgument: return OpFlow::Kind::Stores;
    case Role::Updates: return OpFlow::Kind::Updates;
    case Role::Copies: return OpFlow::Kind::Copies;
    default: return OpFlow::Kind::Opaque;
  }
}

}  // namespace

OpFlow flowOf(const Op& op, const trace::Code& code) {
  const ptx::Instruction* instruction = instructionOf(op, code);
  std::string_view opcode;
  if (instruction != nullptr) opcode = instruction->opcode;
  OpFlow flow{.kind = kindOf(op, opcode)};
  // An operand that the op does not have names slot 0, or no slot.
  const auto isUsed = [](trace::Slot slot) { return slot != 0 && slot != trace::kNoSlot; };
  std::ranges::copy_if(op.in, std::back_inserter(flow.inputs), isUsed);
  std::ranges::copy_if(op.out, std::back_inserter(flow.results), isUsed);
  forEachFragmentSlot(op, code, /*results=*/true, [&](trace::Slot slot) { flow.results.push_back(slot); });
  if (instruction != nullptr) flow.type = typeOf(*instruction);
  // The compiler moves floats about as unsigned integers too.
  const bool onlyMoves = flow.kind != OpFlow::Kind::Computes || opcode == "mov";
  if (onlyMoves && flow.type < ElementType::F16) flow.type.reset();
  return flow;
}

unsigned shuffleSource(const Op& op, const trace::Warp& warp, unsigned lane) {
  const uint64_t limits = warp.registers[op.in[3]].lanes[lane];
  const auto self = static_cast<int>(lane);
  const auto delta = static_cast<int>(warp.registers[op.in[2]].lanes[lane] & 31);
  const auto segment = static_cast<int>(limits >> 8 & 31);
  const int bound = (self & segment) | (static_cast<int>(limits & 31) & ~segment);
  // The variants are up, down, butterfly and index.
  const int from =
      std::array{self - delta, self + delta, self ^ delta, (self & segment) | (delta & ~segment)}[op.variant];
  const bool reaches = op.variant == 0 ? from >= bound : from <= bound;
  return reaches ? from : lane;
}

}  // namespace warpdial::debug
