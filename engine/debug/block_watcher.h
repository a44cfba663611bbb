// Hears what a stepped block does to memory: it keeps the journal, marks what has been written, and tells of accesses.
#pragma once

#include "engine/debug/lockstep.h"
#include "engine/debug/memory_journal.h"
#include "engine/debug/timeline.h"

namespace warpdial::debug {

class BlockWatcher : public trace::WriteWatcher {
 public:
  /// An access has no step yet, and a line only if it is another block's.
  using Listener = std::function<void(ThreadAccess access)>;
  enum class Wanted : uint8_t { Nothing, WritesOfByte, AllAccesses };

  void attach(SteppedBlock& state, trace::Memory& memory, MemoryJournal& journal);
  /// It must be said again when the state has been replaced.
  void listenFor(Wanted wanted);

  void onWrite(const trace::PendingWrite& write) override;
  void onPoll(const trace::Op& op, const trace::Warp& warp, LaneMask lanes) override;
  void onForget(const trace::Warp& warp, LaneMask lanes, uint64_t address, uint64_t bytes) override;
  void onRequest(const Site& site, const Request& request) override;
  void onFault(const Fault& fault) override;

  Listener listener;
  trace::Location soughtByte;  ///< For Wanted::WritesOfByte.
  /// While this is set, the three below are gathered.
  bool isRecording = true;
  std::vector<Fault> faults;
  PolledWords polled;           ///< By volatile loads, and by atomics that give a value.
  bool sawOtherBlocks = false;  ///< It has polled or updated global memory.

 private:
  bool isOfMate() const { return &memory_->block() != &state_->block.memory; }
  std::optional<trace::Location> asSeenHere(trace::Location location) const;
  void mark(unsigned thread, trace::Location location, uint64_t bytes, bool isWritten);
  void tell(unsigned thread, Operation operation, int region, trace::Location location, unsigned bytes,
            const Contents& before, const Contents& after, int line = 0) const;

  SteppedBlock* state_ = nullptr;
  trace::Memory* memory_ = nullptr;
  MemoryJournal* journal_ = nullptr;
  Wanted wanted_ = Wanted::Nothing;
};

}  // namespace warpdial::debug
