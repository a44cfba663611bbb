#include "engine/trace/products_in_flight.h"

#include "engine/trace/fragments.h"

namespace warpdial::trace {
namespace {

using Hold = ProductsInFlight::Hold;

/// Null unless a wgmma that is in flight holds the register. What is left from an earlier block does not count.
Hold* holdOn(Warp& warp, Slot slot) {
  ProductsInFlight& products = warp.products;
  if (slot >= products.ofSlot.size() || products.ofSlot[slot].group <= products.finishedGroups) return nullptr;
  const std::vector<WarpgroupMember>& members = warp.memory->block().warpgroupMembers;
  if (members.empty() || members[warp.index].instructions == 0) return nullptr;
  return &products.ofSlot[slot];
}

uint32_t digestOf(const Register& lanes) {
  uint32_t digest = 0;
  for (const uint64_t value : lanes) digest = std::rotl(digest * 0x9E37'79B1, 13) + static_cast<uint32_t>(value);
  return digest;
}

/// `expected` is the most groups that a wait could have left in flight, and `arrived` is 0 if there was no commit.
/// One missing wait is one fault, so the other registers of the kind are let go.
void reportInFlight(Hold hold, const Op& use, Warp& warp, LaneMask lanes) {
  const bool isCommitted = hold.group <= warp.products.committedGroups;
  warp.observer->onFault({.kind = hold.isResult ? Fault::Kind::AccumulatorInFlight : Fault::Kind::OperandInFlight,
                          .site = {.line = use.line},
                          .position = use.position,
                          .thread = warp.thread(firstLane(lanes)),
                          .otherLine = warp.code->ops[hold.product].line,
                          .expected = isCommitted ? warp.products.committedGroups - hold.group : 0,
                          .arrived = isCommitted ? 1U : 0U});
  for (Hold& other : warp.products.ofSlot) {
    if (other.isResult == hold.isResult) other = {};
  }
}

// For each of these, the registers are the first `count` of `in`.

void runCheckReads(const Op& op, Warp& warp, LaneMask lanes) {
  for (const Slot slot : std::span(op.in).first(op.count)) {
    const Hold* hold = holdOn(warp, slot);
    if (hold != nullptr && hold->isResult) reportInFlight(*hold, op, warp, lanes);
  }
}

/// Triton loads the next A early, and leaves it to ptxas to keep it apart until the wait. So a write to a register of A
/// is a fault only if the old wgmma is still in flight when the next takes that register.
void noteWrite(const Op& op, Warp& warp, Slot slot) {
  Hold* hold = holdOn(warp, slot);
  if (hold == nullptr) return;
  hold->overwrittenAt = op.position;
  if (hold->isResult) *hold = {};
}

void runNoteWrites(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  for (const Slot slot : std::span(op.in).first(op.count)) noteWrite(op, warp, slot);
}

void copyHold(const Op& op, Warp& warp, std::span<const Slot> sources) {
  Hold latest;
  for (const Slot source : sources) {
    const Hold* hold = holdOn(warp, source);
    if (hold != nullptr && hold->isResult && hold->group > latest.group) latest = *hold;
  }
  noteWrite(op, warp, op.in[0]);
  if (latest.group != 0) warp.products.ofSlot[op.in[0]] = latest;
}

/// in[0] is made of the others.
void runNoteCopy(const Op& op, Warp& warp, LaneMask /*lanes*/) {
  copyHold(op, warp, std::span(op.in).first(op.count).subspan(1));
}

/// in[0] is in[1] or in[2], by the predicate in[3].
void runNoteChoice(const Op& op, Warp& warp, LaneMask lanes) {
  copyHold(op, warp, std::span(op.in).subspan((warp.lanesWhere(op.in[3]) & lanes) != 0 ? 1 : 2, 1));
}

/// A compiler makes a `selp` of two copies on the two sides of a branch.
bool onlyCopies(const ptx::Instruction& instruction) {
  return (instruction.opcode == "mov" || instruction.opcode == "selp") && instruction.operands.size() >= 2;
}

/// Where the accumulators pass through the stack or a call, ptxas waits for each wgmma by itself.
bool putsAside(const ptx::Instruction& instruction) {
  return instruction.opcode == "st" && (instruction.has("local") || instruction.has("param"));
}

template <typename Visit>
void forEachRegisterOperand(std::span<const ptx::Operand> operands, const Visit& visit) {
  for (const ptx::Operand& operand : operands) {
    if (operand.kind == ptx::Operand::Kind::Register) visit(operand);
    forEachRegisterOperand(operand.parts, visit);
  }
}

void emitForSlots(Builder& b, Handler run, std::span<const Slot> slots) {
  while (!slots.empty()) {
    Op& op = b.emit(run, kNoSlot, {});
    op.count = static_cast<uint8_t>(std::min(slots.size(), op.in.size()));
    std::copy_n(slots.begin(), op.count, op.in.begin());
    slots = slots.subspan(op.count);
  }
}

}  // namespace

ProductWatch::ProductWatch(const ptx::Function& function) {
  std::vector<std::string_view> open;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (instruction.opcode != "wgmma" || instruction.operands.size() < 2) continue;
    forEachRegisterOperand(instruction.operands[0].parts, [&](const ptx::Operand& d) { open.push_back(d.name); });
    forEachRegisterOperand(instruction.operands[1].parts, [&](const ptx::Operand& a) { factors_.insert(a.name); });
  }
  if (open.empty()) return;
  std::unordered_map<std::string_view, std::vector<std::string_view>> copies;
  for (const ptx::Instruction& instruction : function.instructions) {
    if (!onlyCopies(instruction)) continue;
    const std::span operands(instruction.operands);
    forEachRegisterOperand(operands.subspan(1), [&](const ptx::Operand& from) {
      forEachRegisterOperand(operands.first(1), [&](const ptx::Operand& to) { copies[from.name].push_back(to.name); });
    });
  }
  while (!open.empty()) {
    const std::string_view name = open.back();
    open.pop_back();
    if (accumulators_.insert(name).second) open.insert(open.end(), copies[name].begin(), copies[name].end());
  }
}

void ProductWatch::addChecks(Builder& b) const {
  const ptx::Instruction& instruction = b.instruction();
  const std::span operands(instruction.operands);
  if (accumulators_.empty() || operands.empty() || instruction.opcode == "wgmma" || putsAside(instruction)) return;
  const size_t results = operands[0].kind == ptx::Operand::Kind::Address ? 0 : 1;
  std::vector<Slot> reads;
  std::vector<Slot> writes;
  forEachRegisterOperand(operands.subspan(results), [&](const ptx::Operand& operand) {
    if (accumulators_.contains(operand.name)) reads.push_back(b.destination(operand));
  });
  forEachRegisterOperand(operands.first(results), [&](const ptx::Operand& operand) {
    if (accumulators_.contains(operand.name) || factors_.contains(operand.name))
      writes.push_back(b.destination(operand));
  });
  if (!onlyCopies(instruction) || reads.empty()) {
    emitForSlots(b, runCheckReads, reads);
    emitForSlots(b, runNoteWrites, writes);
  } else if (instruction.opcode == "selp" && writes.size() == 1) {
    const ptx::Type type = ptx::Type::B32;
    b.emit(runNoteChoice, kNoSlot, {writes[0], b.source(1, type), b.source(2, type), b.source(3, ptx::Type::Pred)});
  } else {
    reads.insert(reads.begin(), kNoSlot);
    for (const Slot slot : writes) {
      reads[0] = slot;
      emitForSlots(b, runNoteCopy, reads);
    }
  }
}

void holdProductRegisters(const Op& op, Warp& warp, LaneMask lanes) {
  const std::span<const Fragment> fragments = fragmentsOf(op, *warp.code);
  ProductsInFlight& products = warp.products;
  products.ofSlot.resize(warp.registers.size());
  const uint32_t group = products.committedGroups + 1;
  for (const Slot slot : fragments[1].registers) {
    const uint32_t digest = digestOf(warp[slot]);
    if (const Hold* hold = holdOn(warp, slot)) {
      if (hold->isResult) {
        reportInFlight(*hold, op, warp, lanes);
      } else if (hold->digest != digest && hold->overwrittenAt != 0) {
        reportInFlight(*hold, warp.code->ops[hold->overwrittenAt], warp, lanes);
      }
    }
    products.ofSlot[slot] = {.group = group, .product = op.position, .digest = digest};
  }
  for (const Slot slot : fragments[0].registers)
    products.ofSlot[slot] = {.group = group, .product = op.position, .isResult = true};
}

}  // namespace warpdial::trace
