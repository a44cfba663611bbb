#include "app/text_output.h"

#include <fmt/core.h>

#include "app/traffic_output.h"
#include "engine/analysis/bulk_totals.h"
#include "engine/analysis/messages.h"
#include "engine/analysis/verdict.h"
#include "engine/base/table.h"
#include "engine/estimate/flops.h"
#include "engine/estimate/work_done.h"
#include "engine/experiment/recorded_data.h"
#include "engine/plan/builds.h"
#include "engine/plan/shown_source.h"

namespace warpdial::app {
namespace {

void printProposals(const OpenedFile& file) {
  const char* stated = file.request.recorded ? "From the program" : "From the file";
  for (const auto& [basis, heading] : {std::pair(Proposal::Basis::File, stated), {Proposal::Basis::Guess, "Guessed"}}) {
    std::vector<std::string> parts;
    for (const Proposal& proposal : file.proposals) {
      // A program's launch has no shape to doubt, and a line of its own gives the numbers.
      if (file.request.recorded && proposal.part != Proposal::Part::Argument) continue;
      if (proposal.basis == basis) parts.push_back(fmt::format("{} = {}", proposal.name, proposal.value));
    }
    if (!parts.empty()) fmt::print("{}: {}\n", heading, join(parts, "; "));
  }
}

void printBulkCopies(const TraceReport& trace) {
  if (bulkCopiesOf(trace).empty()) return;
  Table table{{"line", "copy", "copies", "shared", "global", "box"}};
  for (const BulkSummary& copy : bulkCopiesOf(trace)) {
    table.push_back({std::to_string(copy.global.site.line), copy.describe(), grouped(copy.global.requests),
                     formatBytes(copy.sharedBytes), formatBytes(copy.global.usedBytes), copy.describeBox()});
  }
  fmt::print("\nBulk copies (TMA), in the same blocks:\n{}", alignColumns(table, "  "));
}

void printSpeed(const Timing& timing, const Plan& plan) {
  const std::string origin = fmt::format("{} on the {}", kOriginNames[timing.origin], timing.device);
  std::string ofPeak;
  if (!plan.manifest->onChip)
    ofPeak = fmt::format(", {:.0f}% of its pin limit", 100 * timing.gbPerSecond() / plan.profile.peakGbPerSecond);
  const std::string bandwidth = formatBandwidth(timing.gbPerSecond());
  if (!timing.flops.outweighsBytes) {
    fmt::print("\n{} {}{}\n", bandwidth, origin, ofPeak);
    if (const auto& metric = plan.manifest->metric)
      fmt::print("{}: {}\n", metric->label, formatMetric(*metric, timing));
    return;
  }
  std::string share = describeShareOfPeak(timing, plan.profile);
  if (!share.empty()) share.insert(0, ", ");
  fmt::print("\n{} {}{}\n", describeSpeed(*plan.manifest, timing), origin, share);
  fmt::print("The {} are {}.\n", formatFlops(timing.flops.count), describeFlopBasis(timing.flops));
  fmt::print("Bandwidth: {}\n", bandwidth);
}

}  // namespace

std::string findingLine(const Finding& finding, const std::string& file) {
  return fmt::format("{}:{}: {}: {}\n", file, finding.line, kSeverityNames[finding.severity()], finding.message);
}

void printResult(const Result& result, const std::string& file) {
  const Plan& plan = result.plan;
  const Launch& launch = plan.launch();
  std::string heading = plan.kernel->name;
  if (const std::string knobs = describeKnobs(*plan.manifest, plan.settings); !knobs.empty()) heading += ": " + knobs;
  fmt::print("{}\n", heading);
  if (!plan.manifest->launchesKernel()) return;
  if (runsGeneralForm(plan)) {
    fmt::print("{} The lines are those of {}\n", describeGeneralForm(plan), plan.program().fileName);
  } else if (rungOf(plan) != nullptr) {
    fmt::print("The source is {}: {}\n", plan.program().fileName, describeRung(plan));
  }
  if (plan.manifest->isFile()) printProposals(plan.manifest->file());
  fmt::print("The data is {}\n", describeData(*plan.manifest));
  if (hasTwoBuilds(*plan.manifest)) fmt::print("The figures are of {}\n", describeBuild(plan));
  fmt::print("Grid {}, block {}: {}, {} in each\n", formatExtent(launch.grid), formatExtent(launch.block),
             describeLaunch(launch), counted(launch.idleLanes(), "idle lane"));
  fmt::print("Occupancy {:.0f}% on the {}: {} an SM, limited by {} ({}, {} shared)\n", 100 * plan.occupancy.fraction,
             plan.profile.name, counted(plan.occupancy.blocksPerSm, "block"), kLimiterNames[plan.occupancy.limitedBy],
             counted(plan.kernel->resources.registers, "register"),
             formatBytes(plan.kernel->resources.staticSharedBytes + launch.sharedBytes));

  if (!result.trace.unfollowed.empty()) fmt::print("\nNot traced to its end: {}\n", result.trace.unfollowed);
  Table table{{"line", "access", "bytes", "cost"}};
  for (const AccessSummary& access : result.trace.accesses) {
    table.push_back(
        {std::to_string(access.site.line), access.describe(), std::to_string(access.site.bytes), describeCost(access)});
  }
  fmt::print("\nAccesses ({}):\n{}", describeTrace(result), alignColumns(table, "  "));
  const bool declaresShared =
      !plan.manifest->isBuiltIn() && plan.program().source.find("__shared__") != std::string::npos;
  if (declaresShared && !result.trace.bulk && result.trace.unfollowed.empty() &&
      std::ranges::none_of(result.trace.accesses,
                           [](const AccessSummary& access) { return access.site.space == Space::Shared; })) {
    fmt::print("  No shared access was traced: any in this kernel was optimised away, or not reached.\n");
  }
  for (const int line : result.trace.mergedLines) {
    if (std::ranges::count(result.trace.accesses, line, [](const AccessSummary& access) { return access.site.line; }) ==
        0)
      fmt::print("  ptxas merged the accesses of line {} into those of another.\n", line);
  }
  printBulkCopies(result.trace);
  printTraffic(result);
  if (const std::string& text = result.trace.printed; !text.empty()) {
    fmt::print("\nprintf, in the traced blocks:\n{}", text);
    if (!text.ends_with('\n')) fmt::print("\n");
  }
  if (!result.trace.findings.empty()) fmt::print("\n");
  for (const Finding& finding : result.trace.findings) fmt::print("{}", findingLine(finding, file));
  fmt::print("\n{}", describeVerdict(result.trace, launch));
  if (verdictOf(result.trace, launch) == LaunchVerdict::Sampled) fmt::print(" --all-blocks checks them all.");
  fmt::print("\n");
}

void printLimits(const Estimate& estimate, const std::optional<Timing>& measured) {
  Table table{{"what limits it (a model)", "share", "time alone"}};
  for (const Estimate::Term& term : estimate.terms) {
    if (term.share < 0.005) break;
    table.push_back({std::string(kLimitTitles[term.limit]), fmt::format("{:.0f}%", 100 * term.share),
                     formatDuration(term.microseconds)});
  }
  fmt::print("\n{}{}\n", alignColumns(table, "  "), estimate.sentence(measured));
  if (measured && measured->origin != Origin::Estimated)
    fmt::print("The model estimates {}.\n", formatDuration(estimate.timing.time.microseconds));
  if (estimate.extrapolated) fmt::print("A block is too long to trace whole, so its counts are extrapolated.\n");
}

void printMeasurement(const Measurement& measurement, const Plan& plan) {
  const auto& timing = measurement.timing;
  if (!timing) {
    const char* heading = measurement.status == Status::Wrong ? "Wrong result" : "No bandwidth";
    fmt::print("\n{}: {}\n", heading, measurement.message);
    return;
  }
  printSpeed(*timing, plan);
  const TimeSpread& time = timing->time;
  std::string method = "the median of " + counted(time.samples, "run");
  if (measurement.estimate) method = "from a model, with its error band";
  fmt::print("{} for {}: {} ({} to {})", formatDuration(time.microseconds), formatBytes(timing->usefulBytes), method,
             formatDuration(time.lowMicroseconds), formatDuration(time.highMicroseconds));
  if (time.throttled) fmt::print(", all throttled");
  fmt::print("\n");
  if (timing->basis != BytesBasis::Problem) fmt::print("Those are {}.\n", describeBytesBasis(*timing));
  if (const auto& estimate = measurement.estimate; estimate && !estimate->bandBasis.empty())
    fmt::print("{}\n", estimate->bandBasis);
  if (measurement.estimate && !plan.profile.calibrated) fmt::print("Note: {}.\n", caveatOf(plan.profile));
  if (const auto& verdict = measurement.verdict) {
    const char* reference = plan.manifest->expectedOutput() != nullptr ? "the answer" : "the CPU's";
    fmt::print("All {} match {}.\n", counted(verdict->checkedElements, "element"), reference);
  } else if (plan.manifest->expectedOutput() != nullptr) {
    fmt::print(
        "The result was not checked: its answer does not hold here, or the launch is too large to trace whole.\n");
  }
}

}  // namespace warpdial::app
