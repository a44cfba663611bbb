// Traces an experiment's steps in order, and spreads a launch's blocks over the cores.
#include <atomic>
#include <future>
#include <thread>

#include "engine/analysis/code_advice.h"
#include "engine/analysis/collector.h"
#include "engine/base/error.h"
#include "engine/trace/grid_scheduler.h"

namespace warpdial {
namespace {

constexpr uint64_t kResidentBytes = 16 << 20;  // For each thread, before what was written is forgotten.
constexpr uint64_t kMostKeptBytes = uint64_t{8} << 30;
constexpr uint64_t kWarpsForThread = 512;
/// In a sample, a block and all those that it waits for may use this many blocks' budgets together.
constexpr uint64_t kBudgetsForWaiting = 4;

/// One core's share of the work.
struct Worker {
  Worker(trace::DeviceMemory& memory, Job job, size_t step, const TraceOptions& options, uint64_t shownBlock)
      : collector(options, shownBlock), tracer(memory, job, step, collector), scheduler(tracer, options.blockBudget) {}
  Worker(const Worker& first, const TraceOptions& options, uint64_t shownBlock)
      : collector(options, shownBlock), tracer(first.tracer, collector), scheduler(tracer, options.blockBudget) {}

  Collector collector;
  Tracer tracer;
  GridScheduler scheduler;
};

class LaunchTrace {
 public:
  LaunchTrace(trace::DeviceMemory& memory, Job job, size_t step, const TraceOptions& options,
              const std::stop_token& stop)
      : memory_(memory),
        launch_(std::get<LaunchStep>(job.experiment.steps[step]).launch),
        options_(options),
        stop_(stop) {
    if (options.allBlocks && launch_.grid.count() > kMaxTracedWarps / launch_.warpsPerBlock()) {
      fail("the whole grid has {} of {}, over the limit of {} traced warps", counted(launch_.grid.count(), "block"),
           counted(launch_.warpsPerBlock(), "warp"), grouped(kMaxTracedWarps));
    }
    report_.shownBlock = std::min(options.shownBlock, launch_.grid.count() - 1);
    sample_ = options.blocks;
    if (sample_.empty()) sample_ = sampleBlocks(launch_.grid, report_.shownBlock);
    if (const auto shown = std::ranges::find(sample_, report_.shownBlock);
        options.stopsWhenCutShort && shown != sample_.end())
      std::iter_swap(sample_.begin(), shown);
    count_ = sample_.size();
    if (options.allBlocks) count_ = launch_.grid.count();
    workers_.emplace_back(memory, job, step, options, report_.shownBlock);
  }

  /// In rounds, between which the memory that was written can be given up.
  TraceReport run() {
    const Tracer& tracer = workers_.front().tracer;
    // A flag that was forgotten would leave a later block waiting for ever.
    if (tracer.polls()) memory_.keepAllWrites();
    if (options_.allBlocks && !tracer.ordersBlocks()) addWorkers();
    while (!halted_ && next_ < count_) {
      std::vector<std::future<void>> others;
      for (size_t i = 1; i < workers_.size(); ++i)
        others.push_back(std::async(std::launch::async, [this, i] { runRound(workers_[i]); }));
      runRound(workers_.front());
      for (std::future<void>& other : others) other.get();
      if (!full_.exchange(false) || next_ >= count_) continue;
      memory_.forgetWrites();
      if (memory_.residentBytes() > kMostKeptBytes)
        fail("what the kernel writes is over the tracer's limit of {}", formatBytes(kMostKeptBytes));
    }
    gather();
    return std::move(report_);
  }

 private:
  uint64_t blockAt(uint64_t position) const {
    if (options_.allBlocks) return position;
    return sample_[position];
  }

  void addWorkers() {
    uint64_t cores = options_.threads;
    if (cores == 0) cores = std::thread::hardware_concurrency();
    const uint64_t threads = std::min(cores, count_ * launch_.warpsPerBlock() / kWarpsForThread);
    while (workers_.size() < threads) workers_.emplace_back(workers_.front(), options_, report_.shownBlock);
  }

  void runRound(Worker& worker) {
    const uint64_t mostBytes = worker.tracer.residentBytes() + kResidentBytes;
    uint64_t batch = 1;
    if (workers_.size() > 1) batch = divideUp(64, launch_.warpsPerBlock());
    try {
      for (uint64_t first = 0; !halted_ && !full_ && (first = next_.fetch_add(batch)) < count_;) {
        for (uint64_t i = first; i < std::min(first + batch, count_) && !halted_; ++i) runBlock(worker, blockAt(i));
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
    uint64_t budget = options_.totalBudget - worker.tracer.instructions();
    if (!options_.allBlocks && options_.blockBudget < budget / kBudgetsForWaiting)
      budget = kBudgetsForWaiting * options_.blockBudget;
    if (worker.scheduler.finish(block, budget, stop_)) return;
    truncated_ = true;
    if (options_.allBlocks || options_.stopsWhenCutShort) halted_ = true;
  }

  void gather() {
    Worker& first = workers_.front();
    report_.truncated = truncated_;
    report_.regions = first.tracer.regions();
    for (Worker& worker : workers_) {
      report_.tracedBlocks += worker.scheduler.startedBlocks();
      report_.work += worker.tracer.instructions();
      std::ranges::copy(worker.tracer.issued(), std::back_inserter(report_.issued));
      for (size_t i = 0; i < report_.regions.size(); ++i) {
        Region& region = report_.regions[i];
        region.bytes = std::max(region.bytes, worker.tracer.regions()[i].bytes);
        region.leadBytes = std::max(region.leadBytes, worker.tracer.regions()[i].leadBytes);
      }
      if (&worker != &first) first.collector.absorb(worker.collector);
    }
    first.collector.finish(launch_, first.tracer.staticSharedBytes(), report_);
  }

  trace::DeviceMemory& memory_;
  const Launch& launch_;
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

TraceReport traceSteps(Job job, const TraceOptions& options, const std::stop_token& stop) {
  const Experiment& experiment = job.experiment;
  const auto memory = std::make_shared<trace::DeviceMemory>(job);
  if (options.keepBuffers) memory->keepAllWrites();
  bool whole = runSteps(*memory, job, 0, experiment.shownStep, options, stop);
  TraceReport report = LaunchTrace(*memory, job, experiment.shownStep, options, stop).run();
  std::ranges::move(adviseOnCode(job.shownKernel(), report), std::back_inserter(report.findings));
  if (options.keepBuffers) {
    whole = whole && !report.truncated &&
            runSteps(*memory, job, experiment.shownStep + 1, experiment.steps.size(), options, stop);
    report.memory = memory;
  }
  report.truncated |= !whole;
  return report;
}

}  // namespace

bool runSteps(trace::DeviceMemory& memory, Job job, size_t first, size_t end, const TraceOptions& options,
              const std::stop_token& stop) {
  TraceOptions whole{.allBlocks = true,
                     .blockBudget = options.blockBudget,
                     .totalBudget = options.totalBudget,
                     .threads = options.threads};
  for (size_t i = first; i < end; ++i) {
    if (const auto* copy = std::get_if<CopyStep>(&job.experiment.steps[i])) {
      memory.copy(*copy);
    } else if (!std::get<LaunchStep>(job.experiment.steps[i]).skipped) {
      memory.keepAllWrites();
      const TraceReport report = LaunchTrace(memory, job, i, whole, stop).run();
      if (report.truncated) return false;
      whole.totalBudget -= std::min(report.work, whole.totalBudget);
    }
  }
  return true;
}

TraceReport traceAndAnalyse(Job job, const TraceOptions& options, const std::stop_token& stop) {
  try {
    return traceSteps(job, options, stop);
  } catch (const Untraceable& problem) {
    if (!options.allowsUntraceable) throw;
    TraceReport report;
    report.shownBlock = std::min(options.shownBlock, job.experiment.shown().launch.grid.count() - 1);
    report.unfollowed = problem.what();
    return report;
  }
}

}  // namespace warpdial
