// Turns one tracer's events into totals. The totals of several merge into one report.
#pragma once

#include "engine/analysis/messages.h"

namespace warpdial {

class Collector : public TraceObserver {
 public:
  Collector(const TraceOptions& options, uint64_t shownBlock) : options_(&options), shownBlock_(shownBlock) {}

  void beginBlock(uint64_t block) override;
  void suspendBlock() override;
  void resumeBlock(uint64_t block) override;
  void onRequest(const Site& site, const Request& request) override;
  bool takesRuns() const override { return block_ != shownBlock_ && !options_->watch; }
  void onRun(const Site& site, unsigned warp, uint32_t instruction, uint64_t first) override;
  void onFault(const Fault& fault) override;
  void onMerged(int line) override;
  void onTouch(const Touch& touch) override;
  bool wantsPrints() const override { return printed_.size() < kMaxPrintedBytes; }
  void onPrint(std::string_view text) override { printed_ += text; }
  void onWarpSync(unsigned warp, LaneMask lanes, bool ordersWrites) override {
    hazards_.syncWarp(warp, lanes, ordersWrites);
  }
  void onBlockSync() override { hazards_.syncBlock(); }
  void onArrive(uint64_t object, unsigned warp) override { hazards_.arrive(object, warp); }
  void onPass(uint64_t object, unsigned warp) override { hazards_.pass(object, warp); }
  bool wantsSteps() const override { return block_ == shownBlock_; }
  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override;

  void absorb(Collector& other);
  /// `report` must already have its regions.
  void finish(const Launch& launch, uint64_t staticSharedBytes, TraceReport& report);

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
  uint64_t block_ = 0;
  size_t keptRequests_ = 0;
  decltype(TraceReport::steps) steps_;
  std::map<Site, Row> rows_;
  std::vector<std::unique_ptr<Memo>> memos_;
  std::map<std::pair<Fault::Kind, Site>, FaultSummary> faults_;
  HazardFinder hazards_;  ///< Of the block that is running, with what was found in those that have ended.
  std::map<uint64_t, HazardFinder> suspendedHazards_;
  std::set<int> mergedLines_;
  int lastMergedLine_ = -1;
  std::string printed_;
  std::optional<Writer> watched_;
};

}  // namespace warpdial
