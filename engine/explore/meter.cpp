#include "engine/explore/meter.h"

#include "engine/analysis/limits.h"
#include "engine/base/error.h"
#include "engine/explore/time_limit.h"

namespace warpdial {

void Meter::compileAhead(const Manifest& manifest, const std::vector<Settings>& resolved) {
  if (!device_.gpu) return;
  std::vector<Program> programs;
  programs.reserve(resolved.size());
  for (const Settings& settings : resolved) programs.push_back(programAt(manifest, settings));
  compiler_->compileAhead(programs, device_.profile.architecture);
}

Measurement Meter::measure(const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
                           const MeterOptions& options, const std::stop_token& stop) {
  throwIfCancelled(stop);
  if (!manifest->reference) return untimed(Status::NotTimed, "only catalogue kernels are timed; a file is traced");
  try {
    if (!device_.gpu) return lookUp(*manifest, resolve(*manifest, settings, device_.profile));
    return run(makePlan(manifest, settings, device_.profile, *compiler_, stop, options.urgency), options, stop);
  } catch (const KernelFault& fault) {
    return untimed(Status::Failed, fault.what());
  } catch (const Error& error) {
    return untimed(Status::Refused, error.what());
  }
}

Measurement Meter::run(const Plan& plan, const MeterOptions& options, const std::stop_token& stop) {
  Gpu& gpu = *device_.gpu;
  Measurement measurement;
  Experiment experiment = plan.experiment;
  const double limit = options.timeLimitMicroseconds.value_or(defaultTimeLimitMicroseconds(plan.profile));
  if (const auto shrinking = shrinkToTimeLimit(plan, gpu, limit, stop)) {
    experiment = instantiate(*plan.manifest, shrinking->settings, plan.profile);
    measurement.shrunkTo = shrinking->settings;
    measurement.message = shrinking->notice;
  }
  const CheckedRun run = gpu.measure(experiment, *plan.kernel, plan.manifest->reference.value(), options.measure, stop);
  measurement.verdict = run.verdict;
  if (run.time) {
    measurement.status = Status::Timed;
    measurement.timing = {*run.time,         experiment.usefulBytes, Origin::Measured,
                          plan.profile.name, experiment.metricCount, run.timeline};
  } else {
    measurement.status = Status::Wrong;
    measurement.message = run.verdict.mismatch.value_or("");
  }
  return measurement;
}

Measurement Meter::lookUp(const Manifest& manifest, const Settings& settings) {
  const Experiment experiment = instantiate(manifest, settings, device_.profile);
  checkExperiment(experiment, device_.profile);
  const auto [entry, added] = recordings_.try_emplace(manifest.id);
  if (added) entry->second = storedRecording(device_.profile.id, manifest.id);
  const std::optional<Recording>& recording = entry->second;
  if (!recording) return untimed(Status::NotRecorded, "this kernel was not recorded on the " + device_.profile.name);
  return recording->lookUp(manifest, settings, experiment.launch);
}

}  // namespace warpdial
