// Runs a kernel's PTX on the CPU, a block at a time and a warp at a time, with real values.
#pragma once

#include <stop_token>

#include "engine/trace/barriers.h"

namespace warpdial {

class Tracer {
 public:
  /// The launch must be within the GPU's limits.
  Tracer(const Experiment& experiment, const CompiledKernel& kernel, TraceObserver& observer);
  /// For another thread, on the same global memory.
  Tracer(const Tracer& first, TraceObserver& observer);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// False if the block was cut short: by `budget`, in warp instructions, or by writing too much memory. Throws an
  /// Untraceable where a thread reaches an instruction that the tracer does not know.
  bool runBlock(uint64_t block, uint64_t budget, const std::stop_token& stop = {});

  /// Whether a block can see what another did, as through an atomic's result, so that they must run one at a time.
  bool ordersBlocks() const { return code_->ordersBlocks; }
  /// In the units of a budget.
  uint64_t instructions() const { return instructions_; }
  const std::vector<Region>& regions() const { return memory_.regions(); }
  uint64_t staticSharedBytes() const { return memory_.staticSharedBytes(); }
  /// How often each instruction was issued, by any warp of the blocks so far.
  std::vector<std::pair<const ptx::Instruction*, uint64_t>> issued() const;

  uint64_t residentBytes() const { return memory_.residentBytes(); }
  /// Drops what the blocks so far wrote to large buffers. No tracer on this memory may be running.
  void forgetWrites() { memory_.forgetWrites(); }
  /// The first are the experiment's buffers. They may outlive the tracer.
  std::shared_ptr<const std::deque<trace::LazyBuffer>> globals() const { return memory_.globals(); }

 private:
  void makeWarps();
  void startBlock(uint64_t block);

  Launch launch_;
  TraceObserver* observer_;
  trace::Memory memory_;
  std::shared_ptr<const trace::Code> code_;
  std::vector<trace::WarpRunner> warps_;
  trace::Barriers barriers_;
  std::vector<int64_t> entries_;  ///< For each op: the runs of ops that started there, less those that ended before it.
  uint64_t instructions_ = 0;
};

}  // namespace warpdial
