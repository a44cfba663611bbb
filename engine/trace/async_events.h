// What the tracer reports of the work that goes on beside the threads: mbarriers, bulk copies (TMA) and wgmma. It does
// such work as it is issued, so an observer must work out for itself how long that would have been in flight.
#pragma once

#include <span>

#include "engine/experiment/buffer.h"
#include "engine/experiment/tensor_map.h"
#include "engine/trace/events.h"

namespace warpdial {

/// The lanes of the running block that an event comes from, and their instruction.
struct Issuer {
  unsigned warp = 0;
  LaneMask lanes = 0;
  int line = 0;
  uint32_t position = 0;  ///< Of the op.
};

/// A byte of a cluster's shared memory.
struct ClusterAddress {
  unsigned rank = 0;     ///< Of the block that has it; 0 where there are no clusters.
  uint64_t address = 0;  ///< As that block sees it.

  auto operator<=>(const ClusterAddress&) const = default;
};

struct MbarrierEvent {
  enum class Kind : uint8_t {
    Init,
    Arrive,
    Expect,    ///< `expect_tx`. As part of an arrival, it comes before the Arrive.
    Complete,  ///< Bytes have landed. It follows the BulkCopy, or the `st.async`, that they are of.
    Pass,      ///< A wait finds that its phase has ended.
    Miss,      ///< A wait finds that it has not.
    Invalidate,
  };
  Kind kind = Kind::Init;
  Issuer issuer{};
  ClusterAddress barrier{};
  /// The phases that had ended before this event. So a Pass at phase 0 has waited for nothing.
  uint32_t phase = 0;
  uint32_t amount = 0;  ///< Arrivals, of all the lanes together, or bytes; for a wait, the parity that it names.
  // What the phase still lacks after the event.
  uint32_t pendingArrivals = 0;
  int32_t pendingBytes = 0;
  bool endsPhase = false;
  bool isRelaxed = false;   ///< An arrival or a wait that is `.relaxed`.
  bool namesState = false;  ///< A wait that names the state that an arrival gave, and not a parity.
  bool drops = false;       ///< An arrival that later phases will not expect.
  bool ofCopies = false;    ///< `cp.async.mbarrier.arrive`. Its amount is 0 unless it is `.noinc`.
};

/// One thread's `cp.async.bulk` or `cp.reduce.async.bulk`. A multicast is told once for each block that it writes.
struct BulkCopy {
  enum class Direction : uint8_t { GlobalToShared, SharedToGlobal, SharedToShared };

  Issuer issuer{};
  Direction direction = Direction::GlobalToShared;
  bool reduces = false;
  bool isSilent = false;  ///< A store that leaves global memory as it was.
  bool repeats = false;   ///< It is a multicast's second or later block, so global memory is not read again.
  uint64_t bytes = 0;     ///< In shared memory, with any fill.
  ClusterAddress from{};  ///< Unless the source is global.
  ClusterAddress to{};    ///< Unless the destination is global.
  std::optional<ClusterAddress> barrier{};  ///< With none, it belongs to the thread's next bulk group.
  int sharedRegion = kNoRegion;
  int globalRegion = kNoRegion;
  std::span<const ByteRange> global{};  ///< The addresses that it moves, without those outside a tensor's bounds.
  const TensorMap* map = nullptr;       ///< Null for a plain copy.
  std::array<int32_t, TensorMap::kMaxRank> coordinates{};
};

/// An operand of a wgmma that lies in the block's shared memory, as its descriptor gives it.
struct SharedMatrix {
  uint64_t start = 0;
  uint32_t leadingBytes = 0;
  uint32_t strideBytes = 0;
  TileSwizzle swizzle = TileSwizzle::None;
  unsigned baseOffset = 0;    ///< The row of 128 bytes, from 0 to 7, at which the swizzle's pattern starts.
  bool isTransposed = false;  ///< M or N runs along its rows, and not K.
  unsigned elementBits = 16;
  int region = kNoRegion;
  std::span<const ByteRange> read{};  ///< What this warp's part of the product reads, ascending.
};

/// One warp's quarter of a wgmma. It belongs to the warp's next wgmma group.
struct WarpgroupProduct {
  Issuer issuer{};
  unsigned n = 0;  ///< M is always 64.
  unsigned k = 0;
  std::optional<SharedMatrix> a{};  ///< Absent where A is in registers.
  SharedMatrix b{};
};

struct GroupEvent {
  enum class Of : uint8_t { BulkCopies, Products };
  enum class Kind : uint8_t { Commit, Wait, WaitForReads };

  Of of = Of::BulkCopies;
  Kind kind = Kind::Commit;
  Issuer issuer{};
  unsigned groupsLeft = 0;  ///< A wait leaves that many of the latest groups in flight.
};

}  // namespace warpdial
