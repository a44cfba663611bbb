#include "engine/study/kernel_ranking.h"

#include <cmath>

#include "engine/base/error.h"
#include "engine/experiment/problem_size.h"
#include "engine/propose/recorded_counterpart.h"
#include "engine/study/output_comparison.h"

namespace warpdial {
namespace {

double microsecondsOf(const KernelRun& run) {
  if (!run.measurement.timing) return HUGE_VAL;
  return run.measurement.timing->time.microseconds;
}

bool canWin(const KernelRun& run) {
  return run.result && run.measurement.timing && !run.measurement.difference && !run.result->trace.hasError();
}

}  // namespace

Cost totalCost(const TraceReport& trace, bool (*counts)(Space)) {
  Cost total;
  for (const AccessSummary& access : trace.accesses) {
    if (counts(access.site.space)) total += access.total;
  }
  return total;
}

GridCounts gridCountsOf(const Result& result) {
  const TraceReport& trace = result.trace;
  const uint64_t blocks = result.plan.launch().grid.count();
  const double scale = static_cast<double>(blocks) / static_cast<double>(std::max<uint64_t>(trace.tracedBlocks, 1));
  const auto scaled = [scale](uint64_t count) -> uint64_t { return std::llround(scale * static_cast<double>(count)); };
  const auto scaledCost = [&](Cost cost) { return Cost{.actual = scaled(cost.actual), .ideal = scaled(cost.ideal)}; };
  uint64_t instructions = 0;
  for (const auto& [instruction, times] : trace.issued) instructions += times;
  return {.wavefronts = scaledCost(totalCost(trace, costsWavefronts)),
          .sectors = scaledCost(totalCost(trace, costsSectors)),
          .instructions = scaled(instructions),
          .isScaled = trace.tracedBlocks < blocks};
}

void rankByTime(std::vector<KernelRun>& runs) {
  std::map<KnobValues, size_t> sizes;  // In the order that they were asked for.
  for (const KernelRun& run : runs) sizes.try_emplace(run.problem, sizes.size());
  std::ranges::stable_sort(runs, {},
                           [&](const KernelRun& run) { return std::pair(sizes.at(run.problem), microsecondsOf(run)); });
  std::map<KnobValues, std::vector<double>> rankedTimes;
  for (KernelRun& run : runs) {
    if (!canWin(run)) continue;
    std::vector<double>& times = rankedTimes[run.problem];
    times.push_back(microsecondsOf(run));
    run.rank = times.size();
  }
  for (KernelRun& run : runs) {
    const std::vector<double>& times = rankedTimes[run.problem];
    if (run.measurement.timing && !times.empty()) run.relativeTime = microsecondsOf(run) / times.front();
  }
}

bool hasAxis(const Manifest& manifest, std::string_view id) {
  return std::ranges::any_of(axesOf(manifest), [&](const Axis& axis) { return axis.knob.id == id; });
}

Settings withValues(const Manifest& manifest, const Settings& settings, const Profile& profile,
                    const AxisValues& values) {
  std::vector<Axis> axes;
  SweepPoint point;
  for (const auto& [id, value] : values) {
    if (!hasAxis(manifest, id)) continue;
    axes.push_back(findAxis(manifest, id));
    point.push_back(value);
  }
  return settingsAtPoint({.manifest = manifest, .profile = profile, .settings = settings}, axes, point);
}

KernelRun KernelRunner::run(const std::string& name, const std::optional<FileRequest>& other,
                            const AxisValues& values) {
  const Manifest& manifest = *setup_.reference;
  const Profile& profile = benchmarker_->device().profile;
  KernelRun run{.kernel = name, .values = values};
  try {
    // The reference follows the knobs, which may change the problem, but keeps its launch, which must not.
    AxisValues knobs = values;
    std::erase_if(knobs, [&](const auto& entry) { return manifest.findKnob(entry.first) == nullptr; });
    const Settings settings = resolve(manifest, withValues(manifest, setup_.start, profile, knobs), profile);
    run.problem = atSizeOf(manifest, resolve(manifest, setup_.start, profile), settings, profile).knobs;
    const Plan reference = benchmarker_->plan(setup_.reference, settings);
    Plan plan;
    if (other) {
      plan = planOther(reference, *other, values);
    } else {
      plan = benchmarker_->plan(setup_.reference, withValues(manifest, setup_.start, profile, values));
    }
    TraceReport trace = traceAndAnalyse(plan.job(), setup_.tracing);
    run.result = Result{.plan = plan, .trace = std::move(trace)};
    run.measurement = measure(plan);
    run.isReference = !other && plan.experiment.hash() == reference.experiment.hash();
    run.measurement.compared = run.isReference;
    if (!run.isReference && !run.measurement.kernelAtFault()) compare(plan, reference, run);
  } catch (const Error& error) {
    run.measurement = untimed(Status::Refused, error.what());
  }
  return run;
}

Plan KernelRunner::planOther(const Plan& reference, const FileRequest& other, AxisValues values) const {
  const Plan own = counterpartOnSameData(reference, other, benchmarker_->compiler());
  values.insert(setup_.common.begin(), setup_.common.end());
  Plan plan = benchmarker_->plan(own.manifest, withValues(*own.manifest, own.settings, own.profile, values));
  if (plan.manifest->file().request.recorded) return plan;
  // The counterpart's buffers are named after those that they are paired with.
  for (size_t i = 0; i < own.experiment.buffers.size(); ++i)
    plan.experiment.buffers.at(i).name = own.experiment.buffers[i].name;
  return plan;
}

Measurement KernelRunner::measure(const Plan& plan) const {
  if (benchmarker_->device().gpu) {
    if (const std::string danger = sizeForGpu(plan).danger; !danger.empty())
      return untimed(Status::Failed, "not launched: " + danger);
  }
  return benchmarker_->measureOrEstimate(plan.manifest, plan.settings, setup_.measuring);
}

void KernelRunner::compare(const Plan& plan, const Plan& reference, KernelRun& run) {
  if (std::exchange(referenceSettings_, reference.settings) != reference.settings) referenceOutputs_.clear();
  Gpu* gpu = benchmarker_->device().guarded.get();
  const LaunchLimit limit = benchmarker_->launchLimit(setup_.measuring, {});
  const auto compute = [&](const Plan& one) {
    const bool isReference = one.manifest == reference.manifest && one.settings == reference.settings;
    if (!isReference) return computeQuickly(one, gpu, limit);
    const std::string hash = one.experiment.hash();
    if (!referenceOutputs_.contains(hash)) referenceOutputs_.emplace(hash, computeQuickly(one, gpu, limit));
    return referenceOutputs_.at(hash);
  };
  try {
    if (gpu != nullptr && !sizeForGpu(reference).danger.empty()) fail("the reference kernel cannot be launched");
    const ComparisonOptions options{.compute = compute, .madeUp = madeUpBuffers(reference)};
    const Agreement agreement = compareWithKernel(plan, compute(plan), reference, options);
    run.measurement.compared = true;
    if (agreement.difference) run.measurement.difference = agreement.describeDifference();
  } catch (const Error& error) {
    run.whyNotCompared = error.what();
  }
}

}  // namespace warpdial
