#include "engine/estimate/warp_accesses.h"

#include "engine/analysis/banks.h"

namespace warpdial::estimate {
namespace {

constexpr double kDrainCycles = 30;        // From the L1's taking a store until its warp may end.
constexpr double kAtomicRoundCycles = 90;  // Of the loop that ptxas makes of an atomic on a float in shared memory.

}  // namespace

WarpAccesses::WarpAccesses(const SmJob& job, const SmCosts& costs, MemorySystem& memory)
    : job_(job), costs_(costs), memory_(memory), blocks_(job.residentBlocks) {
  accessCosts_.reserve(job.programs.size());
  for (const BlockProgram& program : job.programs) accessCosts_.push_back(costsOfAccesses(program));
}

void WarpAccesses::startBlock(int place, size_t program) {
  blocks_[place].program = program;
  blocks_[place].arrivals.assign(job_.programs[program].accesses.size(), 0);
}

AccessCost WarpAccesses::costOfAccess(TracedAccess access) const {
  if (access.line == job_.lineWithoutConflict) access.passes -= access.conflictPasses;
  const AccessCost cost = costs_.of(access);
  if (job_.hasNoQueues) return {.dramChance = cost.dramChance};
  return cost;
}

std::vector<AccessCost> WarpAccesses::costsOfAccesses(const BlockProgram& program) const {
  std::vector<AccessCost> all;
  all.reserve(program.accesses.size());
  for (size_t index = 0; index < program.accesses.size(); ++index) {
    AccessCost& cost = all.emplace_back(costOfAccess(program.accesses[index]));
    // Where blocks overlap, the start or end of a shortened one must not crowd out the others' loops.
    if (job_.residentWarps == std::ssize(program.warps)) continue;
    for (float* cycles : {&cost.linkCycles, &cost.l2Cycles, &cost.dramCycles}) *cycles *= program.weights[index];
  }
  return all;
}

/// A load that finds its lines in the L1 still has to wait for the one that fetches them, whichever comes first.
AccessTimes WarpAccesses::accessCached(const SmWarp& warp, double now, int32_t index) {
  RunningBlock& block = blocks_[warp.block];
  const std::vector<TracedAccess>& accesses = job_.programs[block.program].accesses;
  const std::vector<AccessCost>& costs = accessCosts_[block.program];
  TracedAccess access = accesses[index];
  if (block.arrivals[index] > 0) access.sectors = 0;
  AccessTimes times = memory_.cached(now, warp.scheduler, access, costs[index]);
  times.done = block.arrivals[index] = std::max(times.done, block.arrivals[index]);
  if (const int32_t other = access.fetchedBy; other != kNoAccess) {
    if (block.arrivals[other] == 0)
      block.arrivals[other] = memory_.beyondL1(times.accepted, accesses[other], costs[other]);
    times.done = std::max(times.done, block.arrivals[other]);
  }
  return times;
}

/// A spilled register, whose lanes lie side by side.
AccessTimes WarpAccesses::accessSpill(const SmWarp& warp, double now, const MachineInstruction& instruction) {
  const auto lines = static_cast<uint16_t>(divideUp(instruction.bytes, kWordBytes));
  TracedAccess access{.space = Space::Local, .passes = static_cast<float>(lines)};
  if (instruction.kind == MachineKind::StoreLocal) {
    access.operation = Operation::Store;
    access.packets = 4 * lines;
  } else {
    spillMisses_ += job_.spillMisses;
  }
  if (access.operation == Operation::Store || spillMisses_ >= 1) {
    if (access.operation == Operation::Load) --spillMisses_;
    access.lines = lines;
    access.sectors = 4 * lines;
  }
  return memory_.cached(now, warp.scheduler, access, costOfAccess(access));
}

double WarpAccesses::makeCopy(const SmWarp& warp, double now, int32_t copy) {
  const BlockProgram& program = programOf(warp);
  const TracedCopy& traced = program.copies[copy];
  const double bytes = job_.hasNoQueues ? 0 : traced.sharedBytes;
  if (traced.access == kNoAccess) return memory_.bulk(now, nullptr, {}, bytes);
  return memory_.bulk(now, &program.accesses[traced.access], accessCosts_[blocks_[warp.block].program][traced.access],
                      bytes);
}

AccessTimes WarpAccesses::make(SmWarp& warp, const WarpStepOfSm& step, double now, PendingResult& result) {
  const MachineInstruction& instruction = job_.code[step.instruction];
  const TracedAccess* access = of(warp, step);
  if (access == nullptr && !isSpill(instruction)) {
    // A shuffle, or an access with no active lane, which still takes its turn.
    return memory_.local(now, warp.scheduler, job_.hasNoQueues ? 0 : costs_.design.requestCycles);
  }
  if (access != nullptr && !access->isCached()) {
    const AccessCost& cost = accessCosts_[blocks_[warp.block].program][step.access];
    AccessTimes times = memory_.local(now, warp.scheduler, cost.passCycles);
    if (access->isRemote) {
      times.done = memory_.remote(times.accepted, cost.linkCycles);
      warp.storesLeaveAt = std::max(warp.storesLeaveAt, times.done - 2 * kClusterHopCycles);
    }
    times.done += kAtomicRoundCycles * (access->rounds - 1);
    result.conflictShare = std::max(access->conflictShare(), static_cast<float>(job_.conflictShare));
    return times;
  }
  const AccessTimes times =
      access != nullptr ? accessCached(warp, now, step.access) : accessSpill(warp, now, instruction);
  result.cause = Cause::Memory;
  if (instruction.kind == MachineKind::CopyAsync) warp.copiesEndAt = std::max(warp.copiesEndAt, times.done);
  if (instruction.kind == MachineKind::StoreGlobal || instruction.kind == MachineKind::AtomicGlobal)
    warp.storesLeaveAt = times.accepted + kDrainCycles;
  return times;
}

}  // namespace warpdial::estimate
