#include "engine/analysis/sequence_trace.h"

#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/launch_trace.h"
#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

/// The views would take its threads, blocks and shared arrays for those of the shown launch, so only its words keep
/// them.
Finding ofOtherLaunch(const Finding& finding, const std::string& kernel, size_t buffers) {
  Finding other{.kind = finding.kind,
                .line = finding.line,
                .message = fmt::format("In the launch of {}: {}", kernel, finding.message),
                .otherLine = finding.otherLine,
                .space = finding.space,
                .moreLines = finding.moreLines,
                .otherKernel = kernel};
  if (static_cast<size_t>(finding.region) < buffers) other.region = finding.region;
  return other;
}

/// The report without what only the pictures need, which is most of its size.
std::shared_ptr<const TraceReport> totalsOfLaunch(TraceReport& report) {
  auto steps = std::exchange(report.steps, {});
  std::vector<std::vector<KeptRequest>> kept;
  kept.reserve(report.accesses.size());
  for (AccessSummary& access : report.accesses) kept.push_back(std::exchange(access.kept, {}));
  auto totals = std::make_shared<const TraceReport>(report);
  report.steps = std::move(steps);
  for (size_t i = 0; i < kept.size(); ++i) report.accesses[i].kept = std::move(kept[i]);
  return totals;
}

class SequenceTrace {
 public:
  SequenceTrace(Job job, const TraceOptions& options, const std::stop_token& stop)
      : job_(job),
        options_(options),
        stop_(stop),
        experiment_(job.experiment),
        memory_(std::make_shared<trace::DeviceMemory>(job)),
        budget_(options.totalBudget) {}

  TraceReport run() {
    const std::vector<size_t> launches = timedLaunches(job_.experiment);
    const size_t end = endOfTrace(launches);
    if (options_.keepBuffers || end > launches.front() + 1) memory_->keepAllWrites();
    for (size_t step = 0; step < end; ++step) {
      if (const auto* copy = std::get_if<CopyStep>(&experiment_.steps[step])) {
        runCopy(*copy);
      } else {
        runLaunch(step);
      }
    }
    return gather(launches);
  }

 private:
  /// A sample ends with the last launch that is no repeat, as thousands of chunks may follow.
  size_t endOfTrace(const std::vector<size_t>& launches) const {
    if (options_.keepBuffers) return experiment_.steps.size();
    size_t last = job_.experiment.shownStep;
    for (const size_t step : launches) {
      if (step > last && (options_.allBlocks || !repeatedStep(experiment_, step))) last = step;
    }
    return last + 1;
  }

  /// The buffers and variables that do not hold what they would on a GPU. The findings treat them as guesses.
  std::set<std::string>& missing() { return experiment_.guessed.contents; }

  void runCopy(const CopyStep& copy) {
    memory_->copy(copy);
    if (missing().contains(experiment_.buffers[copy.from.buffer].name))
      missing().insert(experiment_.buffers[copy.to.buffer].name);
  }

  TraceOptions optionsFor(size_t step) const {
    TraceOptions options = options_;
    options.totalBudget = budget_;
    if (step == job_.experiment.shownStep) return options;
    options.shownBlock = 0;
    options.finishedBlocks = nullptr;
    options.blocks = blocksIfSmall(launchAt(experiment_, step).launch);
    return options;
  }

  void runLaunch(size_t step) {
    experiment_.shownStep = step;
    experiment_.residentBlocks = step == job_.experiment.shownStep ? job_.experiment.residentBlocks : 0;
    const TraceOptions options = optionsFor(step);
    TraceReport report =
        LaunchTrace(*memory_, {.experiment = experiment_, .kernels = job_.kernels}, step, options, stop_).run();
    budget_ -= std::min(report.work, budget_);
    std::erase_if(report.findings, [](const Finding& finding) { return finding.restsOnGuess; });
    report.lacksInput = std::ranges::any_of(accessesWithBulkCopies(report), [&](const AccessSummary* access) {
      return access->site.operation != Operation::Store && missing().contains(access->buffer);
    });
    const bool ended = !report.truncated && report.unfollowed.empty();
    if (!ended || report.lacksInput || report.tracedBlocks < experiment_.shown().launch.grid.count())
      noteMissingOutput(step);
    reports_[step] = totalsOfLaunch(report);
    if (step == job_.experiment.shownStep) shown_ = std::move(report);
  }

  void noteMissingOutput(size_t step) {
    for (const size_t buffer : writableBuffers(job_, step)) missing().insert(experiment_.buffers[buffer].name);
    for (const Symbol& symbol : job_.kernels[step]->symbols) {
      if (!symbol.isConstant) missing().insert(symbol.layout.name);
    }
  }

  void addFindings(const TraceReport& other, const std::string& kernel, std::vector<Finding>& findings) const {
    for (const Finding& finding : other.findings) {
      const auto isSaid = [&](const Finding& said) { return said.kind == finding.kind && said.line == finding.line; };
      if (finding.severity() != Severity::Advice && std::ranges::none_of(findings, isSaid))
        findings.push_back(ofOtherLaunch(finding, kernel, experiment_.buffers.size()));
    }
  }

  TraceReport gather(const std::vector<size_t>& launches) {
    const size_t shown = job_.experiment.shownStep;
    TraceReport report = std::move(shown_);
    report.printed.clear();
    for (const size_t step : launches) {
      const bool wasTraced = reports_.contains(step);
      const auto& own = reports_.at(wasTraced ? step : repeatedStep(experiment_, step).value_or(shown));
      if (wasTraced && report.printed.size() < kMaxPrintedBytes) report.printed += own->printed;
      if (step == shown) continue;
      const std::string& kernel = job_.kernels[step]->name;
      report.otherLaunches.push_back({.step = step,
                                      .kernel = kernel,
                                      .blocks = launchAt(experiment_, step).launch.grid.count(),
                                      .tracedBlocks = wasTraced ? own->tracedBlocks : 0,
                                      .report = own});
      if (!wasTraced) continue;
      addFindings(*own, kernel, report.findings);
      report.truncated |= own->truncated || !own->unfollowed.empty();
    }
    if (options_.keepBuffers && report.unfollowed.empty()) report.memory = memory_;
    return report;
  }

  Job job_;
  const TraceOptions& options_;
  const std::stop_token& stop_;
  Experiment experiment_;  ///< The job's, with each launch as the shown one in turn.
  std::shared_ptr<trace::DeviceMemory> memory_;
  uint64_t budget_;
  std::map<size_t, std::shared_ptr<const TraceReport>> reports_;  ///< By step.
  TraceReport shown_;
};

}  // namespace

TraceReport traceSequence(Job job, const TraceOptions& options, const std::stop_token& stop) {
  return SequenceTrace(job, options, stop).run();
}

}  // namespace warpdial
