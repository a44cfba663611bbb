#include "engine/trace/slot_reuse.h"

#include <queue>

namespace warpdial::trace {
namespace {

constexpr uint32_t kNone = ~uint32_t{0};

/// The positions between which a register may hold a value. Each lane has its own, wherever the others are, since an op
/// writes only its active lanes.
struct Life {
  uint32_t first = kNone;
  uint32_t last = 0;
  bool startsWithWrite = false;
  bool isPermanent = false;
};

bool isHoisted(const Op& op) { return op.flow == Flow::Next && op.run == nullptr; }

/// Whether its operands are looked at after it has run, or in lanes that did not run it.
bool isWatched(const Code& code, const Op& op) {
  if (op.flow != Flow::Next) return op.flow != Flow::Branch && op.flow != Flow::Exit;
  return (code.polls && op.progress != Progress::None) ||
         (code.hasWaitingLoop && op.role >= Role::Loads && op.role <= Role::TestsPhase);
}

template <typename Visit>
void forEachSlot(auto& op, Visit visit) {
  for (auto& slot : op.in) visit(slot);
  visit(op.guard);
  for (auto& slot : op.out) visit(slot);
}

std::vector<Life> findLives(const Code& code, std::span<const Slot> kept) {
  std::vector<Life> lives(code.slots);
  const auto keep = [&](Slot slot) {
    if (slot != kNoSlot) lives[slot].isPermanent = true;
  };
  for (Slot slot = 0; slot < kSpecialSlots; ++slot) keep(slot);
  for (const auto& [slot, lanes] : code.constants) keep(slot);
  std::ranges::for_each(kept, keep);
  std::ranges::for_each(code.temporaries, keep);
  for (const Fragment& fragment : code.fragments) std::ranges::for_each(fragment.registers, keep);
  for (const Op& op : code.prologue) forEachSlot(op, keep);
  for (const Op& op : code.ops) {
    if (isHoisted(op)) continue;
    if (isWatched(code, op)) forEachSlot(op, keep);
    const auto mention = [&](Slot slot, bool writes) {
      if (slot == kNoSlot) return;
      Life& life = lives[slot];
      if (life.first == kNone) std::tie(life.first, life.startsWithWrite) = std::pair(op.position, writes);
      life.last = op.position;
    };
    for (const Slot slot : op.in) mention(slot, false);
    mention(op.guard, false);
    // A matrix store keeps its inputs in `out`.
    for (const Slot slot : op.out) mention(slot, op.guard == kNoSlot && op.role != Role::Stores);
  }
  return lives;
}

/// For each op: the first later position that a thread can jump to from before the op.
std::vector<uint32_t> findBypasses(const Code& code) {
  std::vector<uint32_t> bypasses(code.ops.size(), kNone);
  std::priority_queue<uint32_t, std::vector<uint32_t>, std::greater<>> targets;
  for (const Op& op : code.ops) {
    while (!targets.empty() && targets.top() <= op.position) targets.pop();
    if (!targets.empty()) bypasses[op.position] = targets.top();
    if (op.flow == Flow::Branch) targets.push(op.target);
  }
  return bypasses;
}

/// A value that is made before a loop lives all through it. So does one that a pass may leave for the next.
void extendOverLoops(const Code& code, std::vector<Life>& lives) {
  std::vector<uint32_t> innermost(code.ops.size(), kNone);
  std::vector<uint32_t> outer(code.loops.size(), kNone);
  for (auto loop = static_cast<uint32_t>(code.loops.size()); loop-- > 0;) {
    outer[loop] = innermost[code.loops[loop].latch];
    std::fill(&innermost[code.loops[loop].head], &innermost[code.loops[loop].latch] + 1, loop);
  }
  const std::vector<uint32_t> bypasses = findBypasses(code);
  for (Life& life : lives) {
    if (life.isPermanent || life.first == kNone) continue;
    for (uint32_t loop = innermost[life.last]; loop != kNone && code.loops[loop].head > life.first; loop = outer[loop])
      life.last = code.loops[loop].latch;
    if (life.startsWithWrite && life.last < bypasses[life.first]) continue;
    for (uint32_t loop = innermost[life.first]; loop != kNone; loop = outer[loop]) {
      life.first = code.loops[loop].head;
      life.last = std::max(life.last, code.loops[loop].latch);
    }
  }
}

/// The new slot of each old one. It sets Code::slots.
std::vector<Slot> assignSlots(Code& code, const std::vector<Life>& lives) {
  std::vector<Slot> slots(lives.size());
  std::vector<Slot> byStart;
  code.slots = 0;
  for (Slot slot = 0; slot < lives.size(); ++slot) {
    if (lives[slot].isPermanent) {
      slots[slot] = code.slots++;
    } else if (lives[slot].first != kNone) {
      byStart.push_back(slot);
    }
  }
  std::ranges::stable_sort(byStart, {}, [&](Slot slot) { return lives[slot].first; });
  using Held = std::pair<uint32_t, Slot>;  // Until that position.
  std::priority_queue<Held, std::vector<Held>, std::greater<>> held;
  std::vector<Slot> spare;
  for (const Slot slot : byStart) {
    for (; !held.empty() && held.top().first < lives[slot].first; held.pop()) spare.push_back(held.top().second);
    if (spare.empty()) spare.push_back(code.slots++);
    slots[slot] = spare.back();
    spare.pop_back();
    held.emplace(lives[slot].last, slots[slot]);
  }
  return slots;
}

}  // namespace

void reuseSlots(Code& code, std::span<Slot> kept) {
  std::vector<Life> lives = findLives(code, kept);
  extendOverLoops(code, lives);
  const std::vector<Slot> slots = assignSlots(code, lives);
  const auto rename = [&](Slot& slot) {
    if (slot != kNoSlot) slot = slots[slot];
  };
  for (Op& op : code.prologue) forEachSlot(op, rename);
  for (Op& op : code.ops) forEachSlot(op, rename);
  for (auto& [slot, lanes] : code.constants) rename(slot);
  for (Fragment& fragment : code.fragments) std::ranges::for_each(fragment.registers, rename);
  std::ranges::for_each(kept, rename);
  code.temporaries.clear();
  code.parameterOffsets.clear();
}

}  // namespace warpdial::trace
