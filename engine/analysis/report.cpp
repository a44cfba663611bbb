#include "engine/analysis/report.h"

#include <map>
#include <set>

#include "engine/analysis/findings.h"
#include "engine/analysis/sectors.h"
#include "engine/base/error.h"
#include "engine/trace/tracer.h"

namespace warpdial {
namespace {

constexpr size_t kMaxKeptRequests = 1 << 16;

class Collector : public TraceObserver {
 public:
  explicit Collector(uint64_t shownBlock) : shownBlock_(shownBlock) {}

  void beginBlock(uint64_t block) override { block_ = block; }

  void onRequest(const Site& site, const Request& request) override {
    Row& row = rows_[site];
    AccessSummary& summary = row.summary;
    const Cost cost = costOf(site, request);
    if (costsSectors(site.space)) summary.usedBytes += analyseSectors(request, site.bytes).usedBytes;
    ++summary.requests;
    summary.total += cost;
    if (cost.worseThan(summary.worst)) summary.worst = cost;
    summary.laneBytes += uint64_t{site.bytes} * std::popcount(request.lanes);
    if (block_ != shownBlock_) return;
    if (auto& steps = steps_[request.warp]; !steps.empty() && steps.size() < kMaxKeptSteps) {
      steps.back().access = std::make_shared<const Step::Access>(Step::Access{site, request.addresses});
    }

    // Past the limit, only a request that sets a record is kept: the views open on the worst.
    const uint64_t iteration = row.iterations[request.warp]++;
    const bool record = summary.kept.empty() || cost.worseThan(row.worstKept);
    if (record) row.worstKept = cost;
    if (record || ++keptRequests_ <= kMaxKeptRequests) summary.kept.push_back({request, iteration, cost});
  }

  void onFault(const Fault& fault) override {
    ++faults_.try_emplace({fault.kind, fault.site}, FaultSummary{fault, block_, 0}).first->second.count;
  }

  bool wantsSteps() const override { return block_ == shownBlock_; }

  bool onStep(unsigned warp, const ptx::Instruction& instruction, int line, LaneMask lanes) override {
    steps_[warp].push_back({&instruction, line, lanes});
    return steps_[warp].size() < kMaxKeptSteps;
  }

  void finish(const Launch& launch, TraceReport& report) {
    report.steps = std::move(steps_);
    for (auto& [site, row] : rows_) {
      row.summary.site = site;
      if (site.region != kNoRegion) row.summary.buffer = report.regions[site.region].name;
      report.accesses.push_back(std::move(row.summary));
    }
    for (const auto& [key, fault] : faults_) report.findings.push_back(describeFault(fault, launch, report));
    for (const AccessSummary& access : report.accesses) {
      if (auto advice = adviseOn(access)) report.findings.push_back(std::move(*advice));
    }
  }

 private:
  struct Row {
    AccessSummary summary;
    std::array<uint64_t, 32> iterations{};  ///< For each warp of the shown block.
    Cost worstKept;
  };

  uint64_t shownBlock_;
  uint64_t block_ = 0;
  size_t keptRequests_ = 0;
  decltype(TraceReport::steps) steps_;
  std::map<Site, Row> rows_;
  std::map<std::pair<Fault::Kind, Site>, FaultSummary> faults_;
};

}  // namespace

// A contiguous run of words that merely starts inside a sector takes 5 sectors for 4. That is still coalesced.
// A texture's sectors count once for every 8 lanes, which the kernel cannot help.
bool AccessSummary::isCostly() const {
  if (site.space == Space::Texture) return total.ratio() > 4;
  return total.ratio() > (costUnit(site.space) == "sector" ? 4.0 / 3 : 1);
}

std::string AccessSummary::describe() const {
  const std::string_view preposition =
      site.operation == Operation::Store ? "to" : (site.operation == Operation::Load ? "of" : "on");
  const std::string text =
      fmt::format("{} {}", site.readOnly ? "read-only" : kSpaceNames[site.space], kOperationNames[site.operation]);
  return buffer.empty() ? text : fmt::format("{} {} {}", text, preposition, buffer);
}

std::string TraceReport::describeAddress(const Site& site, uint64_t address) const {
  if (site.region == kNoRegion) return fmt::format("address {:#x}", address);
  const Region& region = regions[site.region];
  return fmt::format("byte {} of {}", static_cast<int64_t>(address - region.base), region.name);
}

std::vector<uint64_t> sampleBlocks(Dim3 grid, uint64_t shownBlock) {
  constexpr uint64_t kFew = 4;
  std::set<uint64_t> blocks{0,
                            grid.count() - 1,
                            shownBlock,
                            grid.index({grid.x / 2, grid.y / 2, grid.z / 2}),
                            grid.index({grid.x - 1, 0, 0}),
                            grid.index({0, grid.y - 1, 0})};
  for (uint64_t block = 1; blocks.size() < std::min(kFew, grid.count()); ++block) blocks.insert(block);
  return {blocks.begin(), blocks.end()};
}

TraceReport traceAndAnalyse(const Experiment& experiment, const CompiledKernel& kernel, const TraceOptions& options,
                            const std::stop_token& stop) {
  const Launch& launch = experiment.launch;
  if (options.allBlocks && launch.grid.count() > kMaxTracedWarps / launch.warpsPerBlock()) {
    fail("the whole grid has {} of {}, over the limit of {} traced warps", counted(launch.grid.count(), "block"),
         counted(launch.warpsPerBlock(), "warp"), grouped(kMaxTracedWarps));
  }
  TraceReport report;
  report.shownBlock = std::min(options.shownBlock, launch.grid.count() - 1);
  Collector collector(report.shownBlock);
  Tracer tracer(experiment, kernel, collector);
  auto sample = sampleBlocks(launch.grid, report.shownBlock);
  if (options.hurry) std::iter_swap(sample.begin(), std::ranges::find(sample, report.shownBlock));
  const uint64_t count = options.allBlocks ? launch.grid.count() : sample.size();
  // A whole grid stops at the first block cut short, or an endless loop would cost its budget once for every block.
  for (; report.tracedBlocks < count && !(report.truncated && (options.allBlocks || options.hurry));
       ++report.tracedBlocks) {
    const uint64_t block = options.allBlocks ? report.tracedBlocks : sample[report.tracedBlocks];
    if (!tracer.runBlock(block, options.blockBudget, stop)) report.truncated = true;
  }
  report.regions = tracer.regions();
  collector.finish(launch, report);
  return report;
}

}  // namespace warpdial
