#include "engine/schedule/grid_check.h"

#include "engine/analysis/timed_launches.h"
#include "engine/analysis/traffic.h"
#include "engine/base/error.h"
#include "engine/platform/system.h"
#include "engine/schedule/rest.h"

namespace warpdial {
namespace {

constexpr std::chrono::milliseconds kRest{200};
constexpr uint64_t kMostListedBlocks = 1 << 22;
/// Other blocks may do more work than the sample's. Past this many times the limit, the check is cut short.
constexpr uint64_t kOverrun = 4;

CheckLimits limitsFor(const Manifest& manifest) {
  constexpr unsigned kMostThreads = 8;
  CheckLimits limits;
  limits.threads = std::clamp(std::thread::hardware_concurrency(), 2U, kMostThreads + 1) - 1;
  // The catalogue's grids are huge and its kernels are tested, so they do not get a core for half a minute.
  if (manifest.isBuiltIn()) {
    limits.instructions /= 20;
    limits.touchedBytes /= 4;
  }
  return limits;
}

/// How many blocks fit in the limits, if they are like the sample's. It may be more than the grid has.
uint64_t affordableBlocks(const Result& sample, uint64_t instructions, uint64_t touchedBytes) {
  const Launch& launch = sample.plan.launch();
  const uint64_t workOfBlock = 1 + sample.trace.work / std::max<uint64_t>(sample.trace.tracedBlocks, 1);
  uint64_t blocks = std::min(instructions / workOfBlock, kMaxTracedWarps / launch.warpsPerBlock());
  const Footprint footprint = footprintOf(sample.trace, launch);
  if (const uint64_t bytes = footprint.loadedBytes + footprint.storedBytes; bytes > touchedBytes) {
    const double share = static_cast<double>(touchedBytes) / static_cast<double>(bytes);
    blocks = std::min(blocks, static_cast<uint64_t>(share * static_cast<double>(launch.grid.count())));
  }
  return blocks;
}

/// What is left for the shown launch if the others are traced whole. All that they write must then be kept.
uint64_t instructionsBesideOthers(const Result& sample, uint64_t instructions, uint64_t touchedBytes) {
  const TraceReport& trace = sample.trace;
  if (trace.otherLaunches.empty()) return instructions;
  for (const OtherLaunch& other : trace.otherLaunches) {
    if (other.blocks > kMaxTracedWarps / launchAt(sample.plan.experiment, other.step).launch.warpsPerBlock()) return 0;
  }
  const double work = workOfOtherLaunches(trace);
  const uint64_t bytes = bytesBothWays(footprintOfLaunches(trace, sample.plan.launch()));
  if (work >= static_cast<double>(instructions) || bytes > touchedBytes) return 0;
  return instructions - static_cast<uint64_t>(work);
}

GridCheck check(const Result& sample, TraceOptions options, std::atomic<uint64_t>& finishedBlocks,
                const std::stop_token& stop) {
  options.finishedBlocks = &finishedBlocks;
  try {
    TraceReport report = combineFindings(sample.trace, traceAndAnalyse(sample.plan.job(), options, stop));
    return {.report = std::make_shared<const TraceReport>(std::move(report))};
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return {.problem = error.what()};
  }
}

}  // namespace

TraceOptions checkOptionsFor(const Result& sample, const CheckLimits& limits) {
  const Dim3 grid = sample.plan.launch().grid;
  TraceOptions options{.shownBlock = sample.trace.shownBlock,
                       .stopsWhenCutShort = true,
                       .allowsUntraceable = true,
                       .totalBudget = kOverrun * limits.instructions * limits.threads,
                       .threads = limits.threads};
  const uint64_t left = instructionsBesideOthers(sample, limits.instructions * limits.threads, limits.touchedBytes);
  options.allBlocks = affordableBlocks(sample, left, limits.touchedBytes) >= grid.count();
  if (options.allBlocks) return options;
  // Chosen blocks are traced on one thread. Neighbours are the likeliest to race, and the last ones to overrun.
  const uint64_t count =
      std::min({affordableBlocks(sample, limits.instructions, limits.touchedBytes), kMostListedBlocks, grid.count()});
  const uint64_t firstEnd = count / 2;
  const uint64_t lastStart = grid.count() - count / 2;
  for (uint64_t block = 0; block < firstEnd; ++block) options.blocks.push_back(block);
  for (const uint64_t block : sampleBlocks(grid, options.shownBlock)) {
    if (block >= firstEnd && block < lastStart) options.blocks.push_back(block);
  }
  for (uint64_t block = lastStart; block < grid.count(); ++block) options.blocks.push_back(block);
  return options;
}

TraceReport combineFindings(const TraceReport& sample, TraceReport check) {
  TraceReport report;
  report.findings = std::move(check.findings);
  report.regions = std::move(check.regions);
  report.tracedBlocks = std::max(check.tracedBlocks, sample.tracedBlocks);
  report.otherLaunches = std::move(check.otherLaunches);
  report.lacksInput = check.lacksInput;
  report.truncated = check.truncated;
  report.unfollowed = std::move(check.unfollowed);
  if (!report.truncated && report.unfollowed.empty()) return report;
  for (const Finding& finding : sample.findings) {
    const auto isSame = [&](const Finding& other) { return other.kind == finding.kind && other.line == finding.line; };
    if (std::ranges::none_of(report.findings, isSame)) report.findings.push_back(finding);
  }
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  return report;
}

void GridChecker::start(std::shared_ptr<const Result> sample, std::function<bool()> mustWait, Listener listener) {
  stop();
  const Plan& plan = sample->plan;
  const TraceReport& trace = sample->trace;
  if (trace.truncated || !trace.unfollowed.empty() || tallyBlocks(trace, plan.launch()).isWhole() ||
      !plan.manifest->launchesKernel())
    return;
  const std::string launch = fmt::format("{} {} {}", plan.experiment.hash(), plan.kernel->key, trace.shownBlock);
  if (const std::scoped_lock lock(mutex_); finished_.manifest == plan.manifest && finished_.launch == launch) {
    listener(finished_.check);
    return;
  }
  const auto finishedBlocks = std::make_shared<std::atomic<uint64_t>>(0);
  listener({.finishedBlocks = finishedBlocks});
  worker_.submit([this, sample = std::move(sample), mustWait = std::move(mustWait), listener = std::move(listener),
                  launch, finishedBlocks](const std::stop_token& cancel) {
    lowerThreadPriority();
    rest(kRest, cancel);
    while (mustWait()) rest(kRest, cancel);
    TraceOptions options = checkOptionsFor(*sample, limitsFor(*sample->plan.manifest));
    const uint64_t planned = options.allBlocks ? sample->plan.launch().grid.count() : options.blocks.size();
    listener({.finishedBlocks = finishedBlocks, .plannedBlocks = planned});
    const GridCheck ended = check(*sample, std::move(options), *finishedBlocks, cancel);
    {
      const std::scoped_lock lock(mutex_);
      finished_ = {.manifest = sample->plan.manifest, .launch = launch, .check = ended};
    }
    listener(ended);
  });
}

}  // namespace warpdial
