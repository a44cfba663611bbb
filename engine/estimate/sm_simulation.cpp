#include "engine/estimate/sm_simulation.h"

#include "engine/estimate/sm_phases.h"

namespace warpdial::estimate {
namespace {

constexpr double kWarpStartCycles = 3;
constexpr double kBranchCycles = 8;
constexpr double kFallThroughCycles = 4;
constexpr double kBarrierCycles = 16;     // From the last warp's arrival until all go on.
constexpr double kBarrierWarpCycles = 2;  // Between the arrivals of two warps.
constexpr double kReleaseCycles = 12;     // Between the releases of two barriers, of any blocks.
constexpr double kBarrierPasses = 0.55;   // That an arrival takes of the L1's data path.
constexpr double kSetUpPasses = 0.75;     // Of the constant cache, for an argument or a special register.
constexpr double kSpecialRegisterPasses = 0.3;
constexpr double kQueuedCycles = 24;         // A slow pipe takes an instruction this long before it starts on it.
constexpr double kQueuedWgmmas = 16;         // The tensor cores take so many of them before they start on the first.
constexpr double kMbarrierCycles = 20;       // From the end of a phase until a warp that waits for it goes on.
constexpr double kClusterFenceCycles = 390;  // Beyond the way to the L2 and back.
constexpr double kProxyFenceCycles = 20;
constexpr double kOperandCycles = 6;
constexpr double kStarvedCycles = 500;  // A warp that is passed over for longer is waiting for the others to end.
constexpr int kFairTurn = 16;           // Once in so many issues, the warp that has waited longest goes first.
constexpr double kNever = std::numeric_limits<double>::infinity();

/// What must have room before an instruction can issue: one of the pipes, or else one of these.
constexpr size_t kSharedQueueGate = kPipes;
constexpr size_t kGlobalQueueGate = kPipes + 1;

struct SmBlock {
  int liveWarps = 0;
  Progress progress{};
  std::vector<int> atBarrier{};
};

/// In each cycle it issues for the oldest of its warps that is ready.
struct Scheduler {
  struct Candidate {
    double readyAt = 0;
    uint16_t gate = 0;
    int warp = 0;
  };

  std::vector<Candidate> warps;  ///< The oldest first.
  std::array<Server, kPipes> pipes;
  std::array<double, kPipes + 2> gatesOpenAt{};
  std::array<double, kPipes + 2> gatesLastOpenedAt{};  ///< After the last time that a queue was full.
  double freeAt = 0;
  double looksAt = kNever;  ///< It cannot issue before this.
  Progress progress;
};

class SmSimulation {
 public:
  SmSimulation(const SmJob& job, const SmCosts& costs)
      : job_(job),
        costs_(costs),
        memory_(costs, costs.design.schedulers),
        accesses_(job, costs, memory_),
        phases_(job, accesses_),
        schedulers_(costs.design.schedulers),
        warps_(job.residentWarps),
        blocks_(job.residentBlocks) {
    run_.times.resize(job.code.size());
    run_.waits.resize(job.code.size());
    instructionCosts_.reserve(job.code.size());
    for (const MachineInstruction& instruction : job.code) instructionCosts_.push_back(costs.of(instruction));
    for (int warp = job.residentWarps; warp-- > 0;) freeWarps_.push_back(warp);
    for (int block = job.residentBlocks; block-- > 0;) freeBlocks_.push_back(block);
  }

  SmRun run() {
    startBlocks(0);
    while (true) {
      Scheduler& scheduler = *std::ranges::min_element(schedulers_, {}, &Scheduler::looksAt);
      if (scheduler.looksAt != kNever) {
        look(scheduler);
        continue;
      }
      phases_.releaseAll(std::ranges::max_element(schedulers_, {}, &Scheduler::freeAt)->freeAt);
      if (phases_.released.empty()) break;
      wakeReleased();
    }
    run_.cycles = std::max(run_.cycles, memory_.idleAt());
    run_.stretch = wholeWarpCycles_ / warpCycles_;
    return std::move(run_);
  }

 private:
  double busy(double cycles) const { return job_.hasNoQueues ? 0 : cycles; }

  /// A wait for other warps' work stands for as much more as that work does, which `leastWeight` says.
  double spend(uint32_t instruction, Cause cause, double cycles, double leastWeight = 0) {
    return spendWeighted(instruction, cause, cycles, std::max(job_.weights[instruction], leastWeight));
  }

  double spendWeighted(uint32_t instruction, Cause cause, double cycles, double weight) {
    const double whole = cycles * weight;
    run_.times[instruction][static_cast<size_t>(cause)] += whole;
    warpCycles_ += cycles;
    wholeWarpCycles_ += whole;
    return whole;
  }

  void noteWait(uint32_t instruction, uint32_t other, double cycles) {
    auto& waits = run_.waits[instruction];
    const auto known = std::ranges::find(waits, other, &std::pair<uint32_t, double>::first);
    if (known == waits.end()) {
      waits.emplace_back(other, cycles);
    } else {
      known->second += cycles;
    }
  }

  uint16_t gateOf(const SmWarp& warp) const {
    if (warp.next == warp.end || job_.hasNoQueues) return 0;
    const MachineKind kind = job_.code[warp.next->instruction].kind;
    if (!usesDataPath(kind)) return static_cast<uint16_t>(instructionCosts_[warp.next->instruction].pipe);
    const TracedAccess* access = accesses_.of(warp, *warp.next);
    const bool isCached = access != nullptr ? access->isCached() : kind >= MachineKind::LoadGlobal;
    return isCached ? kGlobalQueueGate : kSharedQueueGate;
  }

  void startBlocks(double now) {
    const size_t warpsOfBlock = job_.programs.front().warps.size();
    while (run_.starts.size() < job_.blocks && !freeBlocks_.empty() && freeWarps_.size() >= warpsOfBlock) {
      const int slot = freeBlocks_.back();
      freeBlocks_.pop_back();
      SmBlock& block = blocks_[slot];
      const size_t turn = run_.starts.size() % job_.programs.size();
      const BlockProgram& program = job_.programs[turn];
      accesses_.startBlock(slot, turn);
      phases_.startBlock(slot, program);
      block.liveWarps = static_cast<int>(warpsOfBlock);
      run_.starts.push_back({.cycle = now, .steps = run_.steps});
      double start =
          starts_.take(now, std::max(job_.cyclesBetweenStarts, kWarpStartCycles * static_cast<double>(warpsOfBlock)));
      for (const std::vector<WarpStepOfSm>& steps : program.warps) {
        const int warp = freeWarps_.back();
        freeWarps_.pop_back();
        auto emptiest =
            std::ranges::min_element(schedulers_, {}, [](const Scheduler& one) { return one.warps.size(); });
        // Each warp of a warpgroup needs a tensor core of its own.
        if (job_.hasPhases && warpsOfBlock >= schedulers_.size())
          emptiest = schedulers_.begin() + (&steps - program.warps.data()) % std::ssize(schedulers_);
        warps_[warp] = {.next = steps.data(),
                        .end = steps.data() + steps.size(),
                        .block = slot,
                        .scheduler = static_cast<int>(emptiest - schedulers_.begin()),
                        .seen = emptiest->progress};
        emptiest->warps.push_back({.warp = warp});
        wake(warp, start);
        start += kWarpStartCycles;
      }
    }
  }

  void wake(int index, double now) {
    SmWarp& warp = warps_[index];
    Scheduler& scheduler = schedulers_[warp.scheduler];
    Scheduler::Candidate& candidate = *std::ranges::find(scheduler.warps, index, &Scheduler::Candidate::warp);
    candidate = {.readyAt = awaitOperands(warp, now), .gate = gateOf(warp), .warp = index};
    scheduler.looksAt = std::min(scheduler.looksAt, std::max(scheduler.freeAt, candidate.readyAt));
  }

  void endWarp(int index, double now) {
    const SmWarp& warp = warps_[index];
    SmBlock& block = blocks_[warp.block];
    std::erase_if(schedulers_[warp.scheduler].warps,
                  [&](const Scheduler::Candidate& one) { return one.warp == index; });
    run_.cycles = std::max(run_.cycles, now);
    freeWarps_.push_back(index);
    if (--block.liveWarps == 0) {
      freeBlocks_.push_back(warp.block);
    } else {
      releaseBarrier(block, now);
    }
    startBlocks(now + kBlockTurnCycles);
  }

  void arriveAtBarrier(int index, double now) {
    SmWarp& warp = warps_[index];
    SmBlock& block = blocks_[warp.block];
    // It arrives only after the accesses that were queued before it.
    warp.arrivesAt = memory_.takeDataPath(now, busy(kBarrierPasses));
    warp.atBarrierSince = now;
    warp.seen = block.progress;
    block.atBarrier.push_back(index);
    releaseBarrier(block, arrivals_.take(now, busy(kBarrierWarpCycles)));
  }

  void releaseBarrier(SmBlock& block, double now) {
    if (std::ssize(block.atBarrier) < block.liveWarps) return;
    for (const int warp : block.atBarrier) now = std::max(now, warps_[warp].arrivesAt);
    now = releases_.take(now, busy(kReleaseCycles)) + kBarrierCycles;
    for (const int index : block.atBarrier) {
      SmWarp& warp = warps_[index];
      if (warp.next != warp.end) {
        const double waited = spend(warp.next->instruction, Cause::Barrier, now - warp.atBarrierSince,
                                    block.progress.meanWeightSince(warp.seen));
        noteWait(warp.next->instruction, warp.next[-1].instruction, waited);
      }
      warp.seen = schedulers_[warp.scheduler].progress;
      wake(index, now);
    }
    block.atBarrier.clear();
  }

  /// Returns whether the warp now waits for a phase.
  bool synchronise(int index, const WarpStepOfSm& step, double now) {
    SmWarp& warp = warps_[index];
    warp.atBarrierSince = now;
    warp.seen = blocks_[warp.block].progress;
    // It arrives only after the accesses that were queued before it.
    if (job_.code[step.instruction].kind != MachineKind::BulkCopy)
      now = memory_.takeDataPath(now, busy(kBarrierPasses));
    warp.arrivesAt = now;
    return phases_.run(index, warp, step, now);
  }

  void wakeReleased() {
    for (const auto& [index, endsAt] : phases_.released) {
      SmWarp& warp = warps_[index];
      const uint32_t wait = warp.next[-1].instruction;
      const bool isMbarrier = job_.code[wait].kind == MachineKind::WaitAtMbarrier;
      double now = std::max(endsAt, warp.arrivesAt) + kBarrierCycles;
      if (isMbarrier) now = std::max(endsAt + kMbarrierCycles, warp.atBarrierSince);
      if (warp.next != warp.end) {
        // The wait stands for as much more as the work that the others have done meanwhile.
        const Progress& progress = blocks_[warp.block].progress;
        const double weight =
            progress.steps > warp.seen.steps ? progress.meanWeightSince(warp.seen) : job_.weights[wait];
        spendWeighted(isMbarrier ? placeOfWait(job_.code, wait) : warp.next->instruction,
                      isMbarrier ? Cause::Mbarrier : Cause::Barrier, now - warp.atBarrierSince, weight);
      }
      warp.seen = schedulers_[warp.scheduler].progress;
      wake(index, now);
    }
    phases_.released.clear();
  }

  /// When the warp's next instruction has all that it needs.
  double awaitOperands(const SmWarp& warp, double now) {
    if (warp.next == warp.end) return now;
    const uint32_t index = warp.next->instruction;
    const MachineInstruction& instruction = job_.code[index];
    PendingResult awaited = warp.scoreboards.awaitedBy(instruction);
    if (instruction.kind == MachineKind::Exit && warp.next + 1 == warp.end && warp.storesLeaveAt > awaited.readyAt)
      awaited = {.readyAt = warp.storesLeaveAt, .instruction = index, .cause = Cause::Memory};
    if (instruction.kind == MachineKind::WaitForProducts) {
      const double endsAt = warp.products.endOfAllBut(instruction.target);
      if (endsAt > awaited.readyAt) awaited = {.readyAt = endsAt, .instruction = index, .cause = Cause::Wgmma};
    }
    if (awaited.readyAt <= now) return now;
    double whole = spend(index, awaited.cause, (awaited.readyAt - now) * (1 - awaited.conflictShare));
    whole += spend(index, Cause::Conflict, (awaited.readyAt - now) * awaited.conflictShare);
    const bool isLoad = awaited.cause == Cause::Memory || awaited.conflictShare > 0;
    if (isLoad && awaited.instruction != index) noteWait(index, awaited.instruction, whole);
    return awaited.readyAt;
  }

  AccessTimes usePipe(Scheduler& scheduler, const MachineInstruction& instruction, const InstructionCost& cost,
                      double now) const {
    const auto occupy = [&](Pipe pipe, double cycles, double queued) {
      Server& server = scheduler.pipes[static_cast<size_t>(pipe)];
      const double start = server.take(now, busy(cycles));
      scheduler.gatesOpenAt[static_cast<size_t>(pipe)] = server.freeAt - queued;
      return start;
    };
    double queued = instruction.resultScoreboard == kNoScoreboard ? 0 : kQueuedCycles;
    if (instruction.kind == MachineKind::WarpgroupProduct) queued = kQueuedWgmmas * cost.pipeCycles;
    const double start = occupy(cost.pipe, cost.pipeCycles, queued);
    if (cost.singleCycles > 0) occupy(Pipe::Single, cost.singleCycles, 0);
    return {.accepted = start, .done = start + cost.pipeCycles + cost.latency};
  }

  /// Starts the instruction's work, and makes it count on its scoreboards.
  void execute(SmWarp& warp, const WarpStepOfSm& step, double now) {
    const MachineInstruction& instruction = job_.code[step.instruction];
    const InstructionCost& cost = instructionCosts_[step.instruction];
    Scheduler& scheduler = schedulers_[warp.scheduler];
    PendingResult result{.instruction = step.instruction};
    AccessTimes times{.accepted = now, .done = now + cost.latency};
    if (cost.pipe != Pipe::None) {
      times = usePipe(scheduler, instruction, cost, now);
      result.cause = Cause::Pipe;
      if (instruction.endsGroup) warp.products.commit(times.done);
    } else if (usesDataPath(instruction.kind)) {
      times = accesses_.make(warp, step, now, result);
      scheduler.gatesOpenAt[kSharedQueueGate] = memory_.roomForLocalAt(warp.scheduler);
      scheduler.gatesOpenAt[kGlobalQueueGate] = memory_.roomForCachedAt(warp.scheduler);
      for (const size_t gate : {kSharedQueueGate, kGlobalQueueGate}) {
        if (scheduler.gatesOpenAt[gate] > now + 1) scheduler.gatesLastOpenedAt[gate] = scheduler.gatesOpenAt[gate];
      }
    } else if (instruction.kind == MachineKind::LoadConstant || instruction.kind == MachineKind::ReadSpecialRegister) {
      const TracedAccess* access = accesses_.of(warp, step);
      times.done = memory_.constant(now, busy(access != nullptr ? access->passes : kSetUpPasses)) + cost.latency;
      // A special register comes by way of the data path, and so waits behind its queue.
      if (instruction.kind == MachineKind::ReadSpecialRegister)
        times.done = std::max(times.done, memory_.takeDataPath(now, busy(kSpecialRegisterPasses)) + cost.latency);
    } else if (instruction.kind == MachineKind::CommitCopies) {
      result.cause = Cause::Memory;
      times.done = std::max(now, warp.copiesEndAt);
    } else if (instruction.kind == MachineKind::CommitBulkCopies) {
      result.cause = Cause::Memory;
      times.accepted = times.done = std::max(now, warp.bulkStoresEndAt);
    } else if (instruction.kind == MachineKind::WaitAtMbarrier) {
      result.cause = Cause::Mbarrier;
    }
    result.readyAt = times.done;
    warp.scoreboards.count(instruction.resultScoreboard, result);
    result.readyAt = times.accepted + kOperandCycles;
    warp.scoreboards.count(instruction.operandScoreboard, result);
  }

  /// Lays the time for which a warp was ready on what held it back: a full queue, a busy pipe, or older warps.
  void spendBeforeIssue(const Scheduler& scheduler, const Scheduler::Candidate& candidate, double now) {
    const SmWarp& warp = warps_[candidate.warp];
    const uint32_t instruction = warp.next->instruction;
    const double waited = now - candidate.readyAt;
    spend(instruction, Cause::Running, 1);
    if (waited <= 0) return;
    const double weight = waited > kStarvedCycles ? scheduler.progress.meanWeightSince(warp.seen) : 0;
    double held = 0;
    if (candidate.gate != 0 && scheduler.gatesOpenAt[candidate.gate] > now - 1) held = waited;
    held = std::clamp(scheduler.gatesLastOpenedAt[candidate.gate] - candidate.readyAt, held, waited);
    if (candidate.gate == kGlobalQueueGate) {
      spend(instruction, Cause::MemoryQueue, held, weight);
    } else if (candidate.gate == kSharedQueueGate) {
      const TracedAccess* access = accesses_.of(warp, *warp.next);
      const double conflict = std::max<double>(access != nullptr ? access->conflictShare() : 0, job_.conflictShare);
      spend(instruction, Cause::Conflict, held * conflict, weight);
      spend(instruction, Cause::Shared, held * (1 - conflict), weight);
    } else {
      held *= 1 - 1 / std::max<double>(instructionCosts_[instruction].pipeCycles, 1);
      const bool isWgmma = job_.code[instruction].kind == MachineKind::WarpgroupProduct;
      spend(instruction, isWgmma ? Cause::Wgmma : Cause::Pipe, held, weight);
    }
    spend(instruction, Cause::Running, waited - held, weight);
  }

  /// The cycles after its issue until the warp's next instruction may follow, scoreboards apart.
  double spendAfterIssue(const SmWarp& warp, const WarpStepOfSm& issued, double now) {
    const MachineInstruction& instruction = job_.code[issued.instruction];
    double cycles = std::max<int>(instruction.stallCycles, 1);
    if (warp.next == warp.end) return cycles;
    const uint32_t next = warp.next->instruction;
    if (cycles > 1) spend(next, Cause::Dependency, cycles - 1);
    if (instruction.kind >= MachineKind::Branch) {
      const double resolving = next == issued.instruction + 1 ? kFallThroughCycles : kBranchCycles;
      spend(next, Cause::Branch, resolving);
      cycles += resolving;
    } else if (instruction.kind == MachineKind::Fence) {
      double fenced = std::max(now, warp.storesLeaveAt) + costs_.l2Latency - now;
      if (instruction.ptx != nullptr && instruction.ptx->has("cluster")) fenced += kClusterFenceCycles;
      // One for the copy engine waits only for the stores to shared memory.
      if (instruction.ptx != nullptr && instruction.ptx->has("proxy") && instruction.ptx->has("async"))
        fenced = memory_.takeDataPath(now, 0) + kProxyFenceCycles - now;
      spend(next, Cause::Barrier, fenced);
      cycles += fenced;
    }
    return cycles;
  }

  void issue(Scheduler& scheduler, Scheduler::Candidate& candidate, double now) {
    SmWarp& warp = warps_[candidate.warp];
    spendBeforeIssue(scheduler, candidate, now);
    const WarpStepOfSm& step = *warp.next++;
    for (Progress* progress : {&scheduler.progress, &blocks_[warp.block].progress}) {
      ++progress->steps;
      progress->weight += job_.weights[step.instruction];
    }
    warp.seen = scheduler.progress;
    ++run_.steps;
    scheduler.looksAt = scheduler.freeAt = now + busy(instructionCosts_[step.instruction].issueCycles);
    execute(warp, step, now);
    now += spendAfterIssue(warp, step, now);
    if (!job_.hasPhases && job_.code[step.instruction].kind == MachineKind::Barrier) {
      candidate.readyAt = kNever;
      arriveAtBarrier(candidate.warp, now);
    } else if (step.event != kNoEvent && synchronise(candidate.warp, step, now)) {
      candidate.readyAt = kNever;
    } else {
      warp.seen = scheduler.progress;
      candidate.readyAt = awaitOperands(warp, now);
      candidate.gate = gateOf(warp);
    }
    if (!phases_.released.empty()) wakeReleased();
  }

  void look(Scheduler& scheduler) {
    const double now = scheduler.looksAt;
    const bool isFair = static_cast<int>(scheduler.progress.steps) % kFairTurn == 0;
    double earliest = kNever;
    Scheduler::Candidate* chosen = nullptr;
    for (Scheduler::Candidate& candidate : scheduler.warps) {
      const double issuesAt = std::max(candidate.readyAt, scheduler.gatesOpenAt[candidate.gate]);
      if (issuesAt <= now && (chosen == nullptr || candidate.readyAt < chosen->readyAt)) {
        chosen = &candidate;
        if (!isFair) break;
      }
      earliest = std::min(earliest, issuesAt);
    }
    if (chosen == nullptr) {
      scheduler.looksAt = earliest;
    } else if (const SmWarp& warp = warps_[chosen->warp]; warp.next == warp.end) {
      endWarp(chosen->warp, now);
    } else {
      issue(scheduler, *chosen, now);
    }
  }

  const SmJob& job_;
  const SmCosts& costs_;
  MemorySystem memory_;
  WarpAccesses accesses_;
  SmPhases phases_;
  std::vector<InstructionCost> instructionCosts_;
  std::vector<Scheduler> schedulers_;
  std::vector<SmWarp> warps_;
  std::vector<SmBlock> blocks_;
  std::vector<int> freeWarps_;
  std::vector<int> freeBlocks_;
  Server starts_;
  Server arrivals_;
  Server releases_;
  double warpCycles_ = 0;
  double wholeWarpCycles_ = 0;
  SmRun run_;
};

}  // namespace

uint32_t placeOfWait(std::span<const MachineInstruction> code, uint32_t wait) {
  for (uint32_t index = wait + 1; index < code.size(); ++index) {
    if ((code[index].waitsFor >> code[wait].resultScoreboard & 1) != 0) return index;
    if (code[index].kind >= MachineKind::Branch) break;
  }
  return wait;
}

SmRun simulateSm(const SmJob& job, const SmCosts& costs) { return SmSimulation(job, costs).run(); }

}  // namespace warpdial::estimate
