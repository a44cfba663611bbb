#include "engine/trace/address_folding.h"

namespace warpdial::trace {
namespace {

struct Mentions {
  unsigned reads = 0;
  unsigned writes = 0;
  std::optional<uint64_t> value{};  ///< Where it is always that, in every lane.
};

bool is(const Op& op, std::string_view opcode) { return op.starts != nullptr && op.starts->opcode == opcode; }

bool isPlainSum(const Op& op) {
  if (op.run == nullptr || op.guard != kNoSlot || !is(op, "add") || op.starts->modifiers.size() != 1) return false;
  return op.starts->has("s64") || op.starts->has("u64") || op.starts->has("s32") || op.starts->has("u32");
}

bool addsOffset(const Op& op) {
  return op.role != Role::Computes && (is(op, "ld") || is(op, "st") || is(op, "atom") || is(op, "red"));
}

std::vector<Mentions> findMentions(const Code& code) {
  std::vector<Mentions> slots(code.slots);
  for (const auto& [slot, lanes] : code.constants) {
    if (std::ranges::count(lanes, lanes[0]) == kWarpSize) slots[slot].value = lanes[0];
  }
  for (const Fragment& fragment : code.fragments) {
    for (const Slot slot : fragment.registers) ++slots[slot].writes;
  }
  for (const Op& op : code.ops) {
    for (const Slot slot : op.in) {
      if (slot != kNoSlot) ++slots[slot].reads;
    }
    for (const Slot slot : op.out) {
      if (slot != kNoSlot) ++slots[slot].writes;
    }
    // A pointer argument is converted before it is used, in an op that was hoisted.
    if (op.run == nullptr && is(op, "cvta") && op.flow == Flow::Next && slots[op.in[0]].value)
      slots[op.out[0]].value = slots[op.in[0]].value.value() + slots[op.in[1]].value.value();
  }
  return slots;
}

/// The accesses soon after the sum whose address it is, for as long as its `index` stays the same.
std::vector<Op*> accessesAt(Code& code, const Op& sum, Slot index, const std::vector<bool>& isTarget) {
  constexpr uint32_t kReach = 48;
  std::vector<Op*> accesses;
  for (uint32_t at = sum.position + 1; at < sum.position + kReach && !isTarget[at]; ++at) {
    Op& op = code.ops[at];
    const bool changesIndex = std::ranges::count(op.out, index) > 0;
    if (op.flow != Flow::Next || changesIndex) break;
    if (op.in[0] == sum.out[0] && addsOffset(op)) accesses.push_back(&op);
  }
  return accesses;
}

}  // namespace

void foldAddresses(Code& code) {
  const std::vector<Mentions> slots = findMentions(code);
  std::vector<bool> isTarget(code.ops.size());
  for (const Op& op : code.ops) {
    if (op.flow == Flow::Branch) isTarget[op.target] = true;
  }
  for (Op& op : code.ops) {
    if (!isPlainSum(op) || slots[op.out[0]].writes != 1) continue;
    const size_t known = slots[op.in[0]].value ? 0 : 1;
    const std::optional<uint64_t> start = slots[op.in[known]].value;
    const Slot index = op.in[1 - known];
    if (!start || index == op.out[0]) continue;
    const std::vector<Op*> accesses = accessesAt(code, op, index, isTarget);
    if (accesses.size() != slots[op.out[0]].reads) continue;
    for (Op* access : accesses) {
      access->in[0] = index;
      access->offset += *start;
    }
    op.run = nullptr;
  }
}

}  // namespace warpdial::trace
