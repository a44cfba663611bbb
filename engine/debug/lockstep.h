// Runs the threads of one block a line at a time. Those that are furthest behind go first, so that branches meet again.
#pragma once

#include "engine/debug/stepping_code.h"
#include "engine/trace/tracer.h"

namespace warpdial::debug {

/// All the state of a stepped block and of the rest of its cluster, but global memory. A copy is a snapshot.
struct SteppedBlock {
  SteppedBlock(trace::Block started, const SteppingCode& code, const trace::Memory& memory);

  /// The path that the thread is on; null once it has finished.
  const trace::WarpRunner::Path* pathOf(unsigned thread) const;
  bool hasRun(unsigned thread, uint32_t segment) const;
  /// For each of those bytes: whether anything has been stored there. Empty unless they lie in shared or local memory.
  std::span<uint8_t> writtenMarks(trace::Location location, unsigned thread, uint64_t count);
  bool finished() const;
  /// About how much a copy takes.
  uint64_t bytes() const;
  /// Equal for states from which the block would go on in the same way.
  uint64_t hash() const;

  trace::Block block;
  std::vector<LaneMask> ran;  ///< For each segment and warp: the lanes that have ever run it.
  uint64_t localBytes;        ///< Of one thread.
  std::vector<uint8_t> sharedWritten;
  std::vector<uint8_t> localWritten;
  /// For each warp: lanes that go round a loop in vain, and let the others go first.
  std::vector<LaneMask> yielding;
  uint32_t passes = 0;         ///< Of any loop, since lanes last yielded.
  uint32_t vainPasses = 0;     ///< Of loops that may wait, since then or since the last signal.
  bool waits = false;          ///< Some of those that yield do so in such a loop.
  bool signalled = false;      ///< An atomic or a volatile store has just changed memory.
  std::string whyUntraceable;  ///< Set once a thread has come to something that the tracer cannot follow.
};

struct StepOutcome {
  uint32_t position = 0;  ///< Of its first op.
  unsigned depth = 0;
  uint64_t instructions = 0;  ///< With those that the rest of the cluster ran meanwhile.
  bool passedBarrier = false;
  bool stalled = false;  ///< Every thread that can run has been going round a loop.
  bool waits = false;    ///< So, and they may be waiting for another block.
};

class Lockstep {
 public:
  /// The tracer runs the other blocks of the cluster, whenever no thread of this one can go on.
  Lockstep(const SteppingCode& code, SteppedBlock& state, Tracer& tracer)
      : code_(code), state_(state), tracer_(tracer) {}

  /// Brings a block that has just started to its first line.
  void begin();
  /// To be called when the state has been replaced.
  void resume();
  /// False if the block has finished, or if no thread of it can ever go on.
  bool canStep() const { return front() != kNowhere && state_.whyUntraceable.empty(); }
  StepOutcome step();
  /// For each warp: the lanes that ran the last step.
  const std::vector<LaneMask>& members() const { return members_; }

  trace::WarpRunner::BeforeOp beforeOp;

 private:
  static constexpr uint32_t kNowhere = ~uint32_t{0};
  static constexpr uint32_t kOnlyGlue = ~uint32_t{0};

  /// The position of the threads that are furthest behind, of those that can run.
  uint32_t front() const { return std::ranges::min(fronts_); }
  uint32_t frontOf(size_t warp) const;
  /// Null unless the warp has lanes that can run from there.
  const trace::WarpRunner::Path* readyPathAt(size_t warp, uint32_t position) const;
  std::optional<size_t> choosePath(size_t warp, uint32_t statement) const;
  void runSegment(size_t warp, size_t path);
  void runWarp(size_t warp, uint32_t statement);
  void runLine();
  bool continuesLine(uint32_t from, uint32_t next) const;
  void settle();
  bool openBarriers();
  bool waitForCluster();
  void giveUp(const std::string& why);
  void takeLatch(uint32_t latch);
  bool wakeAll();

  const SteppingCode& code_;
  SteppedBlock& state_;
  Tracer& tracer_;
  std::vector<uint32_t> fronts_;  ///< For each warp.
  std::vector<LaneMask> members_;
  std::vector<const trace::Op*> arrivals_;
  bool barrierMayBeFull_ = false;
  StepOutcome outcome_;
};

}  // namespace warpdial::debug
