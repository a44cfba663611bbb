#include "ui/model/split_scene.h"

#include <fmt/format.h>

#include "ui/model/run_differences.h"

namespace warpdial::ui {
namespace {

/// "Before: padding 0, block 32×8"
std::string halfCaption(std::string_view half, const std::vector<RunDifference>& differences,
                        std::string RunDifference::*side) {
  std::vector<std::string> parts;
  parts.reserve(differences.size());
  for (const RunDifference& difference : differences) parts.push_back(difference.with(difference.*side));
  return fmt::format("{}: {}", half, join(parts, ", "));
}

/// The accesses that do the same to the same array, in the order of their lines.
std::vector<const AccessSummary*> accessesLike(const TraceReport& trace, const AccessSummary& model) {
  std::vector<const AccessSummary*> alike;
  for (const AccessSummary& access : trace.accesses) {
    const bool doesTheSame = access.site.space == model.site.space && access.site.operation == model.site.operation;
    if (doesTheSame && access.buffer == model.buffer) alike.push_back(&access);
  }
  return alike;
}

/// What an access of one run has become in another. An edit moves lines, so it goes by the order of like accesses where
/// both runs have as many, and otherwise by the nearest line.
const AccessSummary* counterpartOf(const AccessSummary& access, const TraceReport& own, const TraceReport& other) {
  const auto candidates = accessesLike(other, access);
  if (candidates.empty()) return nullptr;
  const auto siblings = accessesLike(own, access);
  if (siblings.size() == candidates.size()) return candidates[std::ranges::find(siblings, &access) - siblings.begin()];
  return std::ranges::min(candidates, {},
                          [&](const AccessSummary* one) { return std::abs(one->site.line - access.site.line); });
}

/// Points both scenes at the access that `leader` shows. It does nothing if `follower` has none like it.
void followAccess(Scene& leader, Scene& follower, FocusRule focusOf) {
  const AccessSummary* access = (leader.*focusOf)().access;
  if (access == nullptr) return;
  const AccessSummary* counterpart = counterpartOf(*access, leader.result->trace, follower.result->trace);
  if (counterpart == nullptr) return;
  leader.selection.access = AccessKey::of(*access);
  follower.selection.access = AccessKey::of(*counterpart);
}

double worstRatioShown(const Scene& scene, FocusRule focusOf) {
  const AccessSummary* access = (scene.*focusOf)().access;
  if (access == nullptr || !access->isCostly()) return 0;
  return access->worst.ratio();
}

/// The user's choice leads. With none, the costlier of the two runs' worst accesses does, since that is what a change
/// has mended or broken.
void alignAccesses(SplitScene& split, FocusRule focusOf) {
  split.before.selection = split.after.selection;
  split.before.selection.access.reset();
  split.before.selection.line.reset();
  const bool isChosen = split.after.selection.access || split.after.selection.line;
  const bool beforeLeads = !isChosen && worstRatioShown(split.before, focusOf) > worstRatioShown(split.after, focusOf);
  if (beforeLeads) {
    followAccess(split.before, split.after, focusOf);
  } else {
    followAccess(split.after, split.before, focusOf);
  }
}

}  // namespace

bool differsFromPin(const Scene& scene) {
  return scene.result && scene.before && !differencesBetween(*scene.before, scene).empty();
}

std::optional<SplitScene> splitAtPin(const Scene& scene, FocusRule focusOf) {
  if (!scene.result || !scene.before) return std::nullopt;
  const std::vector<RunDifference> differences = differencesBetween(*scene.before, scene);
  if (differences.empty()) return std::nullopt;
  SplitScene split{.before = *scene.before, .after = scene};
  split.before.caption = halfCaption("Before", differences, &RunDifference::before);
  split.after.caption = halfCaption("After", differences, &RunDifference::after);
  split.after.step = nullptr;  // The pinned run has no such moment.
  alignAccesses(split, focusOf);
  return split;
}

Scene pinnedScene(Result result, Measurement measurement) {
  Scene scene;
  scene.result = std::make_shared<const Result>(std::move(result));
  scene.curve.points = {{.measurement = std::move(measurement)}};
  scene.stopped = true;
  return scene;
}

}  // namespace warpdial::ui
