// Finds what keeps a kernel's own arrays in local memory. The stack also holds printf's arguments, scalars whose
// addresses are taken, and the scratch space of sin, cos and curand_init; none of those is such an array.
#pragma once

#include "engine/compile/kernel.h"

namespace warpdial {

struct StackArrayUses {
  // At an index that is known only at run time.
  std::vector<const ptx::Instruction*> indexedLoads;
  std::vector<const ptx::Instruction*> indexedStores;
  std::vector<const ptx::Instruction*> passed;  ///< Those that give an array to a function that was not inlined.
};

/// There are none in a function whose arrays ptxas has moved into registers.
StackArrayUses findStackArrayUses(const CompiledKernel& kernel);

}  // namespace warpdial
