// Traces an experiment's steps in order.
#include "engine/analysis/launch_trace.h"
#include "engine/analysis/sequence_trace.h"
#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

TraceReport traceSteps(Job job, const TraceOptions& options, const std::stop_token& stop) {
  const Experiment& experiment = job.experiment;
  checkPlaces(job);
  if (timesSeveralLaunches(experiment)) return traceSequence(job, options, stop);
  const auto memory = std::make_shared<trace::DeviceMemory>(job);
  if (options.keepBuffers) memory->keepAllWrites();
  bool whole = runSteps(*memory, job, 0, experiment.shownStep, options, stop);
  TraceReport report = LaunchTrace(*memory, job, experiment.shownStep, options, stop).run();
  if (options.keepBuffers && report.unfollowed.empty()) {
    whole = whole && !report.truncated &&
            runSteps(*memory, job, experiment.shownStep + 1, experiment.steps.size(), options, stop);
    report.memory = memory;
  }
  report.truncated |= !whole;
  return report;
}

/// For a kernel that the tracer cannot even start.
TraceReport untraced(Job job, const TraceOptions& options, const std::string& why) {
  TraceReport report;
  report.shownBlock = std::min(options.shownBlock, job.experiment.shown().launch.grid.count() - 1);
  report.unfollowed = why;
  report.findings.push_back({.kind = FindingKind::Incomplete, .line = 1, .message = "Nothing was checked: " + why});
  return report;
}

}  // namespace

bool runSteps(trace::DeviceMemory& memory, Job job, size_t first, size_t end, const TraceOptions& options,
              const std::stop_token& stop) {
  TraceOptions whole{.allBlocks = true,
                     .blockBudget = options.blockBudget,
                     .totalBudget = options.totalBudget,
                     .threads = options.threads,
                     .checksGlobalMemory = false};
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
  TraceReport report;
  try {
    report = traceSteps(job, options, stop);
  } catch (const Untraceable& problem) {
    if (!options.allowsUntraceable) throw;
    report = untraced(job, options, problem.what());
  }
  for (const BadLaunch& launch : job.experiment.badLaunches)
    report.findings.push_back({.kind = FindingKind::BadLaunch, .line = launch.line, .message = launch.message});
  std::ranges::stable_sort(report.findings, {}, &Finding::severity);
  return report;
}

}  // namespace warpdial
