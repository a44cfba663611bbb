// What a traced block's warps wait for, where they do not simply all meet: mbarriers, named barriers and the cluster's.
#pragma once

#include <cstdint>
#include <vector>

namespace warpdial::estimate {

constexpr int32_t kNoPhase = -1;
constexpr int32_t kNoCopy = -1;

/// A bulk copy that the block makes, or that another block of its cluster makes for it.
struct TracedCopy {
  int32_t access = -1;       ///< In the block's accesses: its side in global memory, if it has one.
  int32_t phase = kNoPhase;  ///< That its bytes count on. A store has none.
  float sharedBytes = 0;
  bool isFromMate = false;
};

/// The tracer has counted the arrivals and the bytes. What is left is which events each phase waits for: it ends when
/// the last of them is done. Phases are numbered through all the block's barriers.
struct SyncEvent {
  enum class Kind : uint8_t {
    Arrival,
    RemoteArrival,    ///< At another block. It stands for that block's arrival here, as a cluster's blocks keep step.
    ArrivalOfCopies,  ///< Once the warp's `cp.async` have landed.
    Copy,
    Wait,
  };

  Kind kind = Kind::Arrival;
  uint32_t landmark = 0;
  uint32_t pass = 0;  ///< Which of its warp's landmark passes it is. One instruction's events have the same.
  int32_t phase = kNoPhase;
  int32_t copy = kNoCopy;
};

struct TracedSyncs {
  std::vector<std::vector<SyncEvent>> events;  ///< By warp, in order.
  /// By warp, for each of its landmark passes: the instructions that the block had run by then.
  std::vector<std::vector<uint32_t>> clocks;
  std::vector<TracedCopy> copies;
  int32_t phases = 0;
};

}  // namespace warpdial::estimate
