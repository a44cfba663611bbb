#include "engine/analysis/verdict.h"

#include "engine/analysis/timed_launches.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

bool isIncomplete(const TraceReport& report) {
  return report.truncated || !report.unfollowed.empty() ||
         std::ranges::count(report.findings, FindingKind::Incomplete, &Finding::kind) > 0;
}

std::string describeCoverage(const TraceReport& report, const Launch& launch) {
  const BlockTally blocks = tallyBlocks(report, launch);
  if (blocks.all == 1) return "the launch's one block";
  std::string text = fmt::format("{} of {}", grouped(blocks.traced), counted(blocks.all, "block"));
  if (blocks.isWhole()) text = "all " + counted(blocks.all, "block");
  if (!report.otherLaunches.empty()) text += fmt::format(" of the {} launches", report.otherLaunches.size() + 1);
  return text;
}

bool anyLaunchLacksInput(const TraceReport& report) {
  return report.lacksInput ||
         std::ranges::any_of(report.otherLaunches, [](const OtherLaunch& other) { return other.report->lacksInput; });
}

}  // namespace

LaunchVerdict verdictOf(const TraceReport& report, const Launch& launch) {
  if (report.hasError()) return LaunchVerdict::Errors;
  if (isIncomplete(report)) return LaunchVerdict::Incomplete;
  if (!tallyBlocks(report, launch).isWhole()) return LaunchVerdict::Sampled;
  return LaunchVerdict::Clean;
}

std::string describeVerdict(const TraceReport& report, const Launch& launch) {
  const auto errors = std::ranges::count(report.findings, Severity::Error, &Finding::severity);
  const auto warnings = std::ranges::count(report.findings, Severity::Warning, &Finding::severity);
  std::string found = "No error";
  if (errors > 0) found = counted(errors, "error");
  if (errors > 0 && warnings > 0) found += " and " + counted(warnings, "warning");
  if (errors == 0 && warnings > 0) found += ", but " + counted(warnings, "warning") + ",";
  if (isIncomplete(report)) return fmt::format("The check is incomplete. {} in the part that was checked.", found);
  std::string text = fmt::format("{} in {}.", found, describeCoverage(report, launch));
  if (!tallyBlocks(report, launch).isWhole()) text += " The others were not checked.";
  if (anyLaunchLacksInput(report)) text += " Nor was anything that depends on their results.";
  return text;
}

}  // namespace warpdial
