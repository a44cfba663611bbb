// The copies, products and waits of one block, and of the others of its cluster, in the order of the trace. That order
// is not time: see pipeline_times.h.
#pragma once

#include "engine/analysis/shared_tile.h"

namespace warpdial {

/// What a warp can wait for: one phase of a barrier, or one committed group. It opens once all its events have ended.
struct PipelineGate {
  enum class Kind : uint8_t { Mbarrier, NamedBarrier, BlockBarrier, ClusterBarrier, Copies, BulkCopies, Products };
  static constexpr uint32_t kNone = ~uint32_t{0};

  Kind kind = Kind::Mbarrier;
  uint64_t address = 0;  ///< Of an mbarrier. For a named barrier, its number.
  uint32_t phase = 0;
};

/// The instructions that a warp runs between two of its events.
struct PipelineWork {
  uint32_t instructions = 0;
  uint32_t tensorCycles = 0;           ///< Of the mma and wmma among them.
  int line = 0;                        ///< Of the first of those, or else of the first load from shared memory.
  std::optional<uint32_t> readFrom{};  ///< The address of that load.
};

struct PipelineEvent {
  enum class Kind : uint8_t {
    BulkLoad,
    AsyncLoad,  ///< A warp's `cp.async` from one buffer, up to its next commit.
    BulkStore,
    Product,  ///< A warp's part of some wgmmas in a row.
    Arrive,
    ArriveAfterCopies,  ///< It happens once the warp's `cp.async` have landed.
    Pass,
    Hang,  ///< A wait for a phase that never ends.
    End,
  };

  Kind kind = Kind::End;
  unsigned rank = 0;
  unsigned warp = 0;
  int line = 0;
  uint32_t gate = PipelineGate::kNone;  ///< The one that it waits for, or helps to open.
  uint32_t amount = 0;                  ///< A copy's bytes, or a product's cycles of one tensor core.
  // The shared memory that a copy moves. A product has only the start of its B.
  unsigned toRank = 0;
  uint32_t address = 0;
  uint32_t endAddress = 0;
  int buffer = kNoRegion;  ///< A copy's global one.
  PipelineWork before{};   ///< Known only in the shown block.

  bool isLoad() const { return kind == Kind::BulkLoad || kind == Kind::AsyncLoad; }
  bool waits() const { return kind == Kind::Pass || kind == Kind::Hang; }
};

struct PipelineLog {
  static constexpr size_t kMostEvents = 1 << 14;

  std::vector<PipelineEvent> events;
  std::vector<PipelineGate> gates;
  std::vector<SharedTile> tiles;  ///< The first that each line copies, or gives to a wgmma.
  unsigned shownRank = 0;
  bool isFull = false;  ///< The later events were left out.
};

}  // namespace warpdial
