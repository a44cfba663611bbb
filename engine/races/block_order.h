// Which earlier accesses happen before what a block's threads do now, by the PTX memory model: program order,
// barriers, and releases that are acquired at a scope which holds both threads.
#pragma once

#include "engine/races/release_graph.h"
#include "engine/trace/observer.h"

namespace warpdial::races {

/// What all the blocks of a launch share.
struct GridOrder {
  ReleaseGraph graph;
  std::unordered_map<uint64_t, ReleaseGraph::Node> flags;  ///< What was released to the device, by global word.
};

/// Why an access is not ordered, where the threads seem to have tried.
enum class Gap : uint8_t {
  NoSync,
  NoRelease,  ///< The later thread has waited on a flag or a lock, but the earlier access was not released to it.
  NoAcquire,  ///< It was released, and the later thread read the flag, but did not acquire it.
};

/// What a warp has acquired is held for all its lanes alike. That can hide a race, and never invents one.
class BlockOrder {
 public:
  explicit BlockOrder(GridOrder& grid) : grid_(&grid) {}

  /// The clock runs on from block to block, so that what an earlier block left in a table needs no clearing.
  void beginBlock(uint32_t block);
  Time now() const { return now_; }
  Time blockStart() const { return blockStart_; }
  Time lastBarrier() const { return lastBarrier_; }
  uint32_t barrierPosition() const { return barrierPosition_; }
  Stamp stamp(uint32_t instruction, unsigned thread) const {
    return {.time = now_, .block = block_, .instruction = instruction, .thread = thread};
  }

  // As for TraceObserver.
  void syncWarp(unsigned warp, LaneMask lanes, bool ordersWrites);
  void syncBlock(uint32_t position);
  /// `home` has the object, or the memory. It is this order, or another of its cluster.
  void arrive(uint64_t object, unsigned warp, BlockOrder& home);
  void pass(uint64_t object, unsigned warp, const BlockOrder& home);
  void fence(unsigned warp, LaneMask lanes, MemoryOrder order);
  /// An atomic or volatile access may hand over what was released, or take it.
  void synchronise(const Touch& touch, const AccessTraits& traits, BlockOrder& home);

  /// Whether `earlier` is ordered before an access that the thread makes now, which may be a strong one.
  bool isOrdered(const Stamp& earlier, Operation operation, unsigned thread, bool isStrong) {
    if (earlier.block == block_ && (earlier.time < lastBarrier_ || earlier.thread == thread)) return true;
    return isOrderedBySync(earlier, operation, thread, isStrong);
  }
  Gap gapBefore(const Stamp& earlier, unsigned thread);

 private:
  using Node = ReleaseGraph::Node;
  using Clock = std::array<Time, kWarpSize>;
  using ByScope = std::array<Node, 2>;

  /// `known[a][b]` is the time before which lane b's accesses are ordered for lane a. `all` is that for the whole warp.
  struct LaneOrder {
    Time all = 0;
    std::vector<Clock> known;
  };
  /// Sets of other threads' accesses. A barrier shares them among its warps.
  struct Knowledge {
    Node acquired = 0;
    /// Released to flags that the warp has read. A volatile or atomic access goes to memory, so it needs no fence to
    /// come after these: CUDA's own examples rely on that.
    Node seen = 0;
    ByScope pending{};   ///< What a fence of each scope would acquire.
    ByScope released{};  ///< What a write to a flag of each scope hands over.
    bool waited = false;

    bool operator==(const Knowledge&) const = default;
  };
  /// A lock that a warp holds, and when it first fenced at each scope since.
  struct Lock {
    uint64_t word = 0;
    Time taken = 0;
    std::array<Time, 2> fenced{};
  };
  struct WarpOrder {
    LaneOrder reads;
    LaneOrder writes;
    Time lastSync = 0;
    Time lastWait = 0;  ///< When it last read a flag or a lock in a loop.
    Clock warps{};      ///< A memo: the time before which each warp's accesses are known to have been acquired.
    Knowledge knowledge;
    std::optional<Lock> lock;
  };

  bool isOrderedBySync(const Stamp& earlier, Operation operation, unsigned thread, bool isStrong);
  void merge(Knowledge& into, const Knowledge& other);
  Node release(unsigned warp, LaneMask lanes, Node earlier);
  Node withoutUnfencedPart(const WarpOrder& warp, Node released, size_t scope);
  void handOver(uint64_t word, Space space, MemoryScope scope, ByScope released);
  void take(uint64_t word, const Touch& touch, const AccessTraits& traits, unsigned lane, const BlockOrder& home);

  GridOrder* grid_;
  uint32_t block_ = 0;
  Time now_ = 1;
  Time blockStart_ = 1;
  Time lastBarrier_ = 1;
  uint32_t barrierPosition_ = 0;
  bool hasKnowledge_ = false;  ///< Otherwise all of it is empty, as in most kernels.
  std::array<WarpOrder, 32> warps_;
  std::unordered_map<uint64_t, Knowledge> objects_;
  std::unordered_map<uint64_t, Node> flags_;  ///< What was released to this block, by shared or global word.
};

}  // namespace warpdial::races
