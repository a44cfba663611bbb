// Writes down what one traced block does, as a TracedBlock.
#pragma once

#include <unordered_set>

#include "engine/analysis/costs.h"
#include "engine/estimate/sync_recorder.h"
#include "engine/trace/observer.h"

namespace warpdial::estimate {

/// Thrown through the tracer once a block has made as many requests as there is time for.
struct Enough : std::exception {};

/// Of a cluster it follows one block, and hears of the others only what they copy into that one.
class BlockObserver : public TraceObserver {
 public:
  BlockObserver(const MachineGraph& graph, unsigned warps);

  /// Before the tracer starts that block, which has that rank in its cluster.
  void follow(uint64_t block, unsigned rank);

  void beginBlock(uint64_t block) override { isFollowed_ = block == followed_; }
  void resumeBlock(uint64_t block) override { isFollowed_ = block == followed_; }
  void onRequest(const Site& site, const Request& request) override;
  void onFault(const Fault& fault) override;
  void onBlockSync(uint32_t position) override;
  bool wantsSteps() const override { return isFollowed_ && (followsWarps || graph_.hasAggregatedAtomics()); }
  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override;

  // These are in block_observer_syncs.cpp.
  bool wantsTileValues() const override { return !hasWgmma_; }
  void onMbarrier(const MbarrierEvent& event) override;
  void onBulkCopy(const BulkCopy& copy) override;
  void onArrive(uint64_t object, unsigned warp) override;
  void onPass(uint64_t object, unsigned warp) override;
  void onClusterArrive(const Issuer& issuer, uint32_t phase, bool releases) override;
  void onClusterPass(const Issuer& issuer, uint32_t phase) override;

  TracedBlock finish();

  bool followsWarps = false;  ///< If not, it notes only which lines the block touches, and its atomics.
  int64_t allowance = 0;      ///< A request takes 1, and each of its lines 2.

 private:
  struct WarpState {
    const ptx::Instruction* instruction = nullptr;
    LaneMask lanesAtLandmark = 0;
  };
  struct Runs {
    const ptx::Instruction* instruction = nullptr;
    uint64_t warps = 0;
    uint64_t lanes = 0;
  };

  /// The last request of one instruction to shared or constant memory, with its addresses from the first lane's on.
  struct Pattern {
    LaneMask lanes = 0;
    uint64_t alignment = 0;
    std::array<uint32_t, kWarpSize> offsets{};
    Cost cost{};
  };

  /// The bulk copy that is being told, once for each block that it writes.
  struct ToldCopy {
    int region = kNoRegion;
    std::vector<ByteRange> global{};
    unsigned blocks = 0;
    int32_t access = kNoAccess;  ///< Once it has proved to concern the followed block.
    TracedAccess whole{};
  };

  bool recordsSyncs() const { return followsWarps && graph_.hasPhases(); }
  void addBulkAccess(const BulkCopy& copy);
  void listLinesOfCopy(FlowKey flow, double bytes);
  void onUncached(const Site& site, const Request& request, TracedAccess& access);
  uint32_t indexOfLine(uint64_t number, int region);
  void onCached(const Site& site, const Request& request, TracedAccess& access);
  void onLocal(const Site& site, const Request& request, TracedAccess& access);
  void onAtomic(const Request& request, TracedAccess& access);

  const MachineGraph& graph_;
  std::vector<WarpState> warps_;
  std::vector<Runs> runs_;           ///< By Instruction::ptxLine.
  std::vector<uint32_t> lineTable_;  ///< An open hash table of indices into the block's lines, plus 1.
  std::vector<Pattern> patterns_;    ///< By Request::instruction.
  TracedBlock block_;
  SyncRecorder syncs_;
  bool hasWgmma_;
  uint64_t followed_ = 0;
  unsigned rank_ = 0;
  bool isFollowed_ = false;  ///< The block that is running.
  ToldCopy told_;
  std::unordered_set<uint64_t> copiedFrom_;  ///< The first address of each bulk copy, with bit 0 set for a store.
};

}  // namespace warpdial::estimate
