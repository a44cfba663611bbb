// A kernel's machine instructions, as far as their timing goes. They are read from the cubin, with no other tool.
#pragma once

#include "engine/compile/kernel.h"

namespace warpdial {

/// Instructions of one kind use the same part of the SM, at the same rate.
enum class MachineKind : uint8_t {
  Logic,            ///< Integer sums, bits, moves, comparisons and choices: IADD3, LOP3, MOV, FSETP, SEL.
  IntegerMultiply,  ///< IMAD, and VIADD, which shares its pipe.
  WideMultiply,     ///< IMAD.WIDE and IMAD.HI.
  SingleSum,        ///< FADD and FMUL.
  SingleFma,
  HalfSum,
  HalfFma,
  DoubleSum,  ///< DADD, DMUL and DSETP.
  DoubleFma,
  Special,           ///< MUFU, POPC, FLO, BREV, and conversions of 32 bits.
  DoubleConversion,  ///< To or from 64 bits.
  Tensor,
  Uniform,  ///< Once for the whole warp.
  ReadSpecialRegister,
  LoadConstant,
  LoadShared,  ///< LDS and LDSM.
  StoreShared,
  AtomicShared,
  Shuffle,     ///< SHFL, MATCH and REDUX.
  LoadGlobal,  ///< Also through a generic address.
  StoreGlobal,
  AtomicGlobal,
  LoadLocal,
  StoreLocal,
  CopyAsync,  ///< LDGSTS.
  CommitCopies,
  WaitForCopies,  ///< DEPBAR, which ptxas also uses for loads that end in order.
  Texture,
  Barrier,
  Fence,
  WarpgroupProduct,  ///< HGMMA, QGMMA, IGMMA and BGMMA.
  WaitForProducts,   ///< WARPGROUP.DEPBAR.
  BulkCopy,          ///< UTMALDG, UTMASTG, UTMAREDG, UBLKCP and UBLKRED.
  CommitBulkCopies,  ///< UTMACMDFLUSH.
  Mbarrier,          ///< Any SYNCS but a wait.
  WaitAtMbarrier,
  ArriveAtBarrier,  ///< BAR.ARV.
  ArriveAtCluster,
  WaitForCluster,
  Converge,  ///< BSSY, BSYNC, WARPSYNC, and others that only keep order.
  Branch,
  Call,
  Return,
  Exit,
};

constexpr uint32_t kMachineInstructionBytes = 16;
constexpr uint8_t kNoScoreboard = 7;
constexpr uint32_t kUnknownTarget = ~uint32_t{0};  ///< Of a branch through a register.

struct MachineInstruction {
  MachineKind kind = MachineKind::Logic;
  bool isConditional = false;  ///< It has a predicate.
  uint8_t bytes = 0;           ///< That each lane of a load or a store moves.

  // For a WarpgroupProduct. In every type, it takes 32 bytes along K of each row of A and each column of B.
  bool endsGroup = false;   ///< It is the last before a commit.
  uint16_t columns = 0;     ///< Its N.
  uint16_t sharedRows = 0;  ///< How many times it reads 32 bytes of shared memory.

  // ptxas plans the waits. A result that takes a fixed time is covered by `stallCycles`. Any other instruction counts
  // on one of the warp's six scoreboards until it is done, and a later one waits for that scoreboard to be empty.
  uint8_t stallCycles = 0;  ///< Before the warp's next instruction.
  uint8_t resultScoreboard = kNoScoreboard;
  uint8_t operandScoreboard = kNoScoreboard;
  uint8_t waitsFor = 0;  ///< A bit for each scoreboard.

  uint8_t countedScoreboard = 0;  ///< For WaitForCopies: the one that has to fall to `target`.

  uint32_t target = 0;  ///< The index that a branch or a call goes to. For WaitForCopies, the groups that may be left.
  const ptx::Instruction* ptx = nullptr;  ///< What it was made from, where ptxas says so.
  int line = 0;                           ///< As ptx::Instruction::line. One that has none takes its neighbour's.
};

/// In the order of their addresses, so that index * kMachineInstructionBytes is the offset that nvdisasm and CUPTI
/// give. The padding after the last one is left out. It is empty for code older than sm_70, whose encoding differs.
/// The result points into `kernel`.
std::vector<MachineInstruction> readMachineInstructions(const CompiledKernel& kernel);

}  // namespace warpdial
