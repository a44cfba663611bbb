#include "ui/model/verdict_text.h"

#include <fmt/format.h>

#include "engine/analysis/timed_launches.h"
#include "engine/experiment/recorded_data.h"
#include "engine/plan/builds.h"
#include "ui/model/verdict_summary.h"

namespace warpdial::ui {
namespace {

size_t countOf(const TraceReport& report, Severity severity) {
  return std::ranges::count(report.findings, severity, &Finding::severity);
}

std::string verdictLabel(const TraceReport& report, const Launch& launch) {
  const size_t errors = countOf(report, Severity::Error);
  const size_t warnings = countOf(report, Severity::Warning);
  const bool isCutShort = report.truncated || !report.unfollowed.empty();
  if (isCutShort && errors == 0) return "Check incomplete";
  if (isCutShort) return counted(errors, "error") + "; check incomplete";
  const BlockTally blocks = tallyBlocks(report, launch);
  std::string coverage = "all " + counted(blocks.all, "block");
  if (blocks.all == 1) coverage = "the one block";
  if (!blocks.isWhole()) coverage = fmt::format("{} of {}", grouped(blocks.traced), counted(blocks.all, "block"));
  if (errors > 0) return fmt::format("{} in {}", counted(errors, "error"), coverage);
  if (warnings > 0) return fmt::format("{} in {}", counted(warnings, "warning"), coverage);
  return "No error in " + coverage;
}

/// Why the rest of the grid has no verdict. It follows the verdict's own sentences.
std::string whyNotWhole(const Scene& scene, LaunchVerdict verdict) {
  const GridCheck& check = scene.check;
  if (!check.problem.empty()) return fmt::format(" The check of the whole grid did not end: {}.", check.problem);
  const bool isPartial = !tallyBlocks(scene.checked(), scene.launch()).isWhole();
  if (check.report && isPartial && verdict != LaunchVerdict::Incomplete && !check.report->truncated)
    return " The grid is too large to check whole here: make it smaller, or use warpdial trace --all-blocks.";
  return {};
}

bool namesItsBuild(const Plan& plan) { return plan.manifest->isUsersCode() && plan.kernel->compiler; }

/// A launch keeps the code that its run built. "As saved" would be read as news of the user's file.
std::string nameBuild(const Plan& plan) {
  if (recordedLaunchOf(*plan.manifest) == nullptr) return describeBuild(plan);
  return replaceAll(describeBuild(plan), "as saved", "from the run");
}

}  // namespace

VerdictText verdictText(const Scene& scene) {
  using Kind = VerdictSummary::Kind;
  VerdictText text = tracedVerdictText(scene);
  if (!scene.answer || !scene.result) return text;
  const VerdictSummary& answer = *scene.answer;
  const bool isAmiss = answer.kind == Kind::Wrong || answer.kind == Kind::Doubtful;
  if (text.verdict == LaunchVerdict::Errors || (!isAmiss && answer.label != kChecking)) {
    if (!answer.sentences.empty()) text.sentences += ' ' + answer.sentences;
    return text;
  }
  // That the trace saw no fault must not be read as a right result.
  text = {.hasWarnings = answer.kind == Kind::Doubtful, .label = answer.label, .sentences = answer.sentences};
  if (answer.kind == Kind::Wrong) text.verdict = LaunchVerdict::Errors;
  return text;
}

VerdictText tracedVerdictText(const Scene& scene) {
  if (!scene.result || !scene.result->plan.manifest->launchesKernel()) return {};
  const TraceReport& report = scene.checked();
  if (scene.awaitsLongerTrace && !scene.stopped && !report.hasError())
    return {.label = "Checking…", .sentences = "The check has not reached the kernel's end yet."};
  const LaunchVerdict verdict = verdictOf(report, scene.launch());
  return {.verdict = verdict,
          .hasWarnings = countOf(report, Severity::Warning) > 0,
          .label = verdictLabel(report, scene.launch()),
          .sentences = describeVerdict(report, scene.launch()) + whyNotWhole(scene, verdict)};
}

std::string checkProgressText(const Scene& scene) {
  const GridCheck& check = scene.check;
  if (!scene.result || !check.isRunning()) return {};
  if (check.plannedBlocks == 0) return "Checking the rest…";
  // It never says 100%, as the findings have yet to come.
  const uint64_t percent = std::min<uint64_t>(99, 100 * check.finishedBlocks->load() / check.plannedBlocks);
  if (check.plannedBlocks == scene.launch().grid.count()) return fmt::format("Checking all: {}%", percent);
  return fmt::format("Checking {}: {}%", grouped(check.plannedBlocks), percent);
}

std::string dataLabel(const Manifest& manifest) {
  const DataOrigin origin = dataOriginOf(manifest);
  if (origin == DataOrigin::Program) return "the program's data";
  if (origin == DataOrigin::Given) return "your own data";
  if (origin == DataOrigin::MadeUp) return "made-up data";
  return recordedLaunchOf(manifest) != nullptr ? "partly the program's data" : "partly made-up data";
}

std::string buildLabel(const Scene& scene) {
  if (!scene.result || !namesItsBuild(scene.result->plan)) return {};
  const Plan& plan = scene.result->plan;
  if (scene.awaitsNvcc && !scene.stopped) return "NVRTC's build; nvcc is building…";
  if (scene.awaitsNvcc || (!plan.program().whyNotNvcc.empty() && plan.kernel->compiler == CompilerKind::Nvrtc))
    return "Only NVRTC's build";
  return nameBuild(plan);
}

std::string buildSentence(const Scene& scene) {
  if (!scene.result || !namesItsBuild(scene.result->plan)) return {};
  std::string text = "The figures are of " + nameBuild(scene.result->plan);
  if (scene.awaitsNvcc) text += scene.stopped ? ", since nvcc was stopped" : ", until nvcc's is ready";
  if (!text.ends_with('.')) text += '.';
  return text;
}

}  // namespace warpdial::ui
