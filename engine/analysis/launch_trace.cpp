#include "engine/analysis/launch_trace.h"

#include <future>
#include <thread>

#include "engine/analysis/async_findings.h"
#include "engine/analysis/code_advice.h"
#include "engine/analysis/messages.h"
#include "engine/analysis/race_findings.h"
#include "engine/analysis/spare_threads.h"
#include "engine/analysis/timed_launches.h"
#include "engine/analysis/triton_wording.h"
#include "engine/analysis/unwritten.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

constexpr uint64_t kResidentBytes = 16 << 20;  // For each thread, before what was written is forgotten.
constexpr uint64_t kMostKeptBytes = uint64_t{8} << 30;
/// Warp instructions. Less work than this is over before another thread has started on it.
constexpr uint64_t kWorkForThread = 40'000;
constexpr uint64_t kWarpsInBatch = 256;
/// Batches are made smaller until each thread has this many, so that all end at about the same time.
constexpr uint64_t kBatchesForThread = 16;
/// Up to this many, every global access of the blocks is kept, and none need be traced twice.
constexpr uint64_t kMostRememberedBlocks = 16;
/// In a sample, a block and all those that it waits for may use this many blocks' budgets together.
constexpr uint64_t kBudgetsForWaiting = 4;

uint64_t residentBlocksOf(Job job, size_t step) {
  if (step != job.experiment.shownStep) return 0;
  return job.experiment.residentBlocks;
}

/// All the blocks of their clusters, with the clusters in the same order.
std::vector<uint64_t> wholeClustersOf(const std::vector<uint64_t>& blocks, const ClusterGrid& grid) {
  if (grid.size() == 1) return blocks;
  std::vector<uint64_t> all;
  std::set<uint64_t> clusters;
  for (const uint64_t block : blocks) {
    const uint64_t cluster = grid.clusterOf(block);
    if (!clusters.insert(cluster).second) continue;
    for (unsigned rank = 0; rank < grid.size(); ++rank) all.push_back(grid.blockOf(cluster, rank));
  }
  return all;
}

/// With clusters, a sample has fewer places in the grid, so that it takes little longer than one of blocks.
std::vector<uint64_t> usualSample(const Launch& launch, uint64_t shownBlock) {
  if (launch.cluster.count() == 1) return sampleBlocks(launch.grid, shownBlock);
  return {0, shownBlock, launch.grid.count() - 1};
}

/// The first line of the kernel that has an instruction.
int firstLineOf(const trace::Code& code) {
  const auto first = std::ranges::find_if(code.ops, [](const trace::Op& op) { return op.line != 0; });
  if (first == code.ops.end()) return 1;
  return first->line;
}

}  // namespace

LaunchTrace::Worker::Worker(trace::DeviceMemory& memory, const LaunchTrace& launch)
    : collector(launch.options_, launch.report_.shownBlock, memory),
      tracer(memory, launch.job_, launch.step_, collector),
      scheduler(tracer, launch.options_.blockBudget, residentBlocksOf(launch.job_, launch.step_)) {}

LaunchTrace::Worker::Worker(const Worker& first, const LaunchTrace& launch)
    : collector(launch.options_, launch.report_.shownBlock, launch.memory_),
      tracer(first.tracer, collector),
      scheduler(tracer, launch.options_.blockBudget) {}

LaunchTrace::LaunchTrace(trace::DeviceMemory& memory, Job job, size_t step, const TraceOptions& options,
                         const std::stop_token& stop)
    : memory_(memory),
      job_(job),
      step_(step),
      launch_(std::get<LaunchStep>(job.experiment.steps[step]).launch),
      clusters_(launch_),
      options_(options),
      stop_(stop) {
  if (options.allBlocks && launch_.grid.count() > kMaxTracedWarps / launch_.warpsPerBlock()) {
    fail("the whole grid has {} of {}, over the limit of {} traced warps", counted(launch_.grid.count(), "block"),
         counted(launch_.warpsPerBlock(), "warp"), grouped(kMaxTracedWarps));
  }
  report_.shownBlock = std::min(options.shownBlock, launch_.grid.count() - 1);
  sample_ = options.blocks;
  if (sample_.empty()) sample_ = usualSample(launch_, report_.shownBlock);
  if (const auto shown = std::ranges::find(sample_, report_.shownBlock);
      options.stopsWhenCutShort && shown != sample_.end())
    std::iter_swap(sample_.begin(), shown);
  sample_ = wholeClustersOf(sample_, clusters_);
  count_ = sample_.size();
  if (options.allBlocks) count_ = clusters_.count();
  if (options.checksGlobalMemory && !options.onlyComputes) coverage_ = std::make_unique<races::GridCoverage>();
  workers_.emplace_back(memory, *this);
}

void LaunchTrace::findRaces(Worker& worker, races::GridCoverage* coverage, bool forgetsBlocks) const {
  if (options_.onlyComputes) return;
  const trace::Code& code = worker.tracer.code();
  std::vector<uint16_t> spareThreads;
  if (coverage != nullptr && job_.experiment.shownModule().language == Language::Python)
    spareThreads = findSpareThreads(job_.kernels[step_]->entry(), code);
  worker.collector.findRaces({.code = &code,
                              .launch = launch_,
                              .spareThreads = std::move(spareThreads),
                              .globals = &worker.tracer.memory().device().map(),
                              .coverage = coverage,
                              .forgetsBlocks = forgetsBlocks,
                              .atomicsHaveOwnBuffers = code.atomicsOrder == trace::AtomicsOrder::Deferred,
                              .driverScratch = worker.tracer.memory().groupScratch()},
                             code.writtenRegions);
}

TraceReport LaunchTrace::run() {
  const Tracer& tracer = workers_.front().tracer;
  forgetsBlocks_ = !tracer.polls() && (options_.allBlocks || count_ > kMostRememberedBlocks);
  // A flag that was forgotten would leave a later block waiting for ever, and a store of the same value would seem new.
  if (tracer.polls() || (coverage_ && !forgetsBlocks_)) memory_.keepAllWrites();
  findRaces(workers_.front(), coverage_.get(), forgetsBlocks_);
  try {
    runBlocks();
  } catch (const Untraceable& problem) {
    if (!options_.allowsUntraceable) throw;
    report_.unfollowed = problem.what();
  }
  if (blocksMetOnSeveralCores()) return runAgainOnOneCore();
  gather();
  if (step_ == job_.experiment.shownStep) addFindings();
  return std::move(report_);
}

/// What such blocks read, and what they leave, depends on which of them came first.
bool LaunchTrace::blocksMetOnSeveralCores() const {
  return workers_.size() > 1 && coverage_ && coverage_->hasSuspects();
}

TraceReport LaunchTrace::runAgainOnOneCore() {
  workers_.clear();
  coverage_.reset();
  if (options_.finishedBlocks != nullptr) *options_.finishedBlocks -= finished_;
  memory_.restart(job_);
  makeInput(memory_, job_, step_, options_, stop_);
  TraceOptions alone = options_;
  alone.threads = 1;
  return LaunchTrace(memory_, job_, step_, alone, stop_).run();
}

void LaunchTrace::noteFinished(uint64_t count) {
  const uint64_t blocks = options_.allBlocks ? count * clusters_.size() : count;
  finished_ += blocks;
  if (options_.finishedBlocks != nullptr) *options_.finishedBlocks += blocks;
}

/// Where the size of the code does not show that more threads are worth their cost, the first block's work may.
void LaunchTrace::runBlocks() {
  Worker& first = workers_.front();
  if (options_.allBlocks && !first.tracer.ordersBlocks()) {
    addWorkers(launch_.grid.count() * launch_.warpsPerBlock() * first.tracer.code().ops.size());
    if (workers_.size() == 1) {
      runBlock(first, clusters_.blockOf(next_++));
      noteFinished(1);
      addWorkers(std::min(first.tracer.instructions(), kWorkForThread) * (count_ - 1));
    }
  }
  runRounds();
}

/// `work` is a guess at the warp instructions that are left.
void LaunchTrace::addWorkers(uint64_t work) {
  static const unsigned kCores = std::thread::hardware_concurrency();
  const uint64_t cores = options_.threads == 0 ? kCores : options_.threads;
  const uint64_t threads = std::min({cores, count_ - next_, work / kWorkForThread});
  while (workers_.size() < threads)
    findRaces(workers_.emplace_back(workers_.front(), *this), coverage_.get(), forgetsBlocks_);
  if (threads <= 1) return;
  batch_ = std::clamp<uint64_t>(count_ / threads / kBatchesForThread, 1, kWarpsInBatch / launch_.warpsPerBlock());
  if (workers_.front().tracer.code().atomicsOrder == trace::AtomicsOrder::Deferred) atomics_.emplace(next_);
}

/// Between two rounds, the memory that was written can be given up.
void LaunchTrace::runRounds() {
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
}

void LaunchTrace::runRound(Worker& worker) {
  const uint64_t mostBytes = worker.tracer.residentBytes() + kResidentBytes;
  try {
    for (uint64_t first = 0; !halted_ && !full_ && (first = next_.fetch_add(batch_)) < count_;) {
      const uint64_t end = std::min(first + batch_, count_);
      std::optional<trace::PendingAtomics> pending;
      if (atomics_) worker.tracer.deferAtomics(&pending.emplace(*atomics_, first, end));
      for (uint64_t i = first; i < end && !halted_; ++i)
        runBlock(worker, options_.allBlocks ? clusters_.blockOf(i) : sample_[i]);
      worker.tracer.deferAtomics(nullptr);
      noteFinished(end - first);
      if (blocksMetOnSeveralCores()) halted_ = true;
      if (worker.tracer.residentBytes() > mostBytes) full_ = true;
    }
  } catch (...) {
    halted_ = true;
    throw;
  }
}

/// A whole grid stops at the first block cut short, or an endless loop would cost its budget once for every block.
void LaunchTrace::runBlock(Worker& worker, uint64_t block) {
  if (worker.tracer.instructions() >= options_.totalBudget) {
    truncated_ = halted_ = true;
    return;
  }
  uint64_t budget = options_.totalBudget - worker.tracer.instructions();
  const uint64_t budgets = kBudgetsForWaiting * clusters_.size();
  if (!options_.allBlocks && options_.blockBudget < budget / budgets) budget = budgets * options_.blockBudget;
  if (worker.scheduler.finish(block, budget, stop_)) return;
  truncated_ = true;
  // Blocks that waited in vain would only do so again for the next one of the sample.
  if (options_.allBlocks || options_.stopsWhenCutShort || worker.scheduler.startedBlocks() > sample_.size())
    halted_ = true;
}

/// Where two blocks that were forgotten have met, the coverage knows only the line of memory. The blocks around it are
/// traced again, on fresh memory, with every access to such lines kept.
void LaunchTrace::examineSuspects() {
  const races::GridCoverage::Suspects suspects = coverage_->suspects();
  if (suspects.lines.empty()) return;
  trace::DeviceMemory memory(job_);
  makeInput(memory, job_, step_, options_, stop_);
  Worker worker(memory, *this);
  races::GridCoverage unused;
  findRaces(worker, &unused, /*forgetsBlocks=*/false);
  races::RaceFinder& finder = *worker.collector.races();
  finder.restrictTo(suspects.lines);
  memory.keepAllWrites();

  // Once one race is certain, the search for more goes on only for a while.
  constexpr uint64_t kWorkAfterARace = 4'000'000;
  std::optional<uint64_t> lastWork;
  const auto goesOn = [&] {
    return worker.tracer.instructions() < lastWork.value_or(UINT64_MAX) && memory.residentBytes() < kMostKeptBytes;
  };
  std::ranges::sort(sample_);
  uint64_t next = 0;
  for (const auto& [first, last] : suspects.blocks) {
    for (next = std::max(next, first); next <= last && goesOn(); ++next) {
      if (!options_.allBlocks) next = *std::ranges::lower_bound(sample_, next);
      worker.scheduler.finish(next, options_.blockBudget, stop_);
      if (!lastWork && finder.racesBetweenBlocks() > 0) lastWork = worker.tracer.instructions() + kWorkAfterARace;
    }
  }
  workers_.front().collector.races()->log().absorb(finder.log());
  if (!lastWork && (suspects.hasMore || !goesOn())) uncheckedFrom_ = firstLineOf(worker.tracer.code());
}

void LaunchTrace::gather() {
  Worker& first = workers_.front();
  report_.truncated = truncated_;
  report_.regions = first.tracer.regions();
  for (Worker& worker : workers_) {
    if (races::RaceFinder* finder = worker.collector.races()) {
      finder->finish(/*wantsCoverage=*/!truncated_ && worker.scheduler.startedBlocks() == launch_.grid.count());
      if (const auto line = finder->gaveUpAt()) uncheckedFrom_ = line;
    }
    report_.tracedBlocks += worker.scheduler.startedBlocks();
    report_.work += worker.tracer.instructions();

    for (size_t i = 0; i < report_.regions.size(); ++i) {
      Region& region = report_.regions[i];
      region.bytes = std::max(region.bytes, worker.tracer.regions()[i].bytes);
      region.leadBytes = std::max(region.leadBytes, worker.tracer.regions()[i].leadBytes);
    }
    if (&worker == &first) continue;
    first.collector.absorb(worker.collector);
    first.tracer.addIssued(worker.tracer);
  }
  report_.issued = first.tracer.issued();
  first.collector.finish(first.tracer.staticSharedBytes(), report_);
  for (AccessSummary& access : report_.accesses) {
    const auto buffer = static_cast<size_t>(access.site.region);
    if (buffer < job_.experiment.buffers.size())
      access.elementBytes = elementBytes(job_.experiment.buffers[buffer].rule.type);
  }
}

void LaunchTrace::addFindings() {
  const bool ended = !report_.truncated && report_.unfollowed.empty();
  if (coverage_ && report_.unfollowed.empty()) examineSuspects();
  Worker& first = workers_.front();
  FindingContext context(job_, first.tracer.code(), report_, memory_.map());
  std::vector<races::Hazard> hazards;
  std::vector<races::AsyncHazard> asyncHazards;
  if (races::RaceFinder* finder = first.collector.races()) {
    hazards = finder->log().hazards();
    asyncHazards = finder->asyncLog().hazards();
  }
  const bool isTriton = job_.experiment.shownModule().language == Language::Python;
  // Triton puts no access in a branch that only some lanes take, so the lanes of a warp make theirs in step.
  const auto isInStep = [](const races::Hazard& one) { return one.withinWarp() && !one.bothStore() && !one.inFlight; };
  if (isTriton) std::erase_if(hazards, isInStep);
  std::vector<FaultSummary> faults = first.collector.faults();
  report_.fatalFault = fatalFaultAmong(faults);
  std::erase_if(faults, [&](const FaultSummary& fault) { return followsFromRace(fault.first, hazards, context); });
  std::vector<Finding> findings = describeFaults(faults, context);
  const auto add = [&](std::vector<Finding> more) { std::ranges::move(more, std::back_inserter(findings)); };
  addAsyncFindings(asyncHazards, hazards, context, findings);
  add(describeHazards(hazards, context));
  add(first.collector.unwrittenReads().describe(context));
  const auto has = [&](FindingKind kind) { return std::ranges::count(findings, kind, &Finding::kind) > 0; };
  // A GPU stops at a copy that it refuses, and so never waits for it.
  const auto isOfWait = [](const Finding& one) {
    return one.kind == FindingKind::Hang || one.kind == FindingKind::BadBarrier || one.kind == FindingKind::Trap;
  };
  if (has(FindingKind::BadCopy)) std::erase_if(findings, isOfWait);
  const bool stops = has(FindingKind::Trap) || has(FindingKind::BadCopy);
  if (coverage_ && ended && !uncheckedFrom_ && report_.tracedBlocks == launch_.grid.count() && !stops)
    add(findUnwritten(*coverage_, context));
  if (uncheckedFrom_)
    findings.push_back({.kind = FindingKind::Incomplete,
                        .line = *uncheckedFrom_,
                        .message = "The kernel's writes are too many and too scattered to be checked whole for races "
                                   "in global memory. Check it on less data."});
  if (!ended && !has(FindingKind::Incomplete) && !has(FindingKind::Hang) && !has(FindingKind::BadCopy))
    findings.push_back({.kind = FindingKind::Incomplete,
                        .line = firstLineOf(context.code),
                        .message = fmt::format("The trace reached its limit after {}. The rest was not checked.",
                                               counted(report_.tracedBlocks, "block"))});
  for (const AccessSummary& access : report_.accesses) {
    if (auto advice = adviseOn(access)) findings.emplace_back(std::move(*advice)).region = access.site.region;
  }
  if (!options_.onlyComputes) add(adviseOnCode(job_.shownKernel(), report_));
  if (isTriton) std::ranges::for_each(findings, wordForTriton);
  report_.findings = std::move(findings);
}

}  // namespace warpdial
