// Runs one block of a launch line by line, forward and back. Tracing is deterministic, so going back is a snapshot and
// a replay.
#pragma once

#include <functional>

#include "engine/debug/timeline.h"
#include "engine/plan/plan.h"
#include "engine/trace/addresses.h"

namespace warpdial::trace {
struct Code;
struct Op;
struct Warp;
}  // namespace warpdial::trace

namespace warpdial::debug {

enum class ThreadStatus : uint8_t {
  Runs,  ///< In the step that is about to run.
  Waits,
  AtBarrier,
  Finished
};

struct ThreadPlace {
  ThreadStatus status = ThreadStatus::Finished;
  int line = 0;  ///< The next that it will run.
};

/// One call that a thread is in.
struct CallFrame {
  const ptx::Function* function = nullptr;
  size_t instruction = 0;  ///< The next to run, or the call that is under way.
  uint32_t id = 0;         ///< For Stepper::readRegister and Stepper::locate.
};

/// Hears a replay.
class ReplayListener {
 public:
  virtual ~ReplayListener() = default;
  virtual void beforeStep(Moment /*step*/) {}
  /// A replay is quicker for a listener that has no use for beforeOp.
  virtual bool wantsOps() const { return true; }
  /// The op is one of Stepper::code. A register of the user's functions has a slot to itself. One of another file's
  /// function may pass its slot on once its value is dead. `lanes` have passed the op's guard.
  virtual void beforeOp(const trace::Op& /*op*/, const trace::Warp& /*warp*/, LaneMask /*lanes*/) {}
  /// Comes after the beforeOp of the op that makes it.
  virtual void onAccess(const ThreadAccess& /*access*/) {}
  /// In place of that, where another block of the cluster writes this one's shared memory.
  virtual void onWriteOfOtherBlock(const ThreadAccess& /*access*/) {}
};

struct StepLimits {
  uint64_t instructions = 20'000'000;  ///< Of the block's warps.
  uint32_t steps = 1'000'000;
  /// Warp instructions for the launches and the blocks that run first, and for the blocks that this one waits for.
  uint64_t otherBlocks = 200'000'000;
  /// The same for the blocks before this one, where the kernel has no atomic or flag through which it could see them.
  uint64_t unseenBlocks = 2'000'000;
};

/// For one thread of the program at a time.
class Stepper {
 public:
  /// Runs the block once to its end, or to a limit, to learn its steps. It then stands at moment 0.
  Stepper(const Plan& plan, uint64_t block, const std::stop_token& stop = {}, const StepLimits& limits = {});
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  const Plan& plan() const;
  uint64_t block() const;
  const std::shared_ptr<const Timeline>& timeline() const;
  const std::vector<Region>& regions() const;
  /// The ops that the block runs, each with the line of its step.
  const trace::Code& code() const;
  /// The lines at which a thread can stop, ascending.
  std::vector<int> linesWithCode() const;

  Moment moment() const;
  void seek(Moment moment);
  /// Seeks `from`, and then runs to `to`.
  void replay(Moment from, Moment to, ReplayListener& listener);

  // These hold for the whole timeline, and leave the moment as it is.
  bool runsIn(Moment step, unsigned thread) const;
  /// The step in which the thread runs the line for the Nth time, from 1.
  std::optional<Moment> findVisit(unsigned thread, int line, uint64_t nth) const;
  /// The first access for which `matches` is true, among the steps of that line.
  std::optional<ThreadAccess> findAccess(int line, const std::function<bool(const ThreadAccess&)>& matches);
  /// The latest write to that byte before a moment: by the block or, in its shared memory, by another of its cluster.
  std::optional<ThreadAccess> findLastWrite(int region, int64_t offset, Moment before);
  /// The step in which the thread faults on that line, or gets stuck there.
  std::optional<Moment> findFault(unsigned thread, int line) const;

  // These are of the present moment.
  ThreadPlace placeOf(unsigned thread) const;
  /// The innermost first. None once the thread has finished.
  std::vector<CallFrame> framesOf(unsigned thread) const;
  /// By its name in the PTX, such as "%r5". Absent where the thread has yet to write it, in this call and in
  /// this pass of a loop.
  std::optional<uint64_t> readRegister(unsigned thread, const CallFrame& frame, const std::string& name) const;
  /// A variable or a parameter of the PTX, such as "__local_depot0". Absent for a parameter of the kernel, unless the
  /// kernel takes its address.
  std::optional<trace::Location> locate(const CallFrame& frame, const std::string& name) const;
  /// The bytes of one of the kernel's parameters, by its name in the PTX. Empty for any other name.
  std::span<const std::byte> kernelParameter(const std::string& name) const;

  enum class Read : uint8_t { Done, Unwritten, OutOfBounds };
  /// Unwritten is said of shared and local bytes that nothing has stored yet.
  Read read(trace::Location location, unsigned thread, std::span<std::byte> out) const;
  /// For a generic address as the block's threads hold it, which may point into another block of the cluster.
  Read readThrough(uint64_t pointer, unsigned thread, std::span<std::byte> out) const;
  /// The block's, in its cluster.
  unsigned rank() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace warpdial::debug
