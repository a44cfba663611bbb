#include "engine/trace/running_code.h"

#include <unordered_map>
#include <unordered_set>

#include "engine/trace/address_folding.h"
#include "engine/trace/slot_reuse.h"
#include "engine/trace/write_watcher.h"

namespace warpdial::trace {
namespace {

void runGuarded(const Op& op, Warp& warp, LaneMask lanes) {
  if (const LaneMask passing = warp.passingGuard(op, lanes)) op.run(op, warp, passing);
}

/// A debug build makes thousands of calls, and the address of each argument would take up a register.
void dropArgumentAddresses(Code& code, std::span<const Slot> kept) {
  std::unordered_map<Slot, uint64_t> values;
  for (const auto& [slot, lanes] : code.constants) values[slot] = lanes[0];
  const Slot zero = code.constants.emplace_back(code.slots++, Register()).first;
  std::unordered_set<Slot> used(kept.begin(), kept.end());
  for (Op& op : code.ops) {
    const auto address = values.find(op.in[0]);
    if ((op.role == Role::LoadsArgument || op.role == Role::StoresArgument) && address != values.end()) {
      op.offset += address->second;
      op.in[0] = zero;
    }
    used.insert(op.in.begin(), op.in.end());
    used.insert(op.out.begin(), op.out.end());
    used.insert(op.guard);
  }
  for (const Fragment& fragment : code.fragments) used.insert(fragment.registers.begin(), fragment.registers.end());
  std::erase_if(code.constants, [&](const auto& constant) { return !used.contains(constant.first); });
}

void listSteps(Code& code) {
  code.stretches.resize(code.ops.size());
  for (const Op& op : code.ops) {
    code.stretches[op.position].firstStep = static_cast<uint32_t>(code.steps.size());
    if (op.flow != Flow::Next || op.run == nullptr) continue;
    code.steps.push_back({.run = op.guard == kNoSlot ? op.run : runGuarded, .op = &op});
  }
  auto stop = static_cast<uint32_t>(code.ops.size() - 1);  // The last op is an exit or a jump.
  for (uint32_t at = stop + 1; at-- > 0;) {
    if (code.ops[at].flow != Flow::Next) stop = at;
    code.stretches[at].stop = stop;
    code.stretches[at].endStep = code.stretches[stop].firstStep;
  }
}

}  // namespace

std::shared_ptr<const Code> forRunning(const Code& decoded, Watching watching) {
  auto code = std::make_shared<Code>(decoded);
  // The SpinDetector tells a generic address's space without its offset.
  if (!code->polls) foldAddresses(*code);
  // A recursive call saves its function's registers as one range of slots.
  if (code->recursions.empty()) reuseSlots(*code);
  if (watching == Watching::Writes) watchWrites(*code);
  listSteps(*code);
  return code;
}

std::shared_ptr<const Code> forStepping(Code decoded, std::span<Slot> kept) {
  auto code = std::make_shared<Code>(std::move(decoded));
  code->merges = false;
  for (Op& op : code->ops) op.merging = Merging::None;
  dropArgumentAddresses(*code, kept);
  if (code->recursions.empty()) reuseSlots(*code, kept);
  watchWrites(*code);
  listSteps(*code);
  return code;
}

}  // namespace warpdial::trace
