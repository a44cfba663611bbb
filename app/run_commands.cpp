// `trace` and `run`.
#include "app/commands.h"
#include "app/json_output.h"
#include "app/table.h"
#include "app/target.h"
#include "engine/analysis/findings.h"
#include "engine/explore/comparison.h"

namespace warpdial::app {
namespace {

void printResult(const Result& result) {
  const Plan& plan = result.plan;
  const Launch& launch = plan.experiment.launch;
  const std::string knobs = describeKnobs(*plan.manifest, plan.settings);
  fmt::print("{}{}{}\n", plan.kernel->name, knobs.empty() ? "" : ": ", knobs);
  if (!plan.manifest->launchesKernel()) return;
  fmt::print("Grid {}, block {}: {}, {} in each\n", formatExtent(launch.grid), formatExtent(launch.block),
             describeLaunch(launch), counted(launch.idleLanes(), "idle lane"));
  fmt::print("Occupancy {:.0f}% on the {}: {} an SM, limited by {} ({}, {} shared)\n", 100 * plan.occupancy.fraction,
             plan.profile.name, counted(plan.occupancy.blocksPerSm, "block"), kLimiterNames[plan.occupancy.limitedBy],
             counted(plan.kernel->resources.registers, "register"),
             formatBytes(plan.kernel->resources.staticSharedBytes + launch.sharedBytes));

  Table table{{"line", "access", "bytes", "cost"}};
  for (const AccessSummary& access : result.trace.accesses) {
    table.push_back(
        {std::to_string(access.site.line), access.describe(), std::to_string(access.site.bytes), describeCost(access)});
  }
  fmt::print("\nAccesses ({}):\n{}", describeTrace(result), alignColumns(table, "  "));
  const bool declaresShared =
      !plan.manifest->reference && plan.experiment.program.source.find("__shared__") != std::string::npos;
  if (declaresShared && std::ranges::none_of(result.trace.accesses, [](const AccessSummary& access) {
        return access.site.space == Space::Shared;
      })) {
    fmt::print("  No shared access was traced: any in this kernel was optimised away, or not reached.\n");
  }
  if (!result.trace.findings.empty()) fmt::print("\n");
  for (const Finding& finding : result.trace.findings) {
    fmt::print("{}:{}: {}: {}\n", plan.experiment.program.fileName, finding.line, finding.severity(), finding.message);
  }
}

void printMeasurement(const Measurement& measurement, const Plan& plan) {
  const auto& timing = measurement.timing;
  if (!timing) {
    fmt::print("\n{}: {}\n", measurement.status == Status::Wrong ? "Wrong result" : "No bandwidth",
               measurement.message);
    return;
  }
  const double share = 100 * timing->gbPerSecond() / plan.profile.peakGbPerSecond;
  fmt::print("\n{} {} on the {}{}\n", formatBandwidth(timing->gbPerSecond()), kOriginNames[timing->origin],
             timing->device, plan.manifest->onChip ? "" : fmt::format(", {:.0f}% of its pin limit", share));
  if (const auto& metric = plan.manifest->metric) fmt::print("{}: {}\n", metric->label, formatMetric(*metric, *timing));
  fmt::print("{} for {}: the median of {} ({} to {}){}\n", formatDuration(timing->time.microseconds),
             formatBytes(timing->usefulBytes), counted(timing->time.samples, "run"),
             formatDuration(timing->time.lowMicroseconds), formatDuration(timing->time.highMicroseconds),
             timing->time.throttled ? ", all throttled" : "");
  if (measurement.verdict)
    fmt::print("All {} match the CPU's.\n", counted(measurement.verdict->checkedElements, "element"));
}

int report(const Options& options, const Plan& plan, const Measurement* measurement,
           const std::pair<Settings, Timing>* pin = nullptr) {
  const Manifest& manifest = *plan.manifest;
  const auto timing = measurement != nullptr ? measurement->timing : std::nullopt;
  const std::string comparison =
      pin != nullptr ? describeAgainstPin(manifest, pin->first, pin->second, plan.settings, timing) : "";
  const Result result{plan, traceAndAnalyse(plan.experiment, *plan.kernel, {.allBlocks = options.allBlocks})};
  if (options.json) {
    Json json = newDocument();
    addResult(json, result);
    if (measurement != nullptr) addMeasurement(json, *plan.manifest, *measurement);
    if (pin != nullptr && timing) {
      json["pin"] = {{"speed_ratio", speedOf(manifest, *timing) / speedOf(manifest, pin->second)},
                     {"message", comparison}};
    }
    print(json);
  } else {
    printResult(result);
    if (measurement != nullptr) printMeasurement(*measurement, plan);
    if (pin != nullptr) fmt::print("{}\n", comparison);
  }
  return result.trace.hasError() || (measurement != nullptr && measurement->kernelAtFault()) ? kKernelAtFault : kDone;
}

}  // namespace

int traceCommand(const Options& options) {
  const Target target = loadTarget(options);
  Compiler compiler;
  return report(options, makePlan(target.manifest, target.settings, describeDevice(deviceRequest(options)), compiler),
                nullptr);
}

int runCommand(const Options& options) {
  const Target target = loadTarget(options);
  Compiler compiler;
  Meter meter(openDeviceAloud(options), compiler);
  Plan plan = makePlan(target.manifest, target.settings, meter.device().profile, compiler);
  const Measurement measurement = meter.measure(target.manifest, plan.settings, meterOptions(options, {}));
  if (measurement.status == Status::Refused) throw Error(measurement.message);
  if (!measurement.message.empty() && (options.json || measurement.timing))
    fmt::print(stderr, "warpdial: {}\n", measurement.message);
  // The report describes what ran.
  if (measurement.shrunkTo) plan = makePlan(target.manifest, *measurement.shrunkTo, plan.profile, compiler);
  if (options.pins.empty()) return report(options, plan, &measurement);
  const auto pin = measurePin(options, plan, meter);
  return report(options, plan, &measurement, &pin);
}

}  // namespace warpdial::app
