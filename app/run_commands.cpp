// `trace`, `run` and `validate`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/output_checks.h"
#include "app/text_output.h"
#include "engine/base/table.h"
#include "engine/fix/fixes.h"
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
  OutputCheck check{};
  std::vector<Fix> fixes{};
  std::vector<Measurement> fixed{};  ///< Of the first few fixes.

  std::shared_ptr<const Estimate> estimate{};

  std::optional<Timing> timing() const { return measurement ? measurement->timing : std::nullopt; }
  std::string comparison() const { return pin ? pin->describeAgainst(result.plan, timing()) : ""; }
  /// Against the file as it is on disk, line ends and all.
  std::string patch(const Fix& fix) const {
    const FileRequest& request = result.plan.manifest->file().request;
    return fix::unifiedDiff(request.program.source, fix.insertions, request.program.fileName,
                            request.original ? std::string_view(request.original->bytes) : "");
  }
};

Json fixJson(const Report& report, size_t index) {
  const Fix& fix = report.fixes[index];
  Json json{{"array", fix.array},
            {"kind", fix.pads ? "padding" : "swizzle"},
            {"description", fix.description},
            {"lines", fix.lines},
            {"wavefronts_before", fix.wavefrontsBefore},
            {"wavefronts_after", fix.wavefrontsAfter},
            {"wavefronts_saved", fix.wavefrontsBefore - fix.wavefrontsAfter},
            {"bytes_added", fix.bytesAdded},
            {"occupancy_lost", fix.occupancyLost},
            {"dynamic_shared_bytes", fix.plan.launch().sharedBytes},
            {"output_unchanged", true},
            {"patch", report.patch(fix)}};
  if (const auto& timing = index < report.fixed.size() ? report.fixed[index].timing : std::nullopt)
    json["timing"] = timingJson(*timing);
  return json;
}

void printJson(const Report& report) {
  const Manifest& manifest = *report.result.plan.manifest;
  Json json = newDocument();
  addResult(json, report.result);
  if (report.measurement) addMeasurement(json, manifest, *report.measurement);
  if (const auto timing = report.timing(); timing && report.pin)
    json["pin"] = {{"speed_ratio", report.pin->speedRatio(manifest, *timing)}, {"message", report.comparison()}};
  if (report.measurement)
    json["estimate"] =
        report.estimate ? estimateJson(*report.estimate, report.timing(), report.result.plan.profile) : Json();
  json["fixes"] = Json::array();
  for (size_t i = 0; i < report.fixes.size(); ++i) json["fixes"].push_back(fixJson(report, i));
  const OutputCheck& check = report.check;
  if (!check.saved.empty()) json["saved"] = check.saved;
  if (check.compared) json["comparison"] = {{"equal", !check.difference}, {"message", check.message()}};
  if (check.difference)
    json["comparison"].update({{"buffer", check.difference->buffer},
                               {"index", check.difference->index ? Json(*check.difference->index) : Json()}});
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
  for (size_t i = 0; i < report.fixes.size(); ++i) {
    const auto before = report.timing();
    const auto after = i < report.fixed.size() ? report.fixed[i].timing : std::nullopt;
    fmt::print("{}Fix {}. {}{}\n", i == 0 ? "\n" : "", i + 1, report.fixes[i].summary(),
               before && after ? ' ' + describeGain(*before, *after) : "");
  }
  if (!report.fixes.empty()) fmt::print("\n{}", report.patch(report.fixes.front()));
  if (report.measurement) printMeasurement(*report.measurement, report.result.plan);
  if (report.estimate) printLimits(*report.estimate, report.timing());
  if (report.pin) fmt::print("{}\n", report.comparison());
  for (const std::string& path : report.check.saved) fmt::print("Saved {}\n", path);
  if (report.check.compared && !(report.measurement && report.check.difference))
    fmt::print("\n{}{}\n", report.check.difference ? "Wrong result: " : "", report.check.message());
}

int finish(const Options& options, const Session& session, const Report& report) {
  const Plan& plan = report.result.plan;
  const bool refused = session.gate.refuses(report.result, options.json ? Gate::Print::Always : Gate::Print::Never);
  if (options.json) {
    printJson(report);
  } else {
    printText(report, session.gate.fileOf(plan));
  }
  SavedExperiment saved = session.capture(plan.settings);
  if (report.pin) saved.pin = report.pin;
  session.save(saved);
  const bool atFault = refused || report.result.trace.hasError() || report.check.difference ||
                       (report.measurement && report.measurement->kernelAtFault());
  return atFault ? kKernelAtFault : kDone;
}

Report traced(const Options& options, Session& session, const Plan& plan) {
  Report report{
      .result = {.plan = plan,
                 .trace = traceAndAnalyse(plan.job(), {.allBlocks = options.allBlocks,
                                                       .allowsUntraceable = options.command != Command::Trace})}};
  if (!plan.profile.rates) fmt::print(stderr, "warpdial: {}\n", caveatOf(plan.profile));
  if (!options.noFixes) report.fixes = findFixes(report.result, session.compiler);
  return report;
}

}  // namespace

int traceCommand(const Options& options) {
  Session session(options, Session::Gpu::Untouched);
  Report report = traced(options, session, session.plan());
  report.check = checkOutputs(options, session, report.result.plan);
  return finish(options, session, report);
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
  // The report describes what ran.
  if (measurement.shrunkTo) plan = benchmarker.plan(plan.manifest, *measurement.shrunkTo);
  Report report = traced(options, session, plan);
  if (!measurement.kernelAtFault()) report.check = checkOutputs(options, session, plan);
  if (report.check.difference) measurement = untimed(Status::Wrong, report.check.message());
  if (measurement.estimate && report.result.trace.hasError())
    measurement = untimed(Status::NotTimed, "a kernel with an error gets no estimate");
  if (measurement.timing)
    report.estimate =
        measurement.estimate ? measurement.estimate : benchmarker.estimate(plan.manifest, plan.settings).estimate;
  report.measurement = measurement;
  report.pin = session.pin(plan);
  for (size_t i = 0; measurement.timing && i < std::min(report.fixes.size(), kMostFixesTimed); ++i)
    report.fixed.push_back(
        benchmarker.measureOrEstimate(report.fixes[i].plan.manifest, report.fixes[i].plan.settings, measuring));
  return finish(options, session, report);
}

int validateCommand(const Options& options) {
  Session session(options, Session::Gpu::Opened);
  const Plan plan = session.plan();
  const Device& device = session.benchmarker.device();
  if (plan.experiment.timesAllSteps)
    fail("{} is more than one launch, so it has no counters to compare", plan.manifest->id);
  if (!device.guarded)
    fail("the counters need a GPU: {}", device.whyNoGpu.empty() ? "a stored profile was chosen" : device.whyNoGpu);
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
    const uint64_t traced = validation.traced.value_or(Counters())[i];
    const uint64_t measured = (*validation.measured)[i];
    const bool equal = validation.traced && traced == measured;
    json["counters"].push_back({{"name", kCounterNames.names[i]},
                                {"traced", validation.traced ? Json(traced) : Json()},
                                {"measured", measured},
                                {"equal", equal}});
    table.push_back({std::string(kCounterNames.names[i]), validation.traced ? grouped(traced) : "none",
                     grouped(measured), equal ? "equal" : ""});
  }
  const std::string message = validation.traced ? validation.explanation() : validation.problem;
  json.update({{"agree", validation.traced == validation.measured},
               {"scaled", validation.scaled},
               {"message", message.empty() ? Json() : Json(message)}});
  if (options.json) {
    print(json);
  } else {
    fmt::print("{} on the {}: {}\n{}{}{}", plan.kernel->name, device.profile.name, describeLaunch(plan.launch()),
               alignColumns(table, "  "), message, message.empty() ? "" : "\n");
  }
  session.save(session.capture(plan.settings));
  return session.gate.refuses(result, Gate::Print::Always) || result.trace.hasError() ? kKernelAtFault : kDone;
}

}  // namespace warpdial::app
