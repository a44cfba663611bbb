#include "ui/model/verdict_summary.h"

#include <fmt/format.h>

namespace warpdial::ui {
namespace {

/// How the result was found right, or nothing if it was not compared with an answer.
std::string describeResultCheck(const Manifest& manifest, const Measurement& measurement) {
  const auto timing = measurement.realTiming();
  if (!timing) return {};
  if (manifest.isBuiltIn() && timing->origin == Origin::Recorded) return "The result was checked when it was recorded.";
  const auto& check = measurement.verdict;
  if (!check || check->mismatch || check->checkedElements == 0) return {};
  return fmt::format("{} of the result's {} were checked against {}.", grouped(check->checkedElements),
                     counted(check->totalElements, "element"), manifest.isBuiltIn() ? "the CPU" : "its answer");
}

}  // namespace

VerdictSummary summariseVerdict(const Scene& scene) {
  using Kind = VerdictSummary::Kind;
  if (!scene.result) return {};
  const VerdictText traced = tracedVerdictText(scene);
  const Measurement& measurement = scene.curve.presentMeasurement();
  const auto count = [&](Severity severity) {
    return std::ranges::count(scene.checked().findings, severity, &Finding::severity);
  };
  const auto summary = [&](Kind kind, std::string label, const std::string& more) {
    std::string sentences = traced.sentences;
    if (!sentences.empty() && !more.empty()) sentences += ' ';
    return VerdictSummary{.kind = kind, .label = std::move(label), .sentences = sentences + more};
  };
  if (count(Severity::Error) > 0) return summary(Kind::Wrong, counted(count(Severity::Error), "error"), {});
  if (scene.answer && scene.answer->kind == Kind::Wrong) return *scene.answer;
  if (measurement.status == Status::Wrong) return summary(Kind::Wrong, "Result is wrong", measurement.message);
  if (measurement.status == Status::Failed) return summary(Kind::Wrong, "The kernel failed", measurement.message);
  if (scene.answer && scene.answer->label == kChecking) return *scene.answer;
  if (traced.verdict == LaunchVerdict::Incomplete) return summary(Kind::Doubtful, "Check incomplete", {});
  if (traced.hasWarnings) return summary(Kind::Doubtful, counted(count(Severity::Warning), "warning"), {});
  if (!traced.verdict && !traced.label.empty()) return summary(Kind::Unchecked, traced.label, {});
  if (scene.answer) return summary(scene.answer->kind, scene.answer->label, scene.answer->sentences);
  const std::string check = describeResultCheck(*scene.result->plan.manifest, measurement);
  if (!check.empty()) return summary(Kind::Right, "Result is right", check);
  if (measurement.status == Status::Pending && !scene.stopped) return summary(Kind::Unchecked, kChecking, {});
  const std::string unchecked = "The result was not compared with an answer.";
  if (traced.verdict == LaunchVerdict::Clean)
    return summary(Kind::Unchecked, "No error · result not checked", unchecked);
  return summary(Kind::Unchecked, traced.verdict ? "Partly checked" : "Not checked", unchecked);
}

}  // namespace warpdial::ui
