#include "engine/trace/access_study.h"

#include <unordered_map>

#include "engine/trace/atomics_order.h"
#include "engine/trace/data_flow.h"
#include "engine/trace/ops/bulk_copy.h"

namespace warpdial::trace {
namespace {

using Use = DataFlow::Use;

bool isAccess(const Op& op) { return op.role >= Role::Loads && op.role <= Role::ChangesPhase; }
bool givesValue(const Op& op) { return op.role == Role::Loads || (op.role == Role::Updates && op.out[0] != kNoSlot); }
bool isStrongRead(const Op& op) { return op.order.isStrong() && givesValue(op); }

/// The place in the source of the instruction that the op is a part of.
uint64_t placeOf(const Code& code, uint32_t position) {
  while (position > 0 && code.ops[position].starts == nullptr) --position;
  if (code.ops[position].starts == nullptr) return 0;
  return code.ops[position].starts->place;
}

void describeAccesses(Code& code) {
  std::unordered_map<uint64_t, uint32_t> firstCopies;
  for (const Op& op : code.ops) {
    if (!isAccess(op)) continue;
    AccessTraits traits{
        .line = op.line, .position = op.position, .firstCopy = op.position, .order = op.order, .swaps = op.swaps};
    if (op.role == Role::Stores) traits.operation = Operation::Store;
    if (op.role == Role::Updates || op.role >= Role::TestsPhase) traits.operation = Operation::Atomic;
    if (op.role == Role::ChangesPhase && !op.order.isStrong()) traits.operation = Operation::Store;
    traits.givesValue = givesValue(op);
    if (const uint64_t place = placeOf(code, op.position); place != 0)
      traits.firstCopy = firstCopies.try_emplace(place, op.position).first->second;
    code.accesses[op.target] = traits;
    if (op.role != Role::Copies) continue;
    traits.operation = Operation::Store;
    traits.isAsyncCopy = true;
    code.accesses[op.target + 1] = traits;
  }
}

/// Absent where the op may write any buffer.
std::optional<std::vector<size_t>> globalsWrittenBy(const Op& op, DataFlow& flow, const Memory& memory) {
  if (op.role != Role::CopiesInBulk || bulkFormOf(op).rank == 0)
    return flow.globalsAt({.position = op.position, .slot = op.in[0]}, memory.device().map());
  if (bulkFormOf(op).storedBuffer == kNoRegion) return std::nullopt;
  return std::vector{static_cast<size_t>(bulkFormOf(op).storedBuffer)};
}

void findWrittenRegions(Code& code, DataFlow& flow, const Memory& memory) {
  code.writtenRegions.assign(memory.regions().size(), false);
  // The observer hears only of touches to these regions, and must hear of a read of what nothing has written.
  for (size_t i = 0; i < memory.device().globalCount(); ++i)
    code.writtenRegions[i] = memory.device().unwritten(i) != nullptr;
  for (const Op& op : code.ops) {
    const bool writes = op.role == Role::Stores || op.role == Role::Updates || op.role == Role::CopiesInBulk;
    // What is read as a flag is written by someone, if only by the host.
    if ((!writes && !isStrongRead(op)) || op.space.value_or(Space::Global) != Space::Global) continue;
    const auto globals = globalsWrittenBy(op, flow, memory);
    if (!globals) {
      code.writtenRegions.assign(memory.regions().size(), true);
      return;
    }
    for (const size_t global : *globals) code.writtenRegions[global] = true;
  }
}

/// The conditions of the branches that leave the loop.
std::vector<Use> exitsOf(const Code& code, const Loop& loop) {
  const auto leaves = [&](const Op& op) {
    return op.flow == Flow::Exit || op.flow == Flow::Trap || (op.flow == Flow::Branch && !loop.holds(op.target));
  };
  std::vector<Use> exits;
  for (uint32_t at = loop.head; at < loop.latch; ++at) {
    const Op& op = code.ops[at];
    const Op& next = code.ops[at + 1];
    const bool skipsExit = op.flow == Flow::Branch && next.guard == kNoSlot && leaves(next);
    if (op.guard != kNoSlot && (leaves(op) || skipsExit)) exits.push_back({.position = at, .slot = op.guard});
  }
  return exits;
}

/// Whether the value can differ from pass to pass while memory stays the same, as a counter's or a clock's does.
bool changesByItself(DataFlow& flow, const DataFlow::Sources& sources, const Loop& loop) {
  if (std::ranges::count(sources.leaves, slotOf(Special::Clock)) > 0) return true;
  return std::ranges::any_of(sources.steps, [&](const Op* step) {
    return std::ranges::count(flow.sourcesOf(DataFlow::inputsOf(*step), &loop).steps, step) > 0;
  });
}

/// Sets Loop::poll if the loop does nothing but read the same addresses until they hold something else.
void findPoll(const Code& code, DataFlow& flow, Loop& loop, const std::vector<Use>& exits) {
  constexpr uint32_t kLongestWaitingLoop = 400;
  const auto body = std::span(code.ops).subspan(loop.head, loop.latch - loop.head);
  const auto works = [](const Op& op) {
    return op.role == Role::Stores || op.role == Role::Copies || op.role == Role::ChangesPhase ||
           op.role == Role::Acts || op.role == Role::CopiesInBulk || op.flow == Flow::Barrier ||
           op.flow == Flow::Arrive;
  };
  if (body.size() > kLongestWaitingLoop || std::ranges::any_of(body, works)) return;
  std::optional<uint32_t> poll;
  for (const Use exit : exits) {
    const DataFlow::Sources sources = flow.sourcesOf(exit, &loop);
    if (sources.reads.empty() || changesByItself(flow, sources, loop)) return;
    for (const Op* read : sources.reads) {
      const DataFlow::Sources address = flow.sourcesOf({.position = read->position, .slot = read->in[0]}, &loop);
      if (!address.reads.empty() || changesByItself(flow, address, loop)) return;
      poll = read->position;
    }
  }
  loop.poll = poll;
}

void findFlags(Code& code, DataFlow& flow) {
  std::vector<Use> guards;
  for (const Op& op : code.ops) {
    if (op.guard != kNoSlot) guards.push_back({.position = op.position, .slot = op.guard});
  }
  for (const Op* read : flow.sourcesOf(guards).reads) {
    if (isStrongRead(*read)) code.accesses[read->target].decides = true;
  }
  // A compiler may put a loop's first read before the loop. All copies of a read that waits count as waiting.
  std::set<uint32_t> waitingCopies;
  for (Loop& loop : code.loops) {
    const std::vector<Use> exits = exitsOf(code, loop);
    for (const Op* read : flow.sourcesOf(exits, &loop).reads) {
      if (isStrongRead(*read)) waitingCopies.insert(code.accesses[read->target].firstCopy);
    }
    findPoll(code, flow, loop, exits);
    code.hasWaitingLoop |= loop.poll.has_value();
  }
  for (Op& op : code.ops) {
    if (!isStrongRead(op) || !waitingCopies.contains(code.accesses[op.target].firstCopy)) continue;
    code.accesses[op.target].waits = code.spins = code.waits = true;
    if (op.space.value_or(Space::Global) != Space::Global) continue;
    op.progress = Progress::Poll;
    code.polls = true;
  }
}

}  // namespace

void studyAccesses(Code& code, const Memory& memory) {
  for (const Op& op : code.ops) {
    if (op.flow == Flow::Branch && op.target <= op.position)
      code.loops.push_back({.head = op.target, .latch = op.position});
  }
  describeAccesses(code);
  DataFlow flow(code);
  findWrittenRegions(code, flow, memory);
  if (std::ranges::any_of(code.ops, [](const Op& op) { return isStrongRead(op) || op.role == Role::TestsPhase; }))
    findFlags(code, flow);
  code.atomicsOrder = findAtomicsOrder(code, flow, memory);
}

}  // namespace warpdial::trace
