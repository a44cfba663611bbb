// `trace`, `run` and `validate`.
#include "app/commands.h"
#include "app/fix_output.h"
#include "app/json_output.h"
#include "app/kernel_options.h"
#include "app/kernel_table.h"
#include "app/line_output.h"
#include "app/output_checks.h"
#include "app/path_output.h"
#include "app/sass_output.h"
#include "app/text_output.h"
#include "engine/base/table.h"
#include "engine/fix/fixes.h"
#include "engine/gpu/counters.h"
#include "engine/plan/builds.h"
#include "engine/study/line_study.h"
#include "engine/study/pin.h"
#include "engine/verify/validation.h"

namespace warpdial::app {
namespace {

constexpr size_t kMostFixesTimed = 4;

/// All that one `trace` or `run` has to say.
struct Report {
  Result result;
  std::optional<Measurement> measurement{};
  std::optional<Pin> pin{};
  std::vector<KernelRun> kernels{};  ///< This one and the pinned one, where that is another.
  OutputCheck check{};
  std::vector<Fix> fixes{};
  std::vector<Measurement> fixed{};  ///< The measurements of the first few fixes.

  std::shared_ptr<const Estimate> estimate{};
  std::string whyNoEstimate{};
  std::shared_ptr<const LineTimes> lines{};
  std::optional<PathReport> path{};
  std::vector<KernelSass> sass{};

  std::optional<Timing> timing() const {
    if (!measurement) return std::nullopt;
    return measurement->timing;
  }

  std::optional<Timing> timingAfterFix(size_t index) const {
    if (index >= fixed.size()) return std::nullopt;
    return fixed[index].timing;
  }

  KernelTable kernelTable() const { return {.runs = kernels, .axes = {}, .reference = result.plan.kernel->name}; }

  std::string comparison() const {
    if (!pin) return "";
    return pin->describeAgainst(result.plan, timing());
  }
};

Json timedFixJson(const Report& report, size_t index) {
  const Fix& fix = report.fixes[index];
  Json json = fixJson(fix, report.result.plan.manifest->file().request);
  if (const auto timing = report.timingAfterFix(index)) json["timing"] = timingJson(*timing);
  return json;
}

void printJson(const Report& report, const Session& session) {
  const Gate& gate = session.gate;
  const Manifest& manifest = *report.result.plan.manifest;
  Json json = newDocument();
  if (const auto& saved = session.target.saved; saved && saved->program) json["index"] = saved->launch;
  addResult(json, report.result);
  gate.addChanges(json, report.result);
  if (report.measurement) addMeasurement(json, manifest, *report.measurement);
  if (const auto timing = report.timing(); timing && report.pin)
    json["pin"] = {{"speed_ratio", report.pin->speedRatio(manifest, *timing)}, {"message", report.comparison()}};
  if (!report.kernels.empty()) json["pin"]["points"] = report.kernelTable().json(gate);
  if (report.measurement) {
    json["estimate"] = nullptr;
    if (report.estimate) json["estimate"] = estimateJson(*report.estimate, report.timing(), report.result.plan.profile);
    addLines(json, report.result.plan, report.lines.get(), report.whyNoEstimate);
    json["memory_path"] = pathJson(report.path);
  }
  if (!report.sass.empty()) json["sass"] = sassJson(report.sass, report.lines.get());
  json["fixes"] = Json::array();
  for (size_t i = 0; i < report.fixes.size(); ++i) json["fixes"].push_back(timedFixJson(report, i));
  const OutputCheck& check = report.check;
  if (!check.saved.empty()) json["saved"] = check.saved;
  if (check.compared) json["comparison"] = {{"equal", !check.difference}, {"message", check.message()}};
  if (check.compared) json["comparison"].update(check.dataJson());
  if (check.difference)
    json["comparison"].update({{"buffer", check.difference->buffer}, {"index", valueOrNull(check.difference->index)}});
  if (const auto& writer = check.lastWrite.writer) {
    const Launch& launch = report.result.plan.launch();
    json["comparison"].update({{"thread", launch.block.position(writer->thread)},
                               {"block", launch.grid.position(writer->block)},
                               {"line", writer->line}});
  }
  print(json);
}

void printText(const Report& report, const std::string& file) {
  printResult(report.result, file);
  printSass(report.sass, report.lines.get());
  if (!report.fixes.empty()) fmt::print("\n");
  for (size_t i = 0; i < report.fixes.size(); ++i) {
    const auto before = report.timing();
    const auto after = report.timingAfterFix(i);
    std::string summary = report.fixes[i].summary();
    if (before && after && report.fixes[i].barriers == 0) summary += ' ' + describeGain(*before, *after);
    fmt::print("Fix {}. {}\n", i + 1, summary);
  }
  if (!report.fixes.empty())
    fmt::print("\n{}", patchOf(report.fixes.front(), report.result.plan.manifest->file().request));
  if (report.measurement) printMeasurement(*report.measurement, report.result.plan);
  if (report.estimate) printLimits(*report.estimate, report.timing());
  if (report.path) printPath(*report.path);
  if (report.lines) printLines(report.result, *report.lines, report.estimate.get());
  if (report.pin) fmt::print("{}\n", report.comparison());
  if (!report.kernels.empty()) fmt::print("\n{}", report.kernelTable().text());
  for (const std::string& path : report.check.saved) fmt::print("Saved {}\n", path);
  if (report.check.compared && !(report.measurement && report.check.difference))
    fmt::print("\n{}{}\n", report.check.difference ? "Wrong result: " : "", report.check.message());
}

int finish(const Options& options, const Session& session, const Report& report) {
  const Plan& plan = report.result.plan;
  const bool refused = session.gate.refuses(report.result, options.json ? Gate::Print::Always : Gate::Print::Never);
  if (options.json) {
    printJson(report, session);
  } else {
    printText(report, session.gate.fileOf(plan));
  }
  SavedExperiment saved = session.capture(plan.settings);
  if (report.pin && report.pin->kernel.empty()) saved.pin = report.pin;
  session.save(saved);
  const bool atFault = refused || session.gate.failsOnError(report.result) || report.check.difference ||
                       (report.measurement && report.measurement->kernelAtFault());
  return exitStatus(atFault);
}

Report traced(const Options& options, Session& session, const Plan& plan) {
  Result result{.plan = plan, .trace = traceAndAnalyse(plan.job(), session.tracing(plan))};
  Report report{.result = std::move(result)};
  if (options.sass) report.sass = disassembleKernels(plan);
  if (!plan.profile.rates) fmt::print(stderr, "warpdial: {}\n", caveatOf(plan.profile));
  if (!options.noFixes) report.fixes = findFixes(resultToMend(report.result, session.compiler), session.compiler);
  return report;
}

}  // namespace

int traceCommand(const Options& options) {
  Session session(options, Session::Gpu::Untouched);
  Report report = traced(options, session, session.plan());
  const std::string& unfollowed = report.result.trace.unfollowed;
  if (unfollowed.empty()) report.check = checkOutputs(options, session, report.result.plan);
  const int status = finish(options, session, report);
  if (status == kDone && !unfollowed.empty()) throw Untraceable(unfollowed);
  return status;
}

int runCommand(const Options& options) {
  Session session(options, Session::Gpu::Opened);
  Benchmarker& benchmarker = session.benchmarker;
  Plan plan = session.plan();
  BenchmarkOptions measuring = benchmarkOptions(options, {});
  Measurement measurement = benchmarker.measureOrEstimate(plan.manifest, plan.settings, measuring);
  if (measurement.status == Status::Refused) throw Error(measurement.message);
  if (!measurement.message.empty() && (options.json || measurement.timing))
    fmt::print(stderr, "warpdial: {}\n", measurement.message);
  // If the problem was shrunk, the report describes the smaller one that ran.
  if (measurement.shrunkTo) plan = benchmarker.plan(plan.manifest, *measurement.shrunkTo);
  Report report = traced(options, session, plan);
  if (!measurement.kernelAtFault()) report.check = checkOutputs(options, session, plan);
  if (report.check.difference) measurement = untimed(Status::Wrong, report.check.message());
  if (measurement.estimate && report.result.trace.hasError())
    measurement = untimed(Status::NotTimed, "a kernel with an error gets no estimate");
  Measurement estimated = measurement;
  if (measurement.timing && !measurement.estimate) estimated = benchmarker.estimate(plan.manifest, plan.settings);
  report.estimate = estimated.estimate;
  report.whyNoEstimate = estimated.message;
  if (measurement.timing) report.lines = measureOrKeepLines(plan, estimatedLines(estimated), benchmarker, measuring);
  if (measurement.timing && plan.manifest->launchesKernel()) {
    const auto counted = measuredPathStudy(plan, benchmarker, measuring, {});
    report.path = reportPath(plan.profile, report.estimate.get(), counted.get(), measurement.timing);
  }
  report.measurement = measurement;
  PinnedRun pinned = pinnedRun(session, report.result, measurement);
  report.pin = std::move(pinned.pin);
  report.kernels = std::move(pinned.kernels);
  for (size_t i = 0; measurement.timing && i < std::min(report.fixes.size(), kMostFixesTimed); ++i)
    report.fixed.push_back(
        benchmarker.measureOrEstimate(report.fixes[i].plan.manifest, report.fixes[i].plan.settings, measuring));
  return finish(options, session, report);
}

int validateCommand(const Options& options) {
  Session session(options, Session::Gpu::Opened);
  const Plan plan = session.plan();
  const Device& device = session.benchmarker.device();
  if (!plan.manifest->steps.empty())
    fail("{} is more than one launch, so it has no counters to compare", plan.manifest->id);
  if (!device.guarded) {
    if (device.whyNoGpu.empty()) fail("the counters need a GPU: a stored profile was chosen");
    fail("the counters need a GPU: {}", device.whyNoGpu);
  }
  Json json = newDocument();
  const Result result{.plan = plan, .trace = traceAndAnalyse(plan.job(), {.allowsUntraceable = true})};
  addResult(json, result);
  Validation validation;
  try {
    validation =
        validate(plan, device.guarded.get(), session.benchmarker.launchLimit(benchmarkOptions(options, {}), {}));
  } catch (const KernelFault& fault) {
    json.update({{"status", "failed"}, {"message", fault.what()}});
    if (options.json) print(json);
    throw;
  }
  if (!validation.measured) throw Error(validation.problem);

  Table table{{"counter", "traced", "measured", ""}};
  for (size_t i = 0; i < validation.measured->size(); ++i) {
    std::optional<uint64_t> traced;
    if (validation.traced) traced = (*validation.traced)[i];
    const uint64_t measured = (*validation.measured)[i];
    const bool equal = traced == measured;
    json["counters"].push_back(
        {{"name", kCounterNames.names[i]}, {"traced", valueOrNull(traced)}, {"measured", measured}, {"equal", equal}});
    const std::string tracedText = traced ? grouped(*traced) : "none";
    table.push_back({std::string(kCounterNames.names[i]), tracedText, grouped(measured), equal ? "equal" : ""});
  }
  std::string message = validation.problem;
  if (validation.traced) message = validation.explanation();
  const bool withoutRetries = countsWithoutRetries(*plan.kernel);
  json.update({{"without_retries", withoutRetries},
               {"agree", validation.traced == validation.measured},
               {"scaled", validation.scaled},
               {"message", textOrNull(message)}});
  if (options.json) {
    print(json);
  } else {
    fmt::print("{} on the {}: {}\n{}", plan.kernel->name, device.profile.name, describeLaunch(plan.launch()),
               alignColumns(table, "  "));
    if (withoutRetries)
      fmt::print("The GPU's wavefronts are counted without the retries that wgmma and bulk copies cause.\n");
    if (!message.empty()) fmt::print("{}\n", message);
  }
  session.save(session.capture(plan.settings));
  return exitStatus(session.gate.refuses(result, Gate::Print::Always) || session.gate.failsOnError(result));
}

}  // namespace warpdial::app
