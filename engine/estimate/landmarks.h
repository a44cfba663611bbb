// Chooses the landmarks of a kernel: see machine_graph.h.
#pragma once

#include <span>

#include "engine/compile/machine_instructions.h"

namespace warpdial::estimate {

struct Landmark {
  const ptx::Instruction* instruction = nullptr;
  std::vector<uint32_t> copies;  ///< Indices into the machine code.
  bool isSure = false;           ///< If not, it is integer work, which ptxas may have moved out of a loop.
};

/// Whether it arrives at a barrier of any kind, waits at one, or starts a bulk copy.
constexpr bool isSync(MachineKind kind) {
  return kind == MachineKind::Barrier || kind == MachineKind::BulkCopy ||
         (kind >= MachineKind::Mbarrier && kind <= MachineKind::WaitForCluster);
}

/// At most one for each stretch of PTX. `stretchOf` numbers the stretch of each machine instruction. Where the kernel's
/// syncs are landmarks of their own, none of them is chosen, and a stretch that has one needs no doubtful other.
std::vector<Landmark> chooseLandmarks(const CompiledKernel& kernel, std::span<const MachineInstruction> code,
                                      std::span<const uint32_t> stretchOf, bool marksSyncs);

}  // namespace warpdial::estimate
