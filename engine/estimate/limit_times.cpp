#include "engine/estimate/limit_times.h"

#include <cmath>

#include "engine/analysis/sectors.h"
#include "engine/estimate/hopper_rates.h"
#include "engine/estimate/memory_system.h"

namespace warpdial::estimate {
namespace {

/// Parts of a GPU overlap, but not perfectly, so each is weighed by this power of its time.
constexpr double kOverlap = 3.5;

/// Shared memory and the L1 take turns on one data path, and DRAM's two costs do not add.
double weightOf(const LimitTimes& times, Limit limit) {
  const double own = times[limit];
  if (limit == Limit::L1 || limit == Limit::Shared)
    return own * std::pow(times[Limit::L1] + times[Limit::Shared], kOverlap - 1);
  const auto hiddenBy = [&](Limit first, Limit second) {
    return (limit == first && own < times[second]) || (limit == second && own <= times[first]);
  };
  // Arithmetic that fills nearly all the issue slots is named for itself.
  constexpr double kNearlyAll = 0.85;
  const bool isArithmetic = times[Limit::Arithmetic] > kNearlyAll * times[Limit::Issue];
  const bool hidden =
      hiddenBy(Limit::Dram, Limit::DramPages) || limit == (isArithmetic ? Limit::Issue : Limit::Arithmetic);
  if (hidden || limit >= Limit::Tail) return 0;
  return std::pow(own, kOverlap);
}

}  // namespace

double LimitTimes::longestThroughput() const {
  double longest = (*this)[Limit::L1] + (*this)[Limit::Shared];
  for (size_t index = 0; index < static_cast<size_t>(Limit::Tail); ++index) {
    if (static_cast<Limit>(index) != Limit::Latency) longest = std::max(longest, microseconds[index]);
  }
  return longest;
}

double LimitTimes::shareOf(Limit limit, double whole) const {
  double all = 0;
  Limit largest = Limit::Dram;
  for (size_t index = 0; index < microseconds.size(); ++index) {
    const auto one = static_cast<Limit>(index);
    all += weightOf(*this, one);
    if (weightOf(*this, one) > weightOf(*this, largest)) largest = one;
  }
  const double ofOthers = all - weightOf(*this, largest);
  if (ofOthers <= 0) return limit == largest ? 1 : 0;
  const double ofLargest = std::clamp((*this)[largest] / whole, 1 - ofOthers / all, 1.0);
  if (limit == largest) return ofLargest;
  return (1 - ofLargest) * weightOf(*this, limit) / ofOthers;
}

LimitTimes throughputTimes(const Plan& plan, const Workload& work, std::span<const MachineInstruction> code,
                           const DramTraffic& dram, const SmCosts& costs, double blocksOnSm) {
  const Rates& rates = costs.rates;
  const SmDesign& design = costs.design;
  const MemoryCounts& memory = work.memory;
  const double blocks = work.fullBlocks();
  const double smCycle = blocksOnSm / rates.megahertz;

  std::array<double, kPipes> pipeCycles{};
  double issued = 0;
  double shuffles = 0;
  for (size_t index = 0; index < code.size(); ++index) {
    const InstructionCost cost = costs.of(code[index]);
    const double runs = work.runs[index];
    issued += runs;
    pipeCycles[static_cast<size_t>(cost.pipe)] += runs * cost.pipeCycles;
    pipeCycles[static_cast<size_t>(Pipe::Single)] += runs * cost.singleCycles;
    if (code[index].kind == MachineKind::Shuffle) shuffles += runs;
  }

  // The traced count holds even where a loop of wgmma could not be followed through the machine code.
  if (work.flops.wgmmaWork > 0) {
    double& tensor = pipeCycles[static_cast<size_t>(Pipe::Tensor)];
    tensor =
        std::max(tensor, design.schedulers * work.flops.wgmmaWork / wgmmaLanesBehind(wgmmaPerCycleOf(plan.profile)));
  }

  LimitTimes times;
  times[Limit::Dram] = dram.streamingNanoseconds(rates) / 1e3;
  times[Limit::DramPages] = dram.pages / rates.dramPagesPerNs / 1e3;
  const double unmerged = 1 - work.mergedReads;
  const L2Work inL2{.sectors = (unmerged * memory.path.l2ReadBytes + memory.path.l2WrittenBytes) / kSectorBytes,
                    .loadedLines = unmerged * memory.loadedLines,
                    .storedLines = memory.storedLines,
                    .storePackets = memory.storePackets};
  const double portBytes = memory.copyPasses > 0 ? kBulkBytesInCycle : design.l2PortBytes;
  const double linkCycles = std::max(memory.path.l2ReadBytes / portBytes, memory.storePackets);
  times[Limit::L2] = std::max(blocks * l2Nanoseconds(rates, inL2) / 1e3, smCycle * linkCycles);
  times[Limit::L1] = smCycle * design.passCycles * memory.l1Passes;
  times[Limit::Shared] = smCycle * (design.passCycles * memory.sharedPasses + design.requestCycles * shuffles);
  times[Limit::Shared] = std::max(times[Limit::Shared], smCycle * design.passCycles * memory.wgmmaPasses);
  times[Limit::Constant] = smCycle * kConstantCycles * memory.constantPasses;
  times[Limit::Issue] = smCycle * issued / design.schedulers;
  times[Limit::Arithmetic] = smCycle * std::ranges::max(pipeCycles) / design.schedulers;
  times[Limit::Atomics] =
      std::max(blocks * memory.atomicPasses / rates.atomicsPerNs, work.hottestAtomics * rates.hotAtomicNs) / 1e3;
  times[Limit::Blocks] = static_cast<double>(plan.launch().grid.count()) * rates.blockNs / 1e3;
  return times;
}

}  // namespace warpdial::estimate
