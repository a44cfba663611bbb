// A kernel's machine code as straight stretches, each with the landmarks that it holds.
//
// The tracer runs PTX, and ptxas then unrolls, merges and moves that code. A landmark is one PTX instruction, chosen
// for a stretch of PTX, whose every copy in the machine code stands for one run of that stretch. So a loop that was
// unrolled four times holds its landmark four times, and a warp's list of landmarks tells its way through the code.
#pragma once

#include "engine/compile/machine_instructions.h"
#include "engine/estimate/landmarks.h"

namespace warpdial::estimate {

constexpr uint32_t kNoLandmark = ~uint32_t{0};

struct MachineStretch {
  struct Held {
    uint32_t landmark = 0;
    int copies = 0;
    bool isOptional = false;  ///< It has a predicate, so warps that skip it in the PTX pass here too.
  };

  uint32_t first = 0;
  uint32_t end = 0;
  std::vector<uint32_t> next{};
  std::vector<Held> landmarks{};
  /// Where it ends by calling a routine that has no landmark: the shortest way through that. `next` follows the call.
  std::vector<uint32_t> routine{};
  bool mayExit = false;
  bool isInLoop = false;
};

class MachineGraph {
 public:
  /// Fails where the kernel has no machine code that can be read.
  explicit MachineGraph(const CompiledKernel& kernel);

  const std::vector<MachineInstruction>& code() const { return code_; }
  const std::vector<MachineStretch>& stretches() const { return stretches_; }
  /// The stretches that hold each landmark.
  const std::vector<std::vector<uint32_t>>& places() const { return places_; }

  bool isSure(uint32_t landmark) const { return sure_[landmark]; }
  /// Whether ptxas has made one lane do this atomic for its whole warp.
  bool isAggregated(const ptx::Instruction* atomic) const { return aggregated_.contains(atomic); }
  bool hasAggregatedAtomics() const { return !aggregated_.empty(); }

  /// Whether its warps wait for each other in any way but by all meeting at a barrier, or it has asynchronous work.
  bool hasPhases() const { return hasPhases_; }
  bool has(MachineKind kind) const { return std::ranges::count(code_, kind, &MachineInstruction::kind) > 0; }
  /// In a kernel with phases, each instruction that arrives, waits or copies is a landmark too. A warp passes that one
  /// only where the tracer tells of its event, so a wait is passed once however long it spins.
  uint32_t syncLandmarkOf(const ptx::Instruction* instruction, MachineKind kind) const;

  /// One more than the greatest Instruction::ptxLine.
  size_t ptxLines() const { return landmarkOfLine_.size(); }
  uint32_t landmarkOf(const ptx::Instruction& instruction) const {
    const auto& [chosen, landmark] = landmarkOfLine_[instruction.ptxLine];
    return chosen == &instruction ? landmark : kNoLandmark;
  }

 private:
  void cutIntoStretches();
  void linkStretches();
  void linkCalls();
  void linkTables();
  std::vector<uint32_t> shortestWayToReturn(uint32_t entry) const;
  uint32_t addLandmark(const Landmark& chosen);
  void addSyncLandmarks();

  std::vector<MachineInstruction> code_;
  std::vector<MachineStretch> stretches_;
  std::vector<uint32_t> stretchOf_;  ///< By machine instruction.
  std::vector<std::vector<uint32_t>> places_;
  std::vector<bool> sure_;
  bool hasPhases_ = false;
  std::map<std::pair<int, MachineKind>, uint32_t> syncLandmarks_;  ///< By line of PTX.
  std::set<const ptx::Instruction*> aggregated_;
  std::vector<std::pair<const ptx::Instruction*, uint32_t>> landmarkOfLine_;
};

}  // namespace warpdial::estimate
