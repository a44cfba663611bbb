// Gives each event of a PipelineLog a time, from what must wait for what and a few round costs. The times show the
// shape of a pipeline. They are no estimate of a kernel's speed: the block has its SM and all bandwidth to itself.
#pragma once

#include "engine/analysis/pipeline_log.h"

namespace warpdial {

/// In cycles. Any other instruction takes one.
struct PipelineCosts {
  static constexpr unsigned kCopyLatency = 600;
  static constexpr unsigned kCopyBytesPerCycle = 64;
  static constexpr unsigned kBarrierLatency = 20;
  static constexpr unsigned kTensorCores = 4;             ///< Warp w uses core w % 4.
  static constexpr unsigned kHalfProductsPerCycle = 512;  ///< The 16-bit multiply-adds of one core.
};

struct ProductShape {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
};
/// From a modifier such as `m16n8k16`.
std::optional<ProductShape> shapeOfMatrices(const ptx::Instruction& instruction);

/// Of one tensor core. 0 for a wmma that only loads or stores.
uint32_t tensorCyclesOf(const ptx::Instruction& mma);
uint32_t tensorCyclesOf(const WarpgroupProduct& product);

struct EventTime {
  double workStart = 0;  ///< Of the instructions before the event.
  double reached = 0;    ///< When the warp comes to it.
  double start = 0;      ///< Later, for a product whose tensor core is busy.
  double end = 0;
  std::optional<size_t> cause{};  ///< For a wait: the event that opens its gate.
};

/// One for each event.
std::vector<EventTime> timeEvents(const PipelineLog& log);

}  // namespace warpdial
