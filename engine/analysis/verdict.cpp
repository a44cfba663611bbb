#include "engine/analysis/verdict.h"

#include "engine/base/error.h"

namespace warpdial {
namespace {

bool isIncomplete(const TraceReport& report) {
  return report.truncated || !report.unfollowed.empty() ||
         std::ranges::count(report.findings, FindingKind::Incomplete, &Finding::kind) > 0;
}

std::string describeCoverage(const TraceReport& report, const Launch& launch) {
  const uint64_t blocks = launch.grid.count();
  if (blocks == 1) return "the launch's one block";
  if (report.tracedBlocks >= blocks) return "all " + counted(blocks, "block");
  return fmt::format("{} of {}", grouped(report.tracedBlocks), counted(blocks, "block"));
}

}  // namespace

LaunchVerdict verdictOf(const TraceReport& report, const Launch& launch) {
  if (report.hasError()) return LaunchVerdict::Errors;
  if (isIncomplete(report)) return LaunchVerdict::Incomplete;
  if (report.tracedBlocks < launch.grid.count()) return LaunchVerdict::Sampled;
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
  if (report.tracedBlocks < launch.grid.count()) text += " The others were not checked.";
  return text;
}

}  // namespace warpdial
