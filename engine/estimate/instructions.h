// What PTX instructions cost the SM: its issue slots and pipes, and one warp's wait for its own results.
#pragma once

#include <span>

#include "engine/ptx/module.h"

namespace warpdial::estimate {

/// The work for each of an SM's pipelines, in warp instructions of machine code.
struct Pipes {
  double issue = 0;
  double f32 = 0;
  double integer = 0;
  double f64 = 0;
  double special = 0;
  double shuffles = 0;
  double tensor = 0;  ///< In f16 multiply-adds.
  double flops = 0;   ///< Of one lane, in FP32: 1 for a sum or a product, and 2 for a multiply-add.

  void add(const Pipes& other, double times);
};

Pipes pipesOf(const ptx::Instruction& instruction);

/// Where a load is served.
enum class Level : uint8_t { None, Shared, L1, Beyond };

struct PathStep {
  const ptx::Instruction* instruction = nullptr;
  Level level = Level::None;
  uint8_t passes = 0;  ///< Wavefronts or lines.
};

/// The cycles of a warp that has the SM to itself. Between two branches, an instruction starts when its operands are
/// ready, as ptxas would order them.
double pathCycles(std::span<const PathStep> steps, double beyondL1Cycles);

}  // namespace warpdial::estimate
