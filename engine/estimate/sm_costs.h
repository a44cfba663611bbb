// For how long an instruction or an access keeps each part of an SM busy, in the SM's cycles.
#pragma once

#include "engine/estimate/dram.h"
#include "engine/estimate/sm_design.h"

namespace warpdial::estimate {

/// Each scheduler has its own of these.
enum class Pipe : uint8_t { None, Logic, Multiply, Single, Half, Double, Special, Tensor, Uniform };
constexpr size_t kPipes = 9;

/// The L1, shared memory and shuffles take turns on one path.
constexpr bool usesDataPath(MachineKind kind) {
  return (kind >= MachineKind::LoadShared && kind <= MachineKind::CopyAsync) || kind == MachineKind::Texture;
}

/// For each distinct address of a load from constant memory.
constexpr double kConstantCycles = 2;

struct InstructionCost {
  Pipe pipe = Pipe::None;
  float issueCycles = 1;
  float pipeCycles = 0;
  float singleCycles = 0;  ///< Some of the f32 lanes also do integer work, and then do none of their own.
  float latency = 0;       ///< For one that counts on a scoreboard, but is no access.
};

/// The L2 and DRAM serve all the SMs, so their cycles are those of one SM's share.
struct AccessCost {
  float passCycles = 0;
  float linkCycles = 0;
  float l2Cycles = 0;
  float dramCycles = 0;
  float dramChance = 0;  ///< That it waits for DRAM.
};

class SmCosts {
 public:
  /// `sms` share the L2 and DRAM.
  SmCosts(const Plan& plan, const Workload& work, const DramTraffic& dram, std::span<const MachineInstruction> code,
          double sms);

  InstructionCost of(const MachineInstruction& instruction) const;
  AccessCost of(const TracedAccess& access) const;

  const SmDesign& design;
  const Rates& rates;
  double l2Latency;
  double dramLatency;
  double bulkLatency;

 private:
  InstructionCost ofWgmma(const MachineInstruction& instruction) const;
  InstructionCost ofPipe(const MachineInstruction& instruction) const;

  struct FlowCost {
    double dramCyclesOfSector = 0;
    double dramChance = 0;
  };

  double shareOfNs_;  ///< The cycles of one SM's share for each nanosecond of the whole GPU's.
  double unmergedReads_;
  double tensorCycles_ = 0;
  double wgmmaPerCycle_;
  double atomicPassNs_ = 0;
  std::map<FlowKey, FlowCost> flows_;
};

struct L2Work {
  double sectors = 0;
  double loadedLines = 0;
  double storedLines = 0;
  double storePackets = 0;
};
double l2Nanoseconds(const Rates& rates, const L2Work& work);

}  // namespace warpdial::estimate
