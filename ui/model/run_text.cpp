#include "ui/model/run_text.h"

#include <fmt/format.h>

namespace warpdial::ui {
namespace {

constexpr size_t kLongestOutputLine = 1000;

size_t findingsOf(const LaunchRecord& launch, Severity severity) {
  return std::ranges::count(launch.findings, severity, &Finding::severity);
}

/// The label where nothing was found.
std::string labelWithoutFindings(LaunchVerdict verdict) {
  if (verdict == LaunchVerdict::Errors) return "Errors";
  if (verdict == LaunchVerdict::Incomplete) return "Check incomplete";
  if (verdict == LaunchVerdict::Sampled) return "No error in a sample";
  return "No error";
}

std::string endingOf(const ProgramRun& run) {
  if (run.ending == ProgramRun::Ending::Running) return "is running";
  if (run.ending == ProgramRun::Ending::Exited) return fmt::format("exited with status {}", run.exitCode.value_or(0));
  if (run.endingText.empty()) return "was stopped";
  return run.endingText;
}

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// The length of the first line with its "\n", or of as much of it as is shown in one line.
size_t firstLineLength(std::string_view text) {
  const size_t end = text.substr(0, kLongestOutputLine).find('\n');
  if (end != std::string_view::npos) return end + 1;
  size_t length = std::min(text.size(), kLongestOutputLine);
  for (int more = 0; more < 3 && length < text.size() && continuesCharacter(text[length]); ++more) ++length;
  return length;
}

/// Moves up to `lines` lines from the start of `text` to the end of `shown`.
void takeLines(std::string_view& text, size_t lines, std::string& shown) {
  for (; lines > 0 && !text.empty(); --lines) {
    const size_t length = firstLineLength(text);
    shown += text.substr(0, length);
    text.remove_prefix(length);
    if (!text.empty() && !shown.ends_with('\n')) shown += '\n';
  }
}

/// Where the last `lines` lines start.
size_t startOfLastLines(std::string_view text, size_t lines) {
  size_t start = text.size();
  for (; lines > 0 && start > 0; --lines) {
    const size_t least = start - std::min(start, kLongestOutputLine);
    const size_t end = text.substr(least, start - 1 - least).rfind('\n');
    start = end == std::string_view::npos ? least : least + end + 1;
  }
  return start;
}

}  // namespace

std::string countedLaunches(uint64_t count) { return grouped(count) + (count == 1 ? " launch" : " launches"); }

std::string shortKernelName(std::string_view name) {
  constexpr size_t kLongestWholeName = 40;
  if (name.size() <= kLongestWholeName) return std::string(name);
  std::string_view plain = name.substr(0, name.find('<'));
  const bool isTemplate = plain.size() < name.size();
  if (const size_t scope = plain.rfind("::"); scope != std::string_view::npos) plain.remove_prefix(scope + 2);
  return fmt::format("{:.100}{}", plain, isTemplate ? "<…>" : "");
}

std::string_view timeOriginOf(const ProgramRun& run, bool isSaved) {
  if (run.simulated) return kOriginNames[Origin::Estimated];
  return kOriginNames[isSaved ? Origin::Recorded : Origin::Measured];
}

std::string describeRun(const ProgramRun& run, bool isSaved) {
  std::string text = fmt::format("{} {}", run.name, endingOf(run));
  if (!text.ends_with('.')) text += '.';
  if (run.launchCount == 0 && run.ending == ProgramRun::Ending::Running) return text;
  if (run.launchCount == 0) return text + " It launched no kernel.";
  return fmt::format("{} It made {}. Times are {} {} {}.", text, countedLaunches(run.launchCount),
                     timeOriginOf(run, isSaved), run.simulated ? "for a simulated" : "on", run.profile.name);
}

std::string describeProgress(const ProgramProgress& progress) {
  if (progress.building) return "Building…";
  std::string text = "Running the host's code";
  if (!progress.kernel.empty()) text = "Running " + shortKernelName(progress.kernel);
  if (!progress.kernel.empty() && progress.blocks > 0)
    text += fmt::format(": {} of {}", grouped(progress.finishedBlocks), counted(progress.blocks, "block"));
  return text + "…";
}

VerdictText launchVerdictText(const LaunchRecord& launch) {
  const size_t errors = findingsOf(launch, Severity::Error);
  const size_t warnings = findingsOf(launch, Severity::Warning);
  VerdictText text{.verdict = launch.verdict, .hasWarnings = warnings > 0};
  text.label = labelWithoutFindings(launch.verdict);
  if (warnings > 0 && launch.verdict > LaunchVerdict::Incomplete) text.label = counted(warnings, "warning");
  if (errors > 0) text.label = counted(errors, "error");
  if (errors == 0 && !launch.whyUnchecked.empty()) {
    text.label = "Not checked";
    text.sentences = fmt::format("Not checked: {}.", launch.whyUnchecked);
  }
  return text;
}

VerdictText kernelVerdictText(const KernelTotals& totals, std::span<const LaunchRecord* const> listed) {
  const auto having = [&](Severity severity) {
    return std::ranges::count_if(listed, [&](const LaunchRecord* launch) { return findingsOf(*launch, severity) > 0; });
  };
  VerdictText text{.verdict = totals.verdict, .hasWarnings = having(Severity::Warning) > 0};
  text.label = labelWithoutFindings(totals.verdict);
  if (text.hasWarnings && totals.verdict > LaunchVerdict::Incomplete) text.label = "Warnings";
  const bool noneChecked =
      std::ranges::none_of(listed, [](const LaunchRecord* launch) { return launch->whyUnchecked.empty(); });
  if (totals.verdict == LaunchVerdict::Incomplete && noneChecked && !listed.empty()) text.label = "Not checked";
  return text;
}

VerdictText runVerdictText(const ProgramRun& run) {
  const auto warns = [](const HostFinding& host) { return host.finding.severity() == Severity::Warning; };
  const auto hasWarning = [](const auto& launch) { return findingsOf(*launch, Severity::Warning) > 0; };
  VerdictText text{.verdict = run.verdict()};
  text.hasWarnings = std::ranges::any_of(run.findings, warns) || std::ranges::any_of(run.launches, hasWarning);
  text.label = labelWithoutFindings(run.verdict());
  if (run.verdict() <= LaunchVerdict::Incomplete) return text;
  if (text.hasWarnings) text.label = "Warnings";
  // The checks may have found nothing, but the program itself says that it failed.
  if (run.exitCode.value_or(0) != 0) {
    text.label = "Program failed";
    text.hasWarnings = true;
  }
  return text;
}

std::optional<double> microsecondsOf(const LaunchRecord& launch) {
  if (!launch.measurement.timing) return std::nullopt;
  return launch.measurement.timing->time.microseconds;
}

std::string excerptOf(std::string_view text, size_t lines) {
  std::string shown;
  takeLines(text, lines, shown);
  if (const size_t skipped = startOfLastLines(text, lines); skipped > 0) {
    shown += fmt::format("[… {} not shown here …]\n", formatBytes(skipped));
    text.remove_prefix(skipped);
  }
  takeLines(text, text.size(), shown);
  return shown;
}

}  // namespace warpdial::ui
