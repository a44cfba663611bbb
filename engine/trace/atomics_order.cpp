#include "engine/trace/atomics_order.h"

#include "engine/trace/ops/atomic_arithmetic.h"
#include "engine/trace/ops/bulk_copy.h"

namespace warpdial::trace {
namespace {

bool mayBeGlobal(const Op& op) { return op.role == Role::Copies || op.space.value_or(Space::Global) == Space::Global; }

Atomic kindOf(const Op& op) {
  const auto kind = static_cast<Atomic>(op.variant);
  return kind == Atomic::Count ? Atomic::Add : kind;
}

bool commute(const Op& one, const Op& other) {
  return kindOf(one) == kindOf(other) && one.type == other.type && !ptx::isFloat(one.type) &&
         kindOf(one) != Atomic::Increment && kindOf(one) != Atomic::Decrement;
}

/// Whether it can be shown that no load or store touches a buffer that an atomic updates.
bool haveOwnBuffers(const Code& code, DataFlow& flow, const GlobalMap& map) {
  std::set<size_t> updated;
  std::set<size_t> accessed;
  for (const Op& op : code.ops) {
    if (op.role == Role::CopiesInBulk) return false;
    if (op.role < Role::Loads || op.role > Role::Copies || !mayBeGlobal(op)) continue;
    const Slot address = op.in[op.role == Role::Copies ? 1 : 0];
    const auto globals = flow.globalsAt({.position = op.position, .slot = address}, map);
    if (!globals) return false;
    (op.role == Role::Updates ? updated : accessed).insert(globals->begin(), globals->end());
  }
  return std::ranges::none_of(updated, [&](size_t global) { return accessed.contains(global); });
}

}  // namespace

AtomicsOrder findAtomicsOrder(const Code& code, DataFlow& flow, const Memory& memory) {
  const Op* first = nullptr;
  bool allCommute = true;
  for (const Op& op : code.ops) {
    if (op.role == Role::CopiesInBulk && bulkFormOf(op).stores() && bulkFormOf(op).reduces())
      return AtomicsOrder::OneCore;
    if (op.role != Role::Updates || !mayBeGlobal(op)) continue;
    if (!onlyUpdates(op, code)) return AtomicsOrder::OneCore;
    if (first == nullptr) first = &op;
    allCommute = allCommute && commute(*first, op);
  }
  if (first == nullptr) return AtomicsOrder::Any;
  if (!memory.forgivesWild() && haveOwnBuffers(code, flow, memory.device().map())) return AtomicsOrder::Deferred;
  return allCommute ? AtomicsOrder::Any : AtomicsOrder::OneCore;
}

}  // namespace warpdial::trace
