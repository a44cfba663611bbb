// What was found wrong with mbarriers, bulk copies, wgmma's operands and a cluster's shared memory.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "engine/trace/events.h"

namespace warpdial::races {

/// What makes an access or an arrival on a thread's behalf.
enum class Means : uint8_t { Thread, AsyncCopy, BulkCopy, Product, Arrival };

struct Party {
  uint64_t block = 0;
  unsigned thread = 0;
  int line = 0;  ///< 0 where there is no such party.
  Means means = Means::Thread;
  Operation operation = Operation::Load;
};

struct AsyncHazard {
  /// The comments say who `first` and `second` are.
  enum class Cause : uint8_t {
    // Races.
    EarlyRead,      ///< The writer, and a reader that is meant to come after it.
    EarlyRefill,    ///< The reader, and a writer that is meant to come after it.
    TwoWrites,      ///< One of the two is a bulk copy.
    RemoteRace,     ///< Two threads, of which one reaches into another block.
    StoreInFlight,  ///< A bulk store, and an access to its destination.
    NoProxyFence,   ///< A thread's store, and the wgmma or bulk copy that reads it.
    // Only `first` is set for these.
    Unwritten,
    NotStarted,
    Exited,
    ExitedAtTail,  ///< A pipeline's last release, or the block's own copy.
    // Of an mbarrier.
    SetUpUnseen,      ///< Its set-up, and a use.
    NotSetUp,         ///< A use.
    StrayBytes,       ///< What ended a phase, and a copy that was meant for that phase.
    ExtraArrival,     ///< What ended a phase, and an arrival that was meant for that phase.
    OldParity,        ///< A wait that may pass at once, and the party that it then fails to wait for.
    RunsAhead,        ///< Such a wait, and the second arrival of its warp in one phase of another barrier.
    Lapped,           ///< A wait, and what may end the next phase before it.
    StuckOnBytes,     ///< A wait that never ends, and what said how many bytes to expect.
    StuckOnArrivals,  ///< A wait that never ends, and the last arrival.
    StuckIdle,        ///< A wait for a phase at which nothing arrives, and such a wait on another line.
  };

  Cause cause = Cause::EarlyRead;
  Party first{};
  Party second{};
  uint64_t owner = 0;    ///< The block that has the shared memory.
  uint64_t address = 0;  ///< Of the data, or else of the barrier.
  int globalRegion = kNoRegion;
  // The barrier of the bulk copy of `first`, and that which the reader last waited for. For StuckIdle, the first is
  // that of the other wait, and `actual` its phase.
  std::optional<uint64_t> barrier{};
  std::optional<uint64_t> waitedFor{};
  int thirdLine = 0;          ///< Of the reader's last wait, the barrier's set-up, or the last copy of a phase.
  bool isIssueKnown = false;  ///< `first` has started its work before `second`, but nothing has waited for its end.
  // Bytes or arrivals.
  uint64_t expected = 0;
  uint64_t actual = 0;
  int64_t phase = 0;  ///< That which a wait is for, from 0. It is -1 for parity 1 on a new barrier.
  /// The positions of the waits of `first` and `second`, for StuckIdle.
  std::pair<uint32_t, uint32_t> positions{};
  std::pair<uint64_t, uint64_t> order{};  ///< Its cluster's first block, and how many hazards came before it.

  bool isRace() const { return cause <= Cause::StoreInFlight; }
  bool isStuck() const { return cause >= Cause::StuckOnBytes; }
};

/// Keeps the first example for each cause and pair of lines.
class AsyncLog {
 public:
  void enterCluster(uint64_t firstBlock) { cluster_ = firstBlock; }
  void note(AsyncHazard hazard);
  void absorb(const AsyncLog& other);
  /// In the order in which they were met.
  std::vector<AsyncHazard> hazards() const;

 private:
  void keep(const AsyncHazard& hazard);

  std::map<std::tuple<AsyncHazard::Cause, int, int>, AsyncHazard> found_;
  uint64_t cluster_ = 0;
  uint64_t noted_ = 0;
};

}  // namespace warpdial::races
