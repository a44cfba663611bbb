#include "engine/analysis/report.h"

#include <cmath>
#include <future>
#include <map>

#include "engine/analysis/collector.h"
#include "engine/base/error.h"
#include "engine/trace/tracer.h"

namespace warpdial {
namespace {

constexpr uint64_t kResidentBytes = 16 << 20;  // For each thread.
constexpr uint64_t kKeptBufferBytes = uint64_t{8} << 30;
constexpr uint64_t kWarpsForThread = 512;

/// One core's share of the work.
struct Worker {
  Worker(const Experiment& experiment, const CompiledKernel& kernel, const TraceOptions& options, uint64_t shownBlock)
      : collector(options, shownBlock), tracer(experiment, kernel, collector) {}
  Worker(const Worker& first, const TraceOptions& options, uint64_t shownBlock)
      : collector(options, shownBlock), tracer(first.tracer, collector) {}

  Collector collector;
  Tracer tracer;
  uint64_t blocks = 0;
};

class Run {
 public:
  Run(const Experiment& experiment, const CompiledKernel& kernel, const TraceOptions& options,
      const std::stop_token& stop)
      : experiment_(experiment), kernel_(kernel), options_(options), stop_(stop) {}

  TraceReport trace() {
    const Launch& launch = experiment_.launch;
    report_.shownBlock = std::min(options_.shownBlock, launch.grid.count() - 1);
    sample_ = options_.blocks.empty() ? sampleBlocks(launch.grid, report_.shownBlock) : options_.blocks;
    if (const auto shown = std::ranges::find(sample_, report_.shownBlock); options_.hurry && shown != sample_.end())
      std::iter_swap(sample_.begin(), shown);
    count_ = options_.allBlocks ? launch.grid.count() : sample_.size();
    try {
      workers_.emplace_back(experiment_, kernel_, options_, report_.shownBlock);
      runAll();
    } catch (const Untraceable& problem) {
      if (!options_.tolerant) throw;
      report_.unfollowed = problem.what();
      return std::move(report_);
    }
    gather();
    return std::move(report_);
  }

 private:
  /// In rounds, between which the memory that was written can be given up.
  void runAll() {
    const uint64_t cores = options_.threads != 0 ? options_.threads : std::thread::hardware_concurrency();
    const bool spreads = options_.allBlocks && !workers_.front().tracer.ordersBlocks();
    const uint64_t threads =
        spreads ? std::min(cores, count_ * experiment_.launch.warpsPerBlock() / kWarpsForThread) : 1;
    while (workers_.size() < threads) workers_.emplace_back(workers_.front(), options_, report_.shownBlock);
    while (!halted_ && next_ < count_) {
      std::vector<std::future<void>> others;
      for (size_t i = 1; i < workers_.size(); ++i)
        others.push_back(std::async(std::launch::async, [this, i] { runRound(workers_[i]); }));
      runRound(workers_.front());
      for (std::future<void>& other : others) other.get();
      if (!full_.exchange(false) || next_ >= count_) continue;
      if (options_.keepBuffers)
        fail("what the kernel writes is over the tracer's limit of {}", formatBytes(kKeptBufferBytes));
      workers_.front().tracer.forgetWrites();
    }
  }

  void runRound(Worker& worker) {
    const uint64_t mostBytes =
        worker.tracer.residentBytes() + (options_.keepBuffers ? kKeptBufferBytes / workers_.size() : kResidentBytes);
    const uint64_t batch = workers_.size() > 1 ? divideUp(64, experiment_.launch.warpsPerBlock()) : 1;
    try {
      for (uint64_t first = 0; !halted_ && !full_ && (first = next_.fetch_add(batch)) < count_;) {
        for (uint64_t i = first; i < std::min(first + batch, count_) && !halted_; ++i)
          runBlock(worker, options_.allBlocks ? i : sample_[i]);
        if (worker.tracer.residentBytes() > mostBytes) full_ = true;
      }
    } catch (...) {
      halted_ = true;
      throw;
    }
  }

  /// A whole grid stops at the first block cut short, or an endless loop would cost its budget once for every block.
  void runBlock(Worker& worker, uint64_t block) {
    if (worker.tracer.instructions() >= options_.totalBudget) {
      truncated_ = halted_ = true;
      return;
    }
    ++worker.blocks;
    if (worker.tracer.runBlock(block, options_.blockBudget, stop_)) return;
    truncated_ = true;
    if (options_.allBlocks || options_.hurry) halted_ = true;
  }

  void gather() {
    Worker& first = workers_.front();
    report_.truncated = truncated_;
    report_.regions = first.tracer.regions();
    for (Worker& worker : workers_) {
      report_.tracedBlocks += worker.blocks;
      report_.work += worker.tracer.instructions();
      std::ranges::copy(worker.tracer.issued(), std::back_inserter(report_.issued));
      for (size_t i = 0; i < report_.regions.size(); ++i) {
        Region& region = report_.regions[i];
        region.bytes = std::max(region.bytes, worker.tracer.regions()[i].bytes);
        region.leadBytes = std::max(region.leadBytes, worker.tracer.regions()[i].leadBytes);
      }
      if (&worker != &first) first.collector.absorb(worker.collector);
    }
    first.collector.finish(experiment_.launch, first.tracer.staticSharedBytes(), report_);
    if (options_.keepBuffers) report_.buffers = first.tracer.globals();
  }

  const Experiment& experiment_;
  const CompiledKernel& kernel_;
  const TraceOptions& options_;
  const std::stop_token& stop_;
  TraceReport report_;
  std::vector<uint64_t> sample_;
  uint64_t count_ = 0;
  std::deque<Worker> workers_;
  std::atomic<uint64_t> next_ = 0;
  std::atomic<bool> truncated_ = false;
  std::atomic<bool> halted_ = false;
  std::atomic<bool> full_ = false;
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
  constexpr std::array kKinds{"", "matrix ", "async ", "", ""};
  const std::string text = fmt::format("{}{} {}{}", site.writtenBytes != 0 ? "merged " : "",
                                       site.readOnly ? "read-only" : kSpaceNames[site.space],
                                       kKinds[static_cast<size_t>(site.via)], kOperationNames[site.operation]);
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

Footprint footprintOf(const TraceReport& report, const Launch& launch) {
  const double scale =
      static_cast<double>(launch.grid.count()) / static_cast<double>(std::max<uint64_t>(report.tracedBlocks, 1));
  std::map<std::pair<int, bool>, uint64_t> bytes;
  for (const AccessSummary& access : report.accesses) {
    const Site& site = access.site;
    if (site.region == kNoRegion || report.regions[site.region].space != Space::Global) continue;
    const uint64_t used = site.space == Space::Image ? access.laneBytes : access.usedBytes;
    if (site.operation != Operation::Store) bytes[{site.region, false}] += used;
    if (site.operation != Operation::Load) bytes[{site.region, true}] += used;
  }
  Footprint footprint;
  for (const auto& [key, used] : bytes) {
    const double most =
        std::min(scale * static_cast<double>(used), static_cast<double>(report.regions[key.first].bytes));
    (key.second ? footprint.storedBytes : footprint.loadedBytes) += std::llround(most);
  }
  return footprint;
}

TraceReport traceAndAnalyse(const Experiment& experiment, const CompiledKernel& kernel, const TraceOptions& options,
                            const std::stop_token& stop) {
  const Launch& launch = experiment.launch;
  if (options.allBlocks && launch.grid.count() > kMaxTracedWarps / launch.warpsPerBlock()) {
    fail("the whole grid has {} of {}, over the limit of {} traced warps", counted(launch.grid.count(), "block"),
         counted(launch.warpsPerBlock(), "warp"), grouped(kMaxTracedWarps));
  }
  return Run(experiment, kernel, options, stop).trace();
}

}  // namespace warpdial
