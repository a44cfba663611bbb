#include "engine/trace/data_flow.h"
#include "engine/trace/fragments.h"

namespace warpdial::trace {
namespace {

/// A wgmma reads shared memory, through the descriptor in[0].
bool readsMemory(const Op& op) {
  return op.role == Role::Loads || op.role == Role::Updates || op.role == Role::TestsPhase ||
         (op.role == Role::Acts && op.fragments != 0);
}

/// A hoisted op leaves a stub behind, and a matrix store keeps its inputs in `out`.
bool hasResults(const Op& op) { return (op.run != nullptr || op.flow == Flow::Barrier) && op.role != Role::Stores; }

}  // namespace

DataFlow::DataFlow(const Code& code)
    : code_(&code),
      firstWriters_(code.slots, kNone),
      constants_(code.slots),
      visits_(code.ops.size() + code.prologue.size()) {
  for (const auto& [slot, lanes] : code.constants) constants_[slot] = lanes[0];
  for (uint32_t index = 0; index < visits_.size(); ++index) {
    const Op& op = opAt(index);
    if (op.role == Role::StoresArgument) addWriter(op.in[0], index);
    if (!hasResults(op)) continue;
    for (const Slot slot : op.out) addWriter(slot, index);
    forEachFragmentSlot(op, code, /*results=*/true, [&](Slot slot) { addWriter(slot, index); });
  }
}

const Op& DataFlow::opAt(uint32_t index) const {
  if (index < code_->ops.size()) return code_->ops[index];
  return code_->prologue[index - code_->ops.size()];
}

void DataFlow::addWriter(Slot slot, uint32_t index) {
  if (slot == 0 || slot == kNoSlot) return;
  writers_.push_back({.index = index, .next = firstWriters_[slot]});
  firstWriters_[slot] = static_cast<uint32_t>(writers_.size() - 1);
}

/// A temporary was written by the nearest op before its reader.
template <typename Visit>
void DataFlow::forEachWriter(uint32_t reader, Slot slot, Visit visit) const {
  if (std::ranges::binary_search(code_->temporaries, slot)) {
    for (uint32_t index = reader; index-- > 0;) {
      if (std::ranges::count(opAt(index).out, slot) == 0) continue;
      visit(index);
      return;
    }
    return;
  }
  for (uint32_t at = firstWriters_[slot]; at != kNone; at = writers_[at].next) visit(writers_[at].index);
}

std::vector<DataFlow::Use> DataFlow::inputsOf(const Op& op) {
  std::vector<Use> uses;
  for (const Slot slot : op.in) {
    if (slot != 0) uses.push_back({.position = op.position, .slot = slot});
  }
  return uses;
}

DataFlow::Sources DataFlow::sourcesOf(std::span<const Use> uses, const Loop* within) {
  ++search_;
  Sources sources;
  std::vector<Use> open(uses.begin(), uses.end());
  const auto follow = [&](uint32_t index) {
    if ((within != nullptr && !within->holds(index)) || std::exchange(visits_[index], search_) == search_) return;
    const Op& op = opAt(index);
    forEachFragmentSlot(op, *code_, /*results=*/false,
                        [&](Slot slot) { open.push_back({.position = index, .slot = slot}); });
    if (readsMemory(op)) {
      sources.reads.push_back(&op);
      return;
    }
    sources.steps.push_back(&op);
    // An input that the op does not use names slot 0, so threadIdx.x, which has that slot, is never a leaf.
    for (const Slot slot : op.in) {
      if (slot != 0) open.push_back({.position = index, .slot = slot});
    }
    if (op.guard != kNoSlot) open.push_back({.position = index, .slot = op.guard});
  };
  while (!open.empty()) {
    const Use use = open.back();
    open.pop_back();
    if (use.slot == kNoSlot) continue;
    if (firstWriters_[use.slot] == kNone || code_->parameterOffsets.contains(use.slot))
      sources.leaves.push_back(use.slot);
    forEachWriter(use.position, use.slot, follow);
  }
  return sources;
}

/// Where the two ways from a branch have met again: past every op that either way jumps to.
uint32_t DataFlow::reachOf(const Op& branch) const {
  const auto end = static_cast<uint32_t>(code_->ops.size());
  if (branch.flow != Flow::Branch) return end;
  uint32_t reach = branch.target;
  for (uint32_t at = branch.position + 1; at < reach; ++at) {
    const Op& op = code_->ops[at];
    if (op.flow == Flow::Branch) reach = std::max(reach, op.target);
    if (op.flow == Flow::Exit || op.flow == Flow::Trap) reach = end;
  }
  return reach;
}

std::vector<DataFlow::Condition> DataFlow::conditionsOf(uint32_t position) const {
  std::vector<Condition> conditions;
  for (const Op& op : code_->ops) {
    if (op.guard == kNoSlot) continue;
    const auto holdsBoth = [&](const Loop& loop) { return loop.holds(position) && loop.holds(op.position); };
    const bool branches = op.flow == Flow::Branch || op.flow == Flow::Exit;
    Condition condition{.use = {.position = op.position, .slot = op.guard}};
    bool decides = op.position == position;
    if (branches && (op.position < position || std::ranges::any_of(code_->loops, holdsBoth))) {
      const uint32_t reach = reachOf(op);
      condition.endsLoop =
          std::ranges::any_of(code_->loops, [&](const Loop& loop) { return holdsBoth(loop) && reach > loop.latch; });
      decides = condition.endsLoop || (op.position < position && position < reach);
    }
    if (decides) conditions.push_back(condition);
  }
  return conditions;
}

std::optional<std::vector<size_t>> DataFlow::globalsAt(Use address, const GlobalMap& map) {
  const Sources sources = sourcesOf(address);
  const auto mayLoadPointer = [](const Op* read) { return ptx::sizeOf(read->type) * read->count >= sizeof(uint64_t); };
  if (std::ranges::any_of(sources.reads, mayLoadPointer)) return std::nullopt;
  std::vector<size_t> globals;
  bool isElsewhere = false;  // It is the generic address of shared or local memory.
  for (const Slot slot : sources.leaves) {
    if (const uint64_t index = map.around(constants_[slot]); index < map.size()) globals.push_back(index);
    isElsewhere |= fromGeneric(constants_[slot]).space != Space::Global;
  }
  if (globals.empty() && !isElsewhere) return std::nullopt;
  return globals;
}

}  // namespace warpdial::trace
