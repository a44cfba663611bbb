#include "engine/estimate/sm_costs.h"

#include <cmath>

#include "engine/analysis/sectors.h"
#include "engine/base/error.h"
#include "engine/estimate/hopper_rates.h"

namespace warpdial::estimate {
namespace {

constexpr double kSpecialLatency = 18;
constexpr double kSetUpLatency = 28;  // Of a special register, or a constant.
constexpr double kTensorLatency = 30;
constexpr double kWorkOfLargestMma = 2048;
constexpr double kIdleOfSmallMma = 0.38;
constexpr double kWgmmaLatency = 52;
constexpr double kLeastWgmmaCycles = 13;
constexpr double kFillPasses = 0.5;  // To put a line that has missed into the L1.
constexpr double kPassFactor = 1.03;

// What kernels reach of the L2's calibrated rates.
constexpr double kL2BytesFactor = 0.88;
constexpr double kL2LoadsFactor = 1.15;
constexpr double kL2StoresFactor = 0.9;
constexpr double kPacketsOfStore = 2.3;  // In the time of one scattered store.
constexpr double kSharedDramWait = 0.3;  // A load also waits where another SM has just asked DRAM for its line.

/// For how long an instruction holds its scheduler. It is over 1 as registers' banks conflict, or its operands are
/// wide.
double issueCyclesOf(MachineKind kind, Pipe pipe) {
  if (kind == MachineKind::WideMultiply) return 2;
  if (pipe == Pipe::Double) return 1.7;
  if (pipe == Pipe::Special || usesDataPath(kind)) return 1.5;
  if (pipe == Pipe::Single || pipe == Pipe::Logic || pipe == Pipe::Multiply) return 1.05;
  return 1.1;
}

/// On the link between the SMs of a cluster. Atomics that are not side by side go a lane at a time.
double remoteCyclesOf(const TracedAccess& access) {
  constexpr std::array kOfPass{4.5, 7.0, 14.0};  // By Operation.
  constexpr double kOfScatteredAtomic = 4;
  const double words = access.askedBytes / 4;
  if (access.operation == Operation::Atomic && (access.passes > 1 || words < kWarpSize))
    return kOfScatteredAtomic * words;
  return kOfPass[static_cast<size_t>(access.operation)] * access.passes;
}

/// A calibrated rate is a little under the number of lanes, as its probe also counts and branches.
double lanesBehind(double perCycle) { return std::exp2(std::round(std::log2(perCycle))); }

}  // namespace

double l2Nanoseconds(const Rates& rates, const L2Work& work) {
  return std::max({kSectorBytes * work.sectors / (kL2BytesFactor * rates.l2GbPerSecond),
                   work.loadedLines / (kL2LoadsFactor * rates.l2LoadsPerNs),
                   work.storedLines / (kL2StoresFactor * rates.l2StoresPerNs),
                   work.storePackets / (kPacketsOfStore * rates.l2StoresPerNs)});
}

SmCosts::SmCosts(const Plan& plan, const Workload& work, const DramTraffic& dram,
                 std::span<const MachineInstruction> code, double sms)
    : design(smDesignOf(plan.profile.architecture)),
      rates(plan.profile.rates.value()),
      l2Latency(rates.l2LatencyNs * rates.megahertz / 1e3),
      dramLatency(rates.dramLatencyNs * rates.megahertz / 1e3),
      bulkLatency(bulkLatencyNsOf(rates) * rates.megahertz / 1e3),
      shareOfNs_(sms * rates.megahertz / 1e3),
      unmergedReads_(1 - work.mergedReads),
      wgmmaPerCycle_(wgmmaLanesBehind(wgmmaPerCycleOf(plan.profile))) {
  const auto blocks = static_cast<double>(work.busy.count());
  double tensorRuns = 0;
  for (size_t index = 0; index < code.size(); ++index) {
    if (code[index].kind == MachineKind::Tensor) tensorRuns += work.runs[index];
  }
  if (tensorRuns > 0) {
    if (rates.tensorPerCycle <= 0) fail("the {} has no tensor cores", plan.profile.name);
    double mmaWork = work.flops.tensorWork - work.flops.wgmmaWork;
    if (plan.profile.architecture == 90) {
      // It turns fp8 into f16, and takes 0.7 as long for a product of half the size.
      mmaWork += work.flops.fp8MmaWork;
      mmaWork += kIdleOfSmallMma * std::max(0.0, kWorkOfLargestMma * tensorRuns - mmaWork);
    }
    tensorCycles_ = design.schedulers * mmaWork / tensorRuns / mmaPerCycleOf(plan.profile);
  }
  if (work.flops.wgmmaWork > 0 && wgmmaPerCycle_ <= 0) fail("the {} has no wgmma", plan.profile.name);
  if (work.memory.atomicPasses > 0) {
    atomicPassNs_ =
        std::max(1 / rates.atomicsPerNs, work.hottestAtomics * rates.hotAtomicNs / (blocks * work.memory.atomicPasses));
  }
  const double nsOfByte = dram.nanoseconds(rates) / std::max(dram.bytes(), 1.0);
  for (size_t index = 0; index < work.buffers.size(); ++index) {
    const BufferUse& use = work.buffers[index];
    const double sectors = std::max(blocks * use.sectorsMoved, 1.0);
    const double missed = std::min(1.0, dram.ofBuffers[index] / (kSectorBytes * sectors));
    flows_[{use.region, use.written}] = {.dramCyclesOfSector = shareOfNs_ * nsOfByte * dram.ofBuffers[index] / sectors,
                                         .dramChance = std::min(1.0, missed * (1 + kSharedDramWait))};
  }
}

InstructionCost SmCosts::of(const MachineInstruction& instruction) const {
  InstructionCost cost = ofPipe(instruction);
  cost.issueCycles = static_cast<float>(issueCyclesOf(instruction.kind, cost.pipe));
  return cost;
}

/// The four warps of a group read shared memory together, so each waits for the reads of all.
InstructionCost SmCosts::ofWgmma(const MachineInstruction& instruction) const {
  const double workOfQuarter = 16.0 * 16 * instruction.columns;
  const double cycles =
      design.schedulers * std::max(workOfQuarter / std::max(wgmmaPerCycle_, 1.0),
                                   design.passCycles * sharedBytesOfQuarter(instruction) / kLineBytes);
  return {.pipe = Pipe::Tensor,
          .pipeCycles = static_cast<float>(std::max(cycles, kLeastWgmmaCycles)),
          .latency = static_cast<float>(kWgmmaLatency)};
}

InstructionCost SmCosts::ofPipe(const MachineInstruction& instruction) const {
  const auto onPipe = [&](Pipe pipe, double lanes, double latency = 0) {
    return InstructionCost{.pipe = pipe,
                           .pipeCycles = static_cast<float>(design.schedulers * kWarpSize / lanes),
                           .latency = static_cast<float>(latency)};
  };
  const auto besideSingles = [&](InstructionCost cost, bool sharesLanes) {
    if (sharesLanes) cost.singleCycles = cost.pipeCycles / 2;
    return cost;
  };
  const double singles = lanesBehind(rates.f32PerCycle);
  using enum MachineKind;
  switch (instruction.kind) {
    case Logic: return besideSingles(onPipe(Pipe::Logic, design.logicLanes), design.logicSharesSinglePipe);
    case IntegerMultiply: return besideSingles(onPipe(Pipe::Multiply, design.multiplyLanes), true);
    case WideMultiply: return besideSingles(onPipe(Pipe::Multiply, design.multiplyLanes / 2), true);
    case SingleSum:
    case SingleFma: return onPipe(Pipe::Single, singles);
    case HalfSum:
    case HalfFma: return onPipe(Pipe::Half, design.halfLanes, kSpecialLatency);
    case DoubleSum:
    case DoubleFma: return onPipe(Pipe::Double, lanesBehind(rates.f64PerCycle), design.doubleLatency);
    case Special: return onPipe(Pipe::Special, design.specialLanes, kSpecialLatency);
    case DoubleConversion:
      if (design.doubleConversionLanes < design.specialLanes)
        return onPipe(Pipe::Double, design.doubleConversionLanes, design.doubleLatency);
      return onPipe(Pipe::Special, design.doubleConversionLanes, kSpecialLatency);
    case Tensor:
      return {.pipe = Pipe::Tensor,
              .pipeCycles = static_cast<float>(tensorCycles_),
              .latency = static_cast<float>(kTensorLatency)};
    case WarpgroupProduct: return ofWgmma(instruction);
    case Uniform: return onPipe(Pipe::Uniform, design.logicLanes, kSpecialLatency);
    default: return {.latency = static_cast<float>(kSetUpLatency)};
  }
}

AccessCost SmCosts::of(const TracedAccess& access) const {
  double passes = std::max<double>(access.passes, access.lines);
  if (access.operation == Operation::Load) passes += kFillPasses * access.lines;
  AccessCost cost{.passCycles =
                      static_cast<float>(kPassFactor * std::max(design.passCycles * passes, design.requestCycles))};
  if (access.isRemote) cost.linkCycles = static_cast<float>(remoteCyclesOf(access));
  if (access.sectors == 0) return cost;
  const bool loads = access.operation == Operation::Load;
  L2Work work{.sectors = 1.0 * access.sectors, .storePackets = 1.0 * access.packets};
  (loads ? work.loadedLines : work.storedLines) = access.lines;
  const double nanoseconds = l2Nanoseconds(rates, work) * (loads ? unmergedReads_ : 1);
  cost.l2Cycles = static_cast<float>(shareOfNs_ * std::max(nanoseconds, access.atomicPasses * atomicPassNs_));
  cost.linkCycles = std::max<float>(access.packets, access.atomicPasses);
  if (loads) cost.linkCycles = static_cast<float>(kSectorBytes * access.sectors / design.l2PortBytes);
  if (const auto flow = flows_.find(access.flow()); flow != flows_.end()) {
    cost.dramCycles = static_cast<float>(flow->second.dramCyclesOfSector * access.sectors);
    cost.dramChance = static_cast<float>(1 - std::pow(1 - flow->second.dramChance, access.lines));
  }
  return cost;
}

}  // namespace warpdial::estimate
