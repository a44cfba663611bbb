#include "engine/trace/warpgroups.h"

#include "engine/trace/matrix_form.h"

namespace warpdial::trace {
namespace {

std::vector<WarpgroupMember>& membersOfBlock(const Warp& warp) {
  std::vector<WarpgroupMember>& members = warp.memory->block().warpgroupMembers;
  members.resize((warp.code->blockThreads + kWarpSize - 1) / kWarpSize);
  return members;
}

/// The first of the warp's own warpgroup that has issued fewer wgmma than it has, or null.
WarpRunner* laggingWarp(const Warp& warp, std::span<WarpRunner> warps) {
  const std::vector<WarpgroupMember>& members = membersOfBlock(warp);
  const size_t first = size_t{warp.index / kWarpgroupWarps} * kWarpgroupWarps;
  for (size_t other = first; other < std::min(first + kWarpgroupWarps, warps.size()); ++other) {
    if (members[other].instructions < members[warp.index].instructions) return &warps[other];
  }
  return nullptr;
}

void reportLaggingWarp(const Warp& warp, const WarpRunner& lagging) {
  const Op& product = warp.code->ops[membersOfBlock(warp)[warp.index].latest];
  Fault fault{.kind = Fault::Kind::PartialWarpgroup,
              .site = {.line = product.line},
              .position = product.position,
              .thread = warp.thread(firstLane(warp.live)),
              .otherThread = lagging.warp().thread(0)};
  if (!lagging.finished()) fault.otherLine = warp.code->ops[lagging.paths().front().at].line;
  warp.observer->onFault(fault);
}

unsigned registersOf(const Warp& warp) {
  const unsigned resized = membersOfBlock(warp)[warp.index].registers;
  return resized != 0 ? resized : warp.code->threadRegisters;
}

unsigned registersWanted(const Op& op, const Warp& warp) {
  return static_cast<unsigned>(warp.registers[op.in[0]].lanes[0]);
}

/// The most that the warp could have now. Each quarter of an SM has its own registers, and every fourth warp. Those of
/// a warp that has exited count as free, as PTX does not say that they are not.
unsigned registersWithinReach(const Warp& warp, std::span<WarpRunner> warps) {
  unsigned given = 0;
  unsigned held = 0;
  for (size_t other = warp.index % kWarpgroupWarps; other < warps.size(); other += kWarpgroupWarps) {
    given += warp.code->threadRegisters;
    if (other != warp.index && !warps[other].finished()) held += registersOf(warps[other].warp());
  }
  return given - std::min(given, held);
}

}  // namespace

void noteWarpgroupProduct(const Op& op, Warp& warp, LaneMask lanes) {
  WarpgroupMember& member = membersOfBlock(warp)[warp.index];
  if (member.instructions++ == 0) warp.products = {};
  member.latest = op.position;
  const unsigned end = (warp.index / kWarpgroupWarps + 1) * kWarpgroupThreads;
  if (lanes == kAllLanes && end <= warp.code->blockThreads) return;
  unsigned absent = warp.code->blockThreads;
  if (lanes != kAllLanes) absent = warp.thread(firstLane(~lanes));
  warp.observer->onFault({.kind = Fault::Kind::PartialWarpgroup,
                          .site = {.line = op.line},
                          .position = op.position,
                          .thread = warp.thread(firstLane(lanes)),
                          .otherThread = absent});
}

void runResizeRegisters(const Op& op, Warp& warp, LaneMask lanes) {
  const unsigned wanted = registersWanted(op, warp);
  const unsigned has = registersOf(warp);
  const bool grows = op.variant != 0;
  if (grows ? wanted < has : wanted > has) {
    warp.observer->onFault({.kind = Fault::Kind::BadRegisterCount,
                            .site = {.line = op.line},
                            .position = op.position,
                            .thread = warp.thread(firstLane(lanes)),
                            .expected = wanted,
                            .arrived = has});
  } else if (!grows) {
    membersOfBlock(warp)[warp.index].registers = wanted;
  }
}

bool passWarpgroupWait(WarpRunner& runner, std::span<WarpRunner> warps) {
  const Warp& warp = runner.warp();
  const Op& op = *runner.barrier();
  if (op.count == kAwaitsRegisters) {
    if (registersWanted(op, warp) > registersWithinReach(warp, warps)) return false;
    membersOfBlock(warp)[warp.index].registers = registersWanted(op, warp);
  } else if (const WarpRunner* lagging = laggingWarp(warp, warps)) {
    if (!lagging->finished()) return false;
    reportLaggingWarp(warp, *lagging);
  }
  runner.leaveBarrier();
  return true;
}

std::optional<Fault> findRegisterShortage(std::span<WarpRunner> warps) {
  for (const WarpRunner& runner : warps) {
    const Op* op = runner.barrier();
    if (op == nullptr || op->count != kAwaitsRegisters) continue;
    const Warp& warp = runner.warp();
    return Fault{.kind = Fault::Kind::RegisterShortage,
                 .site = {.line = op->line, .space = Space::Local},
                 .position = op->position,
                 .thread = warp.thread(firstLane(warp.live)),
                 .expected = registersWanted(*op, warp),
                 .arrived = registersWithinReach(warp, warps)};
  }
  return std::nullopt;
}

bool breakWarpgroupWaits(std::span<WarpRunner> warps) {
  const std::optional<Fault> shortage = findRegisterShortage(warps);
  if (shortage) warps.front().warp().observer->onFault(*shortage);
  bool found = false;
  for (WarpRunner& runner : warps) {
    const Op* op = runner.barrier();
    if (op == nullptr || op->count != (shortage ? kAwaitsRegisters : kAwaitsProducts)) continue;
    const WarpRunner* lagging = laggingWarp(runner.warp(), warps);
    if (!shortage && lagging != nullptr) reportLaggingWarp(runner.warp(), *lagging);
    runner.leaveBarrier();
    found = true;
  }
  return found;
}

}  // namespace warpdial::trace
