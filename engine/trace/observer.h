// What the tracer tells its observer: accesses, faults, and all that orders one thread's work before another's.
#pragma once

#include "engine/trace/memory_order.h"

#include <optional>
#include <span>

namespace warpdial {

/// An access as the program makes it, whatever ptxas merges it into.
struct Touch {
  const Site& site;
  const Request& request;
  LaneMask silent = 0;  ///< Lanes that write the value that is already there.
  // Only for an atomic or a volatile store. They show where a lock is taken and given back.
  LaneMask sets = 0;    ///< Lanes that find a zero, and leave something else.
  LaneMask clears = 0;  ///< Lanes that leave a zero.
};

/// A whole warp's access to global elements that lie side by side.
struct WarpRun {
  unsigned warp = 0;
  uint32_t instruction = 0;
  uint64_t first = 0;  ///< The first lane's address.
  LaneMask silent = 0;
};

/// An array that an address is known to belong to.
struct Bounds {
  uint64_t base = 0;
  uint64_t bytes = 0;  ///< 0 where no array is known.

  bool excludes(uint64_t address, uint64_t size) const {
    return bytes != 0 && (address < base || address + size > base + bytes);
  }
};

struct Fault {
  enum class Kind : uint8_t {
    OutOfBounds,
    Misaligned,
    Deadlock,  ///< At a barrier that too few threads reach.
    Trap,
    SplitBarrier,
    SkippedBarrier,
    BadCall,  ///< Through a pointer that is no function's.
    UseAfterFree,
    BadFree,
    OutsideMask,     ///< A lane takes part in a shuffle, a vote or a `__syncwarp` whose mask leaves it out.
    UnequalMasks,    ///< Lanes that take part together give different masks.
    AbsentLane,      ///< The mask names a lane that waits somewhere else.
    UndefinedValue,  ///< What a shuffle read from a lane that took no part has reached global memory.
    EndlessWait,     ///< In a loop, for a value in memory.
    EndlessPhase,    ///< For the phase of an mbarrier.
    // These have their details in `expected` and `arrived`: see engine/analysis/warpgroup_findings.cpp.
    AccumulatorInFlight,  ///< It is used before the wait for its wgmma, which is on `otherLine`.
    OperandInFlight,      ///< A register of A is written before that wait.
    BadDescriptor,        ///< A wgmma's matrix reaches outside shared memory.
    PartialWarpgroup,     ///< Not all of a warpgroup's 128 threads run a wgmma or a `setmaxnreg`.
    BadRegisterCount,     ///< `setmaxnreg.inc` asks for fewer registers than the warp has, or `.dec` for more.
    RegisterShortage,     ///< `setmaxnreg.inc` waits for registers that no warp gives up.
    BadCopy,              ///< A bulk copy that the copy engine refuses, or one whose tensor map is none.
    BadRank,              ///< An access to the shared memory of a block that the cluster does not have.
    ClusterDeadlock,      ///< At `barrier.cluster`, which a thread of the block `rank` never reaches.
    CutShort,
    UnknownInstruction,
  };
  Kind kind = Kind::Trap;
  Site site;              ///< Only the line, unless the fault is an access.
  uint32_t position = 0;  ///< Of the op.
  unsigned thread = 0;
  uint64_t address = 0;
  Bounds array{};  ///< On the stack or the heap, where a Region is not one array.
  // A second thread that is involved, and where that one is.
  std::optional<unsigned> otherThread{};
  int otherLine = 0;
  LaneMask mask = 0;
  // For a barrier: its number, and the threads that it wants and has.
  unsigned barrier = 0;
  unsigned expected = 0;
  unsigned arrived = 0;
  std::optional<unsigned> rank{};  ///< Of another block of the cluster: the one that has the address, or `otherThread`.
  uint64_t residentBlocks = 0;  ///< For an endless wait: the GPU is full of this many blocks, and no other can start.
  std::string deed{};  ///< What the thread does, in words that follow its name, where the fields above cannot say it.
  // For an access outside a surface: the place that it names and the surface's size, with x in bytes.
  std::array<int32_t, 3> coordinates{};
  std::array<uint32_t, 3> extent{};
};

// See async_events.h.
struct Issuer;
struct MbarrierEvent;
struct BulkCopy;
struct WarpgroupProduct;
struct GroupEvent;

class TraceObserver {
 public:
  virtual ~TraceObserver() = default;
  virtual void beginBlock(uint64_t block) = 0;
  virtual void endBlock() {}
  /// The block has not ended, but others will run before resumeBlock names it again.
  virtual void suspendBlock() {}
  virtual void resumeBlock(uint64_t /*block*/) {}
  virtual void onRequest(const Site& site, const Request& request) = 0;
  virtual void onFault(const Fault& fault) = 0;

  /// If not, it is told of no request, run or touch.
  virtual bool wantsAccesses() const { return true; }
  /// Asked as each block starts. If so, a WarpRun may be told in place of a request and a touch.
  virtual bool takesRuns() const { return false; }
  virtual void onRun(const Site& /*site*/, const WarpRun& /*run*/) {}

  /// An access that makes no request, because ptxas has merged it into another.
  virtual void onMerged(int /*line*/) {}
  /// Only for the lanes that are in bounds, in shared memory and in the buffers that the kernel may write.
  virtual void onTouch(const Touch& /*touch*/) {}
  virtual bool wantsPrints() const { return false; }
  virtual void onPrint(std::string_view /*text*/) {}

  // What orders the threads of a block. A shuffle or a vote brings lanes together, but does not order their writes.
  virtual void onWarpSync(unsigned /*warp*/, LaneMask /*lanes*/, bool /*ordersWrites*/) {}
  virtual void onBlockSync(uint32_t /*position*/) {}
  /// What a warp did before it arrived at an object is done for every warp that passes that object afterwards.
  virtual void onArrive(uint64_t /*object*/, unsigned /*warp*/) {}
  virtual void onPass(uint64_t /*object*/, unsigned /*warp*/) {}
  virtual void onFence(unsigned /*warp*/, LaneMask /*lanes*/, MemoryOrder /*order*/) {}

  // Asynchronous copies. The tracer makes each at once, but on a GPU it is in flight until its thread waits for it.
  virtual void onCommitCopies(unsigned /*warp*/, LaneMask /*lanes*/) {}
  /// The lanes wait for all their groups of copies but the latest few.
  virtual void onWaitForCopies(unsigned /*warp*/, LaneMask /*lanes*/, unsigned /*groupsLeft*/) {}
  /// The lanes' copies will have landed for whoever passes that object.
  virtual void onCopiesArrive(uint64_t /*object*/, unsigned /*warp*/, LaneMask /*lanes*/) {}

  /// If not, a wgmma computes nothing and lists no reads, and a tensor copy moves nothing unless its elements are
  /// integers of 32 or 64 bits. Both are still told. It is for an observer that only times a launch.
  virtual bool wantsTileValues() const { return true; }

  // These are told whether or not it wants accesses.
  virtual void onMbarrier(const MbarrierEvent& /*event*/) {}
  virtual void onBulkCopy(const BulkCopy& /*copy*/) {}
  virtual void onProduct(const WarpgroupProduct& /*product*/) {}
  virtual void onGroup(const GroupEvent& /*event*/) {}
  /// `fence.proxy.async`, for each space that it covers.
  virtual void onProxyFence(const Issuer& /*issuer*/, Space /*space*/) {}

  // The blocks of a cluster all begin before any of them runs, and then take turns by suspendBlock and resumeBlock.
  /// Before the first of them begins. The blocks are in the order of their ranks. A lone block is no cluster.
  virtual void beginCluster(std::span<const uint64_t> /*blocks*/) {}
  /// After the last of them has ended.
  virtual void endCluster() {}
  /// `barrier.cluster`. A pass has the phase of the arrival before it. The phase counts the times that the whole
  /// cluster has passed it.
  virtual void onClusterArrive(const Issuer& /*issuer*/, uint32_t /*phase*/, bool /*releases*/) {}
  virtual void onClusterPass(const Issuer& /*issuer*/, uint32_t /*phase*/) {}
  /// In place of onTouch, for the shared memory of the block of that rank. The addresses are as that block sees them.
  virtual void onRemoteTouch(const Touch& /*touch*/, unsigned /*rank*/) {}

  /// Asked as each block starts. It then hears of each warp's instructions, each before its request, until it returns
  /// false for that warp.
  virtual bool wantsSteps() const { return false; }
  virtual bool onStep(unsigned /*warp*/, const ptx::Instruction& /*instruction*/, int /*line*/, LaneMask /*lanes*/) {
    return false;
  }
};

}  // namespace warpdial
