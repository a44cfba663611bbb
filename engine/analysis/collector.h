// Turns one tracer's events into totals. The totals of several merge into one report.
#pragma once

#include "engine/analysis/fault_findings.h"
#include "engine/analysis/unwritten_reads.h"
#include "engine/races/race_finder.h"

namespace warpdial {

class Collector : public TraceObserver {
 public:
  Collector(const TraceOptions& options, uint64_t shownBlock, const trace::DeviceMemory& memory)
      : options_(&options), shownBlock_(shownBlock), memory_(&memory), unwrittenReads_(memory) {}

  /// It must be called before the first block.
  void findRaces(const races::RaceFinder::Setup& setup, const std::vector<bool>& writtenRegions);
  races::RaceFinder& races() { return *races_; }

  void beginBlock(uint64_t block) override;
  void endBlock() override { races_->endBlock(); }
  void suspendBlock() override { races_->suspendBlock(); }
  void resumeBlock(uint64_t block) override;
  void onRequest(const Site& site, const Request& request) override;
  bool takesRuns() const override { return block_ != shownBlock_ && !options_->watch; }
  void onRun(const Site& site, const WarpRun& run) override;
  void onFault(const Fault& fault) override;
  void onMerged(int line) override;
  void onTouch(const Touch& touch) override;
  bool wantsPrints() const override { return printed_.size() < kMaxPrintedBytes; }
  void onPrint(std::string_view text) override { printed_ += text; }
  void onWarpSync(unsigned warp, LaneMask lanes, bool ordersWrites) override {
    races_->syncWarp(warp, lanes, ordersWrites);
  }
  void onBlockSync(uint32_t position) override { races_->syncBlock(position); }
  void onArrive(uint64_t object, unsigned warp) override { races_->arrive(object, warp); }
  void onPass(uint64_t object, unsigned warp) override { races_->pass(object, warp); }
  void onFence(unsigned warp, LaneMask lanes, MemoryOrder order) override { races_->fence(warp, lanes, order); }
  void onCommitCopies(unsigned warp, LaneMask lanes) override { races_->commitCopies(warp, lanes); }
  void onWaitForCopies(unsigned warp, LaneMask lanes, unsigned groupsLeft) override {
    races_->waitForCopies(warp, lanes, groupsLeft);
  }
  void onCopiesArrive(uint64_t object, unsigned warp, LaneMask lanes) override {
    races_->copiesArrive(object, warp, lanes);
  }
  bool wantsSteps() const override { return block_ == shownBlock_; }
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
  uint64_t block_ = 0;
  size_t keptRequests_ = 0;
  decltype(TraceReport::steps) steps_;
  std::map<Site, Row> rows_;
  std::vector<std::unique_ptr<Memo>> memos_;
  std::map<std::pair<Fault::Kind, Site>, FaultSummary> faults_;
  std::unique_ptr<races::RaceFinder> races_;
  const std::vector<bool>* writtenRegions_ = nullptr;
  uint64_t sharedExtent_ = 0;  ///< The greatest of the collectors that were absorbed.
  std::set<int> mergedLines_;
  int lastMergedLine_ = -1;
  std::string printed_;
  std::optional<Writer> watched_;
};

}  // namespace warpdial
