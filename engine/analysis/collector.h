// Turns one tracer's events into totals. The totals of several merge into one report.
#pragma once

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/fault_findings.h"
#include "engine/analysis/pipeline_recorder.h"
#include "engine/analysis/unwritten_reads.h"
#include "engine/races/race_finder.h"

namespace warpdial {

class Collector : public TraceObserver {
 public:
  Collector(const TraceOptions& options, uint64_t shownBlock, const trace::DeviceMemory& memory)
      : options_(&options),
        shownBlock_(shownBlock),
        memory_(&memory),
        unwrittenReads_(memory),
        pipeline_(options.onlyComputes ? std::nullopt : std::optional(shownBlock)) {}

  /// It must be called before the first block, unless the trace only computes.
  void findRaces(const races::RaceFinder::Setup& setup, const std::vector<bool>& writtenRegions);
  /// Null if the trace only computes.
  races::RaceFinder* races() { return races_.get(); }

  void beginCluster(std::span<const uint64_t> blocks) override {
    if (races_) races_->beginCluster(blocks);
    pipeline_.beginCluster(blocks);
  }
  void beginBlock(uint64_t block) override;
  void endBlock() override {
    if (races_) races_->endBlock();
  }
  void suspendBlock() override {
    if (races_) races_->suspendBlock();
  }
  void resumeBlock(uint64_t block) override;
  void onRequest(const Site& site, const Request& request) override;
  bool wantsAccesses() const override { return !options_->onlyComputes; }
  bool takesRuns() const override { return block_ != shownBlock_ && !options_->watch; }
  void onRun(const Site& site, const WarpRun& run) override;
  void onFault(const Fault& fault) override;
  void onMerged(int line) override;
  void onTouch(const Touch& touch) override;
  bool wantsPrints() const override { return printedBytes_ < kMaxPrintedBytes; }
  void onPrint(std::string_view text) override;
  void onWarpSync(unsigned warp, LaneMask lanes, bool ordersWrites) override {
    if (races_) races_->syncWarp(warp, lanes, ordersWrites);
  }
  void onBlockSync(uint32_t position) override {
    if (races_) races_->syncBlock(position);
    pipeline_.onBlockSync(position);
  }
  void onArrive(uint64_t object, unsigned warp) override {
    if (races_) races_->arrive(object, warp);
    pipeline_.onArrive(object, warp);
  }
  void onPass(uint64_t object, unsigned warp) override {
    if (races_) races_->pass(object, warp);
    pipeline_.onPass(object, warp);
  }
  void onFence(unsigned warp, LaneMask lanes, MemoryOrder order) override {
    if (races_) races_->fence(warp, lanes, order);
  }
  void onCommitCopies(unsigned warp, LaneMask lanes) override {
    if (races_) races_->commitCopies(warp, lanes);
    pipeline_.onCommitCopies(warp, lanes);
  }
  void onWaitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft) override {
    if (races_) races_->waitForCopies(warp, lanes, groupsLeft);
    pipeline_.onWaitForCopies(warp, lanes, groupsLeft);
  }
  void onCopiesArrive(uint64_t object, unsigned warp, LaneMask lanes) override {
    if (races_) races_->copiesArrive(object, warp, lanes);
  }
  void onMbarrier(const MbarrierEvent& event) override {
    if (races_) races_->onMbarrier(event);
    pipeline_.onMbarrier(event);
  }
  void onBulkCopy(const BulkCopy& copy) override;
  void onProduct(const WarpgroupProduct& product) override {
    if (races_) races_->onProduct(product);
    pipeline_.onProduct(product);
  }
  void onGroup(const GroupEvent& event) override {
    if (races_) races_->onGroup(event);
    pipeline_.onGroup(event);
  }
  void onProxyFence(const Issuer& issuer, Space space) override {
    if (races_) races_->fenceProxy(issuer, space);
  }
  void onClusterArrive(const Issuer& issuer, uint32_t phase, bool releases) override {
    if (races_) races_->arriveAtCluster(issuer, phase);
    pipeline_.onClusterArrive(issuer, phase, releases);
  }
  void onClusterPass(const Issuer& issuer, uint32_t phase) override {
    if (races_) races_->passCluster(issuer, phase);
    pipeline_.onClusterPass(issuer, phase);
  }
  void onRemoteTouch(const Touch& touch, unsigned rank) override {
    if (races_) races_->touchRemote(touch, rank);
  }
  bool wantsSteps() const override { return block_ == shownBlock_ && wantsAccesses(); }
  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override;

  void absorb(Collector& other);
  /// Moves the totals into the report, which must already have its regions.
  void finish(uint64_t staticSharedBytes, TraceReport& report);
  std::vector<FaultSummary> faults() const;
  const UnwrittenReads& unwrittenReads() const { return unwrittenReads_; }

 private:
  struct Row {
    AccessSummary summary;
    std::array<uint64_t, 32> iterations{};  ///< For each warp of the shown block.
    Cost worstKept;
  };

  /// What an instruction last asked for. Most ask for the same pattern again, at another address.
  struct Memo {
    struct Known {
      Cost cost;
      uint64_t usedBytes = 0;
      uint64_t requests = 0;  ///< Those not yet added to the row.
    };
    Site site;
    Row* row = nullptr;
    LaneMask lanes = 0;
    uint32_t step = Request::kUneven;
    LaneAddresses pattern{};    ///< Relative to the first active lane's address.
    uint32_t knownOffsets = 0;  ///< A bit for each offset of that address in its sector.
    std::array<Known, 32> known{};
    // The lowest and the highest of those first addresses, and how far the pattern reaches before and after one.
    AddressReach bases{};
    uint64_t bytesBefore = 0;
    uint64_t bytesAfter = 0;

    /// Adds the requests to the row, and forgets the costs.
    void settle();
  };

  bool countsAgain(const Site& site, uint32_t instruction, uint64_t first, uint32_t step);
  void count(const Site& site, const Request& request);
  void settleMemos();
  void keep(Row& row, const Site& site, const Request& request, Cost cost);

  const TraceOptions* options_;
  uint64_t shownBlock_;
  const trace::DeviceMemory* memory_;
  UnwrittenReads unwrittenReads_;
  PipelineRecorder pipeline_;
  uint64_t block_ = 0;
  size_t keptRequests_ = 0;
  decltype(TraceReport::steps) steps_;
  std::map<Site, Row> rows_;
  BulkCounter bulk_;
  std::vector<std::unique_ptr<Memo>> memos_;
  std::map<std::pair<Fault::Kind, Site>, FaultSummary> faults_;
  std::unique_ptr<races::RaceFinder> races_;
  const std::vector<bool>* writtenRegions_ = nullptr;
  uint64_t sharedExtent_ = 0;  ///< The greatest of the collectors that were absorbed.
  std::set<int> mergedLines_;
  int lastMergedLine_ = -1;
  std::vector<std::pair<uint64_t, std::string>> prints_;  ///< Each with its block.
  size_t printedBytes_ = 0;
  std::optional<Writer> watched_;
};

}  // namespace warpdial
