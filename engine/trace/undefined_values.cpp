#include "engine/trace/undefined_values.h"
#include "engine/trace/fragments.h"

namespace warpdial::trace {
namespace {

LaneMask undefinedIn(const Warp& warp, Slot slot) {
  if (slot >= warp.undefined.ofSlot.size()) return 0;
  return warp.undefined.ofSlot[slot];
}

/// A result that the op does not have names slot 0, or no slot.
void setUndefined(Warp& warp, Slot slot, LaneMask lanes, LaneMask undefined) {
  if (slot == 0 || slot == kNoSlot) return;
  warp.undefined.ofSlot.resize(warp.registers.size());
  LaneMask& known = warp.undefined.ofSlot[slot];
  known = (known & ~lanes) | (undefined & lanes);
}

Location locationOf(const Op& op, Warp& warp, unsigned lane, size_t element) {
  const uint64_t address = warp[op.in[0]][lane] + op.offset + element * ptx::sizeOf(op.type);
  if (!op.space) return fromGeneric(address);
  return {.space = *op.space, .address = static_cast<uint32_t>(address)};
}

/// A key of BlockMemory::undefinedWords.
uint64_t wordOf(Location location, unsigned thread) {
  if (location.space != Space::Local) return location.address;
  return location.address | uint64_t{thread + 1} << 32;
}

void followLoad(const Op& op, Warp& warp, LaneMask lanes) {
  const auto& words = warp.memory->block().undefinedWords;
  const LaneMask badAddresses = undefinedIn(warp, op.in[0]);
  for (size_t i = 0; i < op.count; ++i) {
    LaneMask undefined = badAddresses;
    forEachLane(words.empty() ? 0 : lanes, [&](unsigned lane) {
      const Location location = locationOf(op, warp, lane, i);
      const auto word = words.find(wordOf(location, warp.thread(lane)));
      if (location.space == Space::Global || word == words.end()) return;
      undefined |= LaneMask{1} << lane;
      warp.undefined.origin = word->second;
    });
    setUndefined(warp, op.out[i], lanes, undefined);
  }
}

void reportUse(const Op& op, Warp& warp) {
  const UndefinedOrigin& origin = warp.undefined.origin;
  warp.observer->onFault({.kind = Fault::Kind::UndefinedValue,
                          .site = {.line = warp.code->ops[origin.position].line},
                          .position = origin.position,
                          .thread = origin.reader,
                          .otherThread = origin.source,
                          .otherLine = op.line,
                          .mask = origin.mask});
}

void followWrite(const Op& op, Warp& warp, LaneMask lanes) {
  auto& words = warp.memory->block().undefinedWords;
  for (size_t i = 0; i < op.count; ++i) {
    const LaneMask undefined = undefinedIn(warp, op.in[0]) | undefinedIn(warp, op.in[1 + i]);
    forEachLane(words.empty() ? lanes & undefined : lanes, [&](unsigned lane) {
      const Location location = locationOf(op, warp, lane, i);
      const uint64_t word = wordOf(location, warp.thread(lane));
      if (location.space == Space::Global) {
        if (hasLane(undefined, lane)) reportUse(op, warp);
      } else if (hasLane(undefined, lane)) {
        words[word] = warp.undefined.origin;
      } else if (op.role != Role::Updates) {
        words.erase(word);
      }
    });
  }
}

}  // namespace

void shuffleUndefinedValues(const Op& op, Warp& warp, LaneMask lanes, const SourceLanes& sources, LaneMask readAbsent) {
  const LaneMask before = undefinedIn(warp, op.in[1]);
  if (readAbsent != 0 && (before & lanes) == 0) {
    const unsigned reader = firstLane(readAbsent);
    warp.undefined.origin = {.position = op.position,
                             .reader = warp.thread(reader),
                             .source = warp.thread(sources[reader]),
                             .mask = static_cast<LaneMask>(warp[op.in[0]][reader])};
  }
  LaneMask undefined = readAbsent;
  forEachLane(lanes, [&](unsigned lane) { undefined |= LaneMask{hasLane(before, sources[lane])} << lane; });
  setUndefined(warp, op.out[0], lanes, undefined);
  setUndefined(warp, op.out[1], lanes, 0);
}

void followUndefinedValues(const Op& op, Warp& warp, LaneMask lanes) {
  // A matrix mixes its lanes' values, and those that come of an undefined one may well be thrown away.
  forEachFragmentSlot(op, *warp.code, /*results=*/true, [&](Slot slot) { setUndefined(warp, slot, kAllLanes, 0); });
  LaneMask undefined = 0;
  switch (op.role) {
    case Role::Loads:
    case Role::LoadsArgument: followLoad(op, warp, lanes); return;
    case Role::Stores:
    case Role::StoresArgument: followWrite(op, warp, lanes); return;
    case Role::Updates: followWrite(op, warp, lanes); break;
    case Role::Selects: {
      const LaneMask first = warp.lanesWhere(op.in[2]);
      undefined =
          (undefinedIn(warp, op.in[0]) & first) | (undefinedIn(warp, op.in[1]) & ~first) | undefinedIn(warp, op.in[2]);
      break;
    }
    case Role::Computes:
      for (const Slot slot : op.in) undefined |= undefinedIn(warp, slot);
      break;
    default: break;
  }
  for (const Slot slot : op.out) setUndefined(warp, slot, lanes, undefined);
}

void copyLanes(Warp& warp, Slot to, Slot from, LaneMask lanes) {
  forEachLane(lanes, [&](unsigned lane) { warp[to][lane] = warp[from][lane]; });
  if (!warp.undefined.ofSlot.empty()) setUndefined(warp, to, lanes, undefinedIn(warp, from));
}

}  // namespace warpdial::trace
