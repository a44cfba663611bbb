#include "app/fix_output.h"
#include "app/program_output.h"
#include "app/text_output.h"
#include "engine/base/table.h"
#include "engine/compile/kernel_names.h"

namespace warpdial::app {
namespace {

/// Up to this many, each launch has a row. Past it, each kernel has.
constexpr size_t kMostLaunchRows = 20;
constexpr size_t kMostKernelRows = 30;

std::string timeHeading(const ProgramRun& run) { return run.simulated ? "estimated" : "measured"; }

std::string verdictCell(const LaunchRecord& record) {
  if (!record.whyUnchecked.empty() && record.verdict != LaunchVerdict::Errors) return "not checked";
  std::string text(kLaunchVerdictNames[record.verdict]);
  const auto warnings = std::ranges::count(record.findings, Severity::Warning, &Finding::severity);
  if (record.verdict == LaunchVerdict::Clean && warnings > 0) text = counted(warnings, "warning");
  return text;
}

Table tableOfLaunches(const ProgramRun& run) {
  Table table{{"launch", "kernel", "grid", "block", timeHeading(run), "bandwidth", "verdict"}};
  for (const auto& record : run.launches) {
    std::string time = "none";
    std::string bandwidth;
    if (const auto& timing = record->measurement.timing) {
      time = formatDuration(timing->time.microseconds);
      if (timing->usefulBytes != 0) bandwidth = formatBandwidth(timing->gbPerSecond());
    }
    table.push_back({std::to_string(record->index), briefKernelName(record->kernel), formatExtent(record->launch.grid),
                     formatExtent(record->launch.block), time, bandwidth, verdictCell(*record)});
  }
  return table;
}

Table tableOfKernels(const ProgramRun& run) {
  double whole = 0;
  for (const KernelTotals& totals : run.kernels) whole += totals.microseconds;
  Table table{{"kernel", "launches", "first", timeHeading(run), "share", "verdict"}};
  for (const KernelTotals& totals : std::span(run.kernels).first(std::min(run.kernels.size(), kMostKernelRows))) {
    const auto first = std::ranges::find(run.launches, totals.kernel, &LaunchRecord::kernel);
    std::string time = formatDuration(totals.microseconds);
    if (totals.untimed > 0) time += fmt::format(" ({} untimed)", grouped(totals.untimed));
    if (totals.untimed == totals.launches) time = "none";
    table.push_back({briefKernelName(totals.kernel), grouped(totals.launches),
                     first == run.launches.end() ? "" : std::to_string((*first)->index), time,
                     fmt::format("{:.0f}%", 100 * totals.microseconds / std::max(whole, 1e-9)),
                     std::string(kLaunchVerdictNames[totals.verdict])});
  }
  if (run.kernels.size() > kMostKernelRows)
    table.push_back({fmt::format("and {} more", run.kernels.size() - kMostKernelRows), "", "", "", "", ""});
  return table;
}

/// A finding as it is printed once, for all the launches that have it.
struct PrintedFinding {
  Severity severity = Severity::Advice;
  std::string place{};
  std::string subject{};
  std::string message{};
  uint64_t more = 0;
};

std::string placeOfFinding(const std::string& file, int line, const ProgramRun& run) {
  if (file.empty()) return run.name;
  if (line == 0) return file;
  return fmt::format("{}:{}", file, line);
}

std::vector<PrintedFinding> findingsToPrint(const ProgramRun& run) {
  std::vector<PrintedFinding> all;
  for (const HostFinding& host : run.findings) {
    all.push_back({.severity = host.finding.severity(),
                   .place = placeOfFinding(host.file, host.finding.line, run),
                   .subject = host.call,
                   .message = host.finding.message,
                   .more = host.count - 1});
    if (host.finding.kind == FindingKind::BadLaunch || host.finding.kind == FindingKind::Crash)
      all.back().subject.clear();
  }
  // A launch may have several findings of one kind on one line, which are told apart by their order.
  std::map<std::tuple<std::string, FindingKind, int, size_t>, size_t> places;
  for (const auto& record : run.launches) {
    std::map<std::pair<FindingKind, int>, size_t> ordinals;
    for (const Finding& finding : record->findings) {
      // Advice on a library's own lines is of no use to its caller.
      if (finding.severity() == Severity::Advice && (finding.line == 0 || isLibraryKernel(record->kernel))) continue;
      const size_t ordinal = ordinals[{finding.kind, finding.line}]++;
      const auto [entry, isNew] = places.try_emplace({record->kernel, finding.kind, finding.line, ordinal}, all.size());
      if (!isNew) {
        ++all[entry->second].more;
        continue;
      }
      std::string place = placeOfFinding(record->file, finding.line, run);
      if (finding.line == 0) place = placeOfFinding(record->caller.file, record->caller.line, run);
      all.push_back({.severity = finding.severity(),
                     .place = place,
                     .subject = fmt::format("{}, launch {}", briefKernelName(record->kernel), record->index),
                     .message = finding.message});
    }
  }
  std::ranges::stable_sort(all, {}, &PrintedFinding::severity);
  return all;
}

std::string describeRunVerdict(const ProgramRun& run, const std::vector<PrintedFinding>& findings) {
  const auto errors = std::ranges::count(findings, Severity::Error, &PrintedFinding::severity);
  const auto warnings = std::ranges::count(findings, Severity::Warning, &PrintedFinding::severity);
  std::string found = "No error";
  if (errors > 0) found = counted(errors, "error");
  if (warnings > 0)
    found += fmt::format(fmt::runtime(errors > 0 ? " and {}" : ", but {},"), counted(warnings, "warning"));
  const auto isUnfinished = [](const KernelTotals& totals) {
    return totals.verdict == LaunchVerdict::Incomplete || totals.verdict == LaunchVerdict::Sampled;
  };
  if (run.ending != ProgramRun::Ending::Exited || std::ranges::any_of(run.kernels, isUnfinished))
    return fmt::format("The check is incomplete. {} in the part that was checked.", found);
  if (run.launchCount == 0) return fmt::format("{} in the host's calls. No kernel ran.", found);
  return fmt::format("{} in {} launch{} and the host's calls.", found, grouped(run.launchCount),
                     run.launchCount == 1 ? "" : "es");
}

}  // namespace

std::string describeProgramRun(const ProgramRun& run, const ProgramFixes& fixes) {
  std::string text = fmt::format("\n{} {}.\n", run.name, run.endingText);
  if (run.launchCount > 0) {
    text += fmt::format("Its kernels ran on {} {}:\n", run.simulated ? "a simulated" : "the", run.profile.name);
    text += alignColumns(run.launchCount <= kMostLaunchRows ? tableOfLaunches(run) : tableOfKernels(run), "  ");
  }
  const std::vector<PrintedFinding> findings = findingsToPrint(run);
  if (!findings.empty()) text += '\n';
  for (const PrintedFinding& finding : findings) {
    std::string subject = finding.subject;
    if (finding.more > 0)
      subject += fmt::format("{}and {} more", subject.empty() ? "this call " : " ", grouped(finding.more));
    if (!subject.empty()) subject += ": ";
    text += fmt::format("{}: {}: {}{}\n", finding.place, kSeverityNames[finding.severity], subject, finding.message);
  }
  for (const auto& [index, launch] : fixes.byLaunch) {
    if (launch.fixes.empty()) continue;
    const Fix& best = launch.fixes.front();
    text += fmt::format("\nFix for {}. {}\n{}", briefKernelName(run.findLaunch(index)->kernel), best.summary(),
                        patchOf(best, launch.request));
  }
  text += '\n';
  if (fixes.unfinished)
    text += fmt::format(
        "Note: The search for fixes ran out of time. To go on, --save the run and trace it with --launch {}.\n",
        *fixes.unfinished);
  for (const std::string& note : run.notes) text += fmt::format("Note: {}\n", note);
  if (run.launches.size() < run.launchCount)
    text += fmt::format("Note: Only {} of the launches are listed singly. The table's totals cover all of them.\n",
                        grouped(run.launches.size()));
  return text + describeRunVerdict(run, findings) + '\n';
}

}  // namespace warpdial::app
