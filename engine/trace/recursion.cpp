#include "engine/trace/recursion.h"

#include "engine/base/error.h"

namespace warpdial::trace {
namespace {

constexpr size_t kMaxStackBytes = 128 << 10;

using Bytes = std::vector<std::byte>;

Bytes readLocal(Warp& warp, unsigned lane, uint64_t address, uint64_t bytes) {
  Bytes contents(bytes);
  warp.memory->read({.space = Space::Local, .address = address}, warp.thread(lane), contents);
  return contents;
}

/// All are read before any is written, and `between` runs between the two.
void copyAll(Warp& warp, unsigned lane, const std::vector<Recursion::Copy>& copies, auto between) {
  std::vector<Bytes> values;
  values.reserve(copies.size());
  for (const Recursion::Copy& copy : copies) values.push_back(readLocal(warp, lane, copy.from, copy.bytes));
  between();
  for (size_t i = 0; i < copies.size(); ++i)
    warp.memory->write({.space = Space::Local, .address = copies[i].to}, warp.thread(lane), values[i]);
}

}  // namespace

void enterRecursion(const Op& op, Warp& warp, LaneMask lanes) {
  const Recursion& call = warp.code->recursions[op.offset];
  warp.stacks.resize(kWarpSize);
  forEachLane(lanes, [&](unsigned lane) {
    SavedFrame saved{.call = op.offset,
                     .locals = readLocal(warp, lane, call.localStart, call.localEnd - call.localStart)};
    for (Slot slot = call.firstSlot; slot < call.endSlot; ++slot) saved.registers.push_back(warp[slot][lane]);
    if (warp.stacks[lane].size() * (saved.locals.size() + 8 * saved.registers.size() + 64) > kMaxStackBytes)
      throw Untraceable(fmt::format("line {}: the recursion is deeper than the tracer can follow", op.line));
    warp.stacks[lane].push_back(std::move(saved));
    copyAll(warp, lane, call.arguments, [] {});
  });
}

void testRecursion(const Op& op, Warp& warp, LaneMask lanes) {
  warp.stacks.resize(kWarpSize);
  forEachLane(lanes, [&](unsigned lane) {
    const bool isLatest = !warp.stacks[lane].empty() && warp.stacks[lane].back().call == op.offset;
    warp[op.out[0]][lane] = static_cast<uint64_t>(isLatest);
  });
}

void leaveRecursion(const Op& op, Warp& warp, LaneMask lanes) {
  const Recursion& call = warp.code->recursions[op.offset];
  forEachLane(lanes, [&](unsigned lane) {
    copyAll(warp, lane, call.results, [&] {
      const SavedFrame& saved = warp.stacks[lane].back();
      for (Slot slot = call.firstSlot; slot < call.endSlot; ++slot)
        warp[slot][lane] = saved.registers[slot - call.firstSlot];
      warp.memory->write({.space = Space::Local, .address = call.localStart}, warp.thread(lane), saved.locals);
    });
    warp.stacks[lane].pop_back();
  });
}

}  // namespace warpdial::trace
