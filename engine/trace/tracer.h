// Runs the blocks of one launch on one CPU thread, a warp at a time, from its PTX and with real values. Which block
// runs when is for the caller to say: see GridScheduler.
#pragma once

#include <stop_token>

#include "engine/trace/block.h"
#include "engine/trace/call_map.h"

namespace warpdial {

namespace trace {
class ClusterTurns;
}

/// In a launch with clusters, a Block stands for its whole cluster in all the functions that take one.
class Tracer {
 public:
  /// For the launch that is that step of the job. It must be within the GPU's limits. `calls` is filled in
  /// unless it is null.
  Tracer(trace::DeviceMemory& memory, Job job, size_t step, TraceObserver& observer, trace::CallMap* calls = nullptr);
  /// The same launch, for another thread.
  Tracer(const Tracer& first, TraceObserver& observer);
  Tracer(const Tracer&) = delete;
  Tracer& operator=(const Tracer&) = delete;

  /// Blocks that are made from now on run this form of the code: see running_code.h.
  void setRunningCode(std::shared_ptr<const trace::Code> running);

  /// Making a block's registers takes time, so one that has ended can be started again as another.
  trace::Block makeBlock();
  void start(trace::Block& block, uint64_t index);

  enum class OnWait : uint8_t { Return, KeepSpinning };
  /// Runs the block that was last started or resumed, for about `budget` warp instructions at most. Throws an
  /// Untraceable where a thread reaches an instruction that the tracer does not know.
  trace::BlockTurn run(trace::Block& block, uint64_t budget, OnWait onWait, const std::stop_token& stop = {});

  // Between these two, other blocks may run.
  void suspend() { observer_->suspendBlock(); }
  void resume(const trace::Block& block);

  // As in stalls.h, for the block that was last started or resumed.
  void runLanesAhead(trace::Block& block);
  std::optional<Fault> findEndlessWait(trace::Block& block);
  // Both tell the observer why that block will not be run to its end.
  void reportFault(const Fault& fault) { observer_->onFault(fault); }
  void reportCutShort(const trace::Block& block);

  const trace::Code& code() const { return *code_; }
  const trace::Memory& memory() const { return memory_; }
  trace::Memory& memory() { return memory_; }
  const Launch& launch() const { return launch_; }
  /// Whether a block can wait for another.
  bool polls() const { return code_->polls; }
  /// Whether the order of blocks shows in the result, so that they must all run on one thread.
  bool ordersBlocks() const {
    return code_->polls || code_->allocates || code_->readsClock || code_->atomicsOrder == trace::AtomicsOrder::OneCore;
  }
  /// Until this is called with null, global atomics go there.
  void deferAtomics(trace::PendingAtomics* pending) { memory_.deferAtomics(pending); }
  uint64_t registerBytesOfBlock() const;

  /// The work done by all blocks so far, in the units of a budget.
  uint64_t instructions() const { return instructions_; }
  const std::vector<Region>& regions() const { return memory_.regions(); }
  uint64_t staticSharedBytes() const { return memory_.staticSharedBytes(); }
  /// How often each instruction was issued, by any warp of the blocks so far.
  std::vector<std::pair<const ptx::Instruction*, uint64_t>> issued() const;
  /// Counts what another tracer of the launch has issued as its own too.
  void addIssued(const Tracer& other);
  /// The size of the pages that this tracer has made.
  uint64_t residentBytes() const { return memory_.residentBytes(); }

 private:
  friend class trace::ClusterTurns;

  // These three know nothing of a block's mates.
  trace::Block makeOneBlock();
  void startOneBlock(trace::Block& block, uint64_t index);
  uint64_t runRound(trace::Block& block);

  Launch launch_;
  TraceObserver* observer_;
  trace::Memory memory_;
  std::shared_ptr<const trace::Code> code_;
  std::shared_ptr<const trace::Code> running_;  ///< See running_code.h.
  std::vector<int64_t> entries_;  ///< For each op: the runs of ops that started there, less those that ended before it.
  std::vector<const trace::Op*> arrivals_;
  uint64_t instructions_ = 0;
};

}  // namespace warpdial
