// The floating-point work of PTX instructions.
#pragma once

#include "engine/ptx/module.h"

namespace warpdial::estimate {

/// A multiply-add counts 2.
struct FlopCounts {
  double singles = 0;
  double doubles = 0;
  double halves = 0;
  double tensor = 0;
  double tensorWork = 0;  ///< The multiply-adds of f16 that would take the tensor cores as long.
  double wgmmaWork = 0;   ///< The part of that which is of wgmma.
  double fp8MmaWork = 0;  ///< And the part that is of `mma` on fp8, which Hopper turns into f16.

  void add(const FlopCounts& other, double times);
  double all() const { return singles + doubles + halves + tensor; }
};

/// Of an instruction that warps ran `runs` times, with `lanes` active lanes in all.
FlopCounts flopCountsOf(const ptx::Instruction& instruction, double runs, double lanes);

}  // namespace warpdial::estimate
