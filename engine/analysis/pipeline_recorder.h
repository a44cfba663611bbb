// Writes the PipelineLog of one block. It does next to nothing until that block's first asynchronous instruction.
#pragma once

#include <map>
#include <memory>

#include "engine/analysis/pipeline_log.h"
#include "engine/trace/observer.h"

namespace warpdial {

class PipelineRecorder final : public TraceObserver {
 public:
  /// With no block, it records nothing.
  explicit PipelineRecorder(std::optional<uint64_t> shownBlock) : shownBlock_(shownBlock) {}

  void beginCluster(std::span<const uint64_t> blocks) override;
  void beginBlock(uint64_t block) override { resumeBlock(block); }
  void resumeBlock(uint64_t block) override;
  void onFault(const Fault& fault) override;
  // These two need be told only of the shown block. It wants steps for as long as it is recording.
  void onRequest(const Site& site, const Request& request) override;
  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override;

  void onBlockSync(uint32_t position) override;
  void onArrive(uint64_t object, unsigned warp) override;
  void onPass(uint64_t object, unsigned warp) override;
  void onCommitCopies(unsigned warp, LaneMask lanes) override;
  void onWaitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft) override;
  void onMbarrier(const MbarrierEvent& event) override;
  void onBulkCopy(const BulkCopy& copy) override;
  void onProduct(const WarpgroupProduct& product) override;
  void onGroup(const GroupEvent& event) override;
  void onClusterArrive(const Issuer& issuer, uint32_t phase, bool releases) override;
  void onClusterPass(const Issuer& issuer, uint32_t phase) override;

  /// Takes the other's log, if it was the other's tracer that ran the shown block.
  void absorb(PipelineRecorder& other);
  /// Null if the block made no asynchronous copy or product, and waited for no mbarrier.
  std::shared_ptr<const PipelineLog> finish();

 private:
  using Kind = PipelineEvent::Kind;
  using GateKind = PipelineGate::Kind;

  /// The copies or the products that a warp commits in groups.
  struct Groups {
    uint32_t open = PipelineGate::kNone;
    std::vector<uint32_t> committed;  ///< An empty group has the gate of the one before it.
  };

  struct WarpState {
    PipelineWork work;
    int line = 0;
    bool isAtBarrier = false;     ///< Its last instruction was a `bar` or a `barrier`.
    std::vector<size_t> growing;  ///< Its events since the last that was neither a `cp.async` nor a product.
    uint32_t passed = PipelineGate::kNone;
    std::optional<MbarrierEvent> miss;  ///< Its last look at an mbarrier, if that failed.
    uint32_t instructionsAtMiss = 0;
    std::map<GateKind, Groups> groups;
  };

  /// The pieces of one line's `cp.async`, from each warp's first group.
  struct CopiedTile {
    int region = kNoRegion;
    std::map<unsigned, size_t> groupOfWarp;
    std::vector<CopiedPiece> pieces;
  };

  bool isRecording() const { return rank_ && !log_.isFull; }
  bool isInShownBlock() const { return rank_ == log_.shownRank; }
  WarpState& stateOf(unsigned warp) { return warps_[rank_.value() * kWarpSize + warp]; }
  uint32_t newGate(PipelineGate gate);
  uint32_t gateOf(GateKind kind, ClusterAddress at, uint32_t phase);
  uint32_t openGroup(unsigned warp, GateKind kind);
  void commit(unsigned warp, GateKind kind);
  void waitForGroups(unsigned warp, int line, GateKind kind, unsigned groupsLeft);
  void add(PipelineEvent event);
  void pass(unsigned warp, int line, uint32_t gate);
  void noteWait(const MbarrierEvent& event);
  void noteAsyncCopy(const Site& site, const Request& request);
  void notePieces(const Site& site, const Request& request, int buffer);
  bool lacksTile(int line, SharedTile::Origin origin, int buffer) const;

  std::optional<uint64_t> shownBlock_;
  std::vector<uint64_t> blocks_;  ///< Of the shown block's cluster, by rank.
  std::optional<unsigned> rank_;  ///< Of the running block, if it is one of those.
  bool hasStarted_ = false;
  bool hangs_ = false;
  PipelineLog log_;
  std::vector<WarpState> warps_;
  std::map<std::tuple<GateKind, ClusterAddress, uint32_t>, uint32_t> gates_;
  std::array<uint32_t, 16> namedPhases_{};
  std::array<bool, 16> wasPassed_{};
  std::map<const ptx::Instruction*, uint32_t> tensorCycles_;
  // A `cp.async` is a global request, unless it only fills with zeros, and then a shared one.
  Request copySource_{.addresses = {}};
  std::map<uint32_t, int> bufferOfCopy_;
  std::map<std::pair<int, int>, CopiedTile> copiedTiles_;  ///< By line and buffer.
};

}  // namespace warpdial
