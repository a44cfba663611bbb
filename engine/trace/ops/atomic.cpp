// Atomics. `red` is `atom` with no result.

#include "engine/trace/bulk_access.h"
#include "engine/trace/ops/atomic_arithmetic.h"
#include "engine/trace/ops/cluster.h"
#include "engine/trace/ops/whole_runs.h"
#include "engine/trace/ops/wide_registers.h"
#include "engine/trace/pending_atomics.h"

namespace warpdial::trace {
namespace {

using ptx::Type;

Via viaInSharedMemory(Atomic atomic, Type type) {
  if (ptx::sizeOf(type) == 2) return Via::SwapLoop;
  const bool exchanges = atomic == Atomic::Exchange || atomic == Atomic::CompareAndSwap;
  if (ptx::isFloat(type) || (ptx::sizeOf(type) == 8 && !exchanges)) return Via::LockLoop;
  return Via::Plain;
}

/// An atomic with one element and no result.
template <typename Bits>
void applyUpdate(const Op& op, Space space, const LanePointers& at, const Register& operands, LaneMask lanes) {
  const auto kind = static_cast<Atomic>(op.variant);
  const auto combine = [&](auto valueOf) {
    // Where lanes follow each other to one place, as for a total, the value stays out of memory between them.
    while (lanes != 0) {
      std::byte* place = at[firstLane(lanes)];
      auto value = valueAt<Bits>(place);
      do {
        value = static_cast<Bits>(valueOf(value, operands[firstLane(lanes)]));
        lanes &= lanes - 1;
      } while (lanes != 0 && at[firstLane(lanes)] == place);
      std::memcpy(place, &value, sizeof value);
    }
  };
  if (op.type == Type::F32) {
    combine([&](uint64_t old, uint64_t operand) { return atomicSumOfFloats(Type::F32, space, old, operand); });
  } else if (!ptx::isFloat(op.type) && (kind == Atomic::Add || kind == Atomic::Count)) {
    combine(std::plus<uint64_t>());
  } else {
    combine([&, isSigned = ptx::isSigned(op.type)](uint64_t old, uint64_t operand) {
      return applyAtomic(kind, op.type, space, extend(old, sizeof(Bits), isSigned),
                         extend(operand, sizeof(Bits), isSigned), 0);
    });
  }
}

/// Any atomic. It works out what the race finder must know to follow flags and locks.
template <typename Bits>
void applyAndWatch(const Op& op, Warp& warp, Access& access) {
  constexpr unsigned kSize = sizeof(Bits);
  const auto kind = static_cast<Atomic>(op.variant);
  const bool isSigned = ptx::isSigned(op.type);
  const bool exchanges = kind == Atomic::CompareAndSwap || kind == Atomic::Exchange;
  bool blocked = exchanges;
  LaneMask silent = access.request.lanes;
  LaneMask sets = 0;
  LaneMask clears = 0;
  forEachLane(access.request.lanes, [&](unsigned lane) {
    // The two halves of 128 bits are compared as one.
    bool isEqual = true;
    for (size_t i = 0; exchanges && i < op.count; ++i)
      isEqual &= valueAt<Bits>(access.at[lane] + i * kSize) == static_cast<Bits>(warp[op.in[1 + i]][lane]);
    blocked = blocked && isEqual == (kind == Atomic::Exchange);
    for (size_t i = 0; i < op.count; ++i) {
      const uint64_t old = extend(valueAt<Bits>(access.at[lane] + i * kSize), kSize, isSigned);
      uint64_t value = old;
      if (kind != Atomic::CompareAndSwap) {
        value =
            applyAtomic(kind, op.type, access.site.space, old, extend(warp[op.in[1 + i]][lane], kSize, isSigned), 0);
      } else if (isEqual) {
        value = warp[op.in[1 + op.count + i]][lane];
      }
      const bool isZero = static_cast<Bits>(value) == 0;
      silent &= ~(LaneMask{static_cast<Bits>(value) != static_cast<Bits>(old)} << lane);
      sets |= LaneMask{exchanges && old == 0 && !isZero} << lane;
      clears |= LaneMask{isZero} << lane;
      if (op.out[i] != kNoSlot) warp[op.out[i]][lane] = old;
      std::memcpy(access.at[lane] + i * kSize, &value, kSize);
    }
  });
  warp.yields = blocked;
  warp.changedMemory |= silent != access.request.lanes;
  access.touch(silent, sets, clears);
}

/// The lanes have been located.
template <typename Bits>
[[gnu::noinline]] void update(const Op& op, Warp& warp, Access& access) {
  const auto kind = static_cast<Atomic>(op.variant);
  const Space space = access.site.space;
  access.site.countsOnly = kind == Atomic::Count;
  access.site.via = Via::Plain;
  if (space == Space::Shared && op.count == 1) access.site.via = viaInSharedMemory(kind, op.type);
  access.report();
  if (!onlyUpdates(op, *warp.code)) {
    applyAndWatch<Bits>(op, warp, access);
    return;
  }
  const LaneMask lanes = access.request.lanes & ~access.badLanes();
  const Register& operands = warp[op.in[1]];
  PendingAtomics* pending = warp.memory->pendingAtomics();
  if (space == Space::Global && pending != nullptr && pending->mustWait()) {
    pending->add({.apply = applyUpdate<Bits>, .op = &op, .lanes = lanes, .at = access.at, .operands = operands});
  } else {
    std::unique_lock lock(warp.memory->device().atomicsMutex(), std::defer_lock);
    if (space == Space::Global && pending == nullptr) lock.lock();
    applyUpdate<Bits>(op, space, access.at, operands, lanes);
  }
  access.touch();
}

template <typename Bits>
[[gnu::noinline]] void updateWithCare(const Op& op, Warp& warp, LaneMask lanes) {
  Access access(op, warp, Operation::Atomic, sizeof(Bits) * op.count);
  access.forEachSpace(warp[op.in[0]], op.offset, op.space, lanes, [&] {
    access.locate();
    update<Bits>(op, warp, access);
  });
}

template <typename Bits>
void runAtomic(const Op& op, Warp& warp, LaneMask lanes) {
  if (op.place != 0) warp.noteStore(op, lanes);
  BulkAccess access(op, warp, Operation::Atomic, sizeof(Bits) * op.count, lanes);
  if (access.locateAll()) {
    access.findRegion();
    update<Bits>(op, warp, access);
  } else {
    updateWithCare<Bits>(op, warp, lanes);
  }
}

void atomic(Builder& b) {
  const bool hasResult = b.opcode() == "atom";
  const auto at = static_cast<size_t>(hasResult);  // The address is the operand after the result.
  const auto kind =
      static_cast<Atomic>(b.needOneOf({"add", "min", "max", "and", "or", "xor", "inc", "dec", "exch", "cas"}));
  Op op;
  op.space = takeAddressSpace(b, b.operand(at));
  takeElements(b, op);
  op.offset = b.operand(at).bits;
  b.findArray(b.operand(at), op);
  op.order = memoryOrderOf(b.instruction());
  op.swaps = kind == Atomic::CompareAndSwap;
  op.place = b.instruction().place;
  const auto operands = partsOf(b, b.operand(at + 1));
  std::vector<ptx::Operand> results;
  if (hasResult) results = partsOf(b, b.operand(0));
  if (operands.size() != op.count || (hasResult && results.size() != op.count) ||
      (ptx::isFloat(op.type) && !ptx::isSmallFloat(op.type) && kind != Atomic::Add))
    throw Undecodable();

  const bool used =
      std::ranges::any_of(results, [&](const ptx::Operand& result) { return b.frame().mentions(result.name) > 1; });
  const bool addsOne = kind == Atomic::Add && !ptx::isFloat(op.type) && ptx::sizeOf(op.type) == 4 &&
                       operands[0].isLiteral() && operands[0].bits == 1;
  op.progress = Progress::Work;
  if (used) op.progress = Progress::Poll;
  b.code().spins |= used && (kind == Atomic::CompareAndSwap || kind == Atomic::Exchange);
  op.variant = static_cast<uint8_t>(kind);
  if (addsOne && !used) op.variant = static_cast<uint8_t>(Atomic::Count);
  op.in[0] = b.source(b.operand(at).parts[0], Type::U64);
  for (size_t i = 0; i < op.count; ++i) {
    op.out[i] = kNoSlot;
    if (used) op.out[i] = b.destination(results[i]);
    op.in[1 + i] = b.source(operands[i], op.type);
  }
  if (kind == Atomic::CompareAndSwap) {
    const auto replacements = partsOf(b, b.operand(at + 2));
    if (replacements.size() != op.count || op.count > 2) throw Undecodable();
    for (size_t i = 0; i < op.count; ++i) op.in[1 + op.count + i] = b.source(replacements[i], op.type);
  }
  const unsigned size = ptx::sizeOf(op.type);
  if (size != 2 && size != 4 && size != 8) throw Undecodable();
  if (size == 2) b.emitAccess(fastest<runAtomic<uint16_t>>(), op);
  if (size == 4) b.emitAccess(fastest<runAtomic<uint32_t>>(), op);
  if (size == 8) b.emitAccess(fastest<runAtomic<uint64_t>>(), op);
  if (b.take("async") && b.operandCount() > 2) emitCompletion(b, size);
}

}  // namespace

DecodeTable atomicInstructions() { return {{"atom", atomic}, {"red", atomic}}; }

}  // namespace warpdial::trace
