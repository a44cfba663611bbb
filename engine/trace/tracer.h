// Runs a kernel's PTX on the CPU, a block at a time and a warp at a time, with real values.
#pragma once

#include <stop_token>
#include <vector>

#include "engine/trace/warp_runner.h"

namespace warpdial {

class Tracer {
 public:
  /// The launch must be within the GPU's limits.
  Tracer(const Experiment& experiment, const CompiledKernel& kernel, TraceObserver& observer);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// False if the block was cut short: by `budget`, in warp instructions, or by writing too much memory. Fails where
  /// a thread reaches an instruction that the tracer does not know.
  bool runBlock(uint64_t block, uint64_t budget, const std::stop_token& stop = {});

  uint64_t instructions() const { return instructions_; }
  const std::vector<Region>& regions() const { return memory_.regions(); }

  /// True once earlier blocks' writes were dropped to bound memory; `readBuffer` then shows only later ones.
  bool forgotWrites() const { return forgotWrites_; }
  void readBuffer(size_t buffer, uint64_t offset, std::span<std::byte> out) const;

 private:
  static constexpr unsigned kBarriers = 16;

  void startBlock(uint64_t block);
  unsigned barrierOf(trace::WarpRunner& runner, const trace::Op& op) const;
  bool releaseBarriers();
  void release(const std::vector<trace::WarpRunner*>& waiting);
  void breakDeadlock();

  Launch launch_;
  TraceObserver* observer_;
  trace::Memory memory_;
  trace::Code code_;
  std::vector<trace::WarpRunner> warps_;
  std::array<unsigned, kBarriers> arrived_{};  ///< Warps that arrived without waiting.
  uint64_t instructions_ = 0;
  bool forgotWrites_ = false;
};

}  // namespace warpdial
