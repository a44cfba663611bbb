#include "ui/views/thread_activity.h"

#include <fmt/core.h>

#include "engine/debug/step_frame.h"

namespace warpdial::ui {
namespace {

template <typename LanesOf>
ThreadActivity activityFromMasks(const Launch& launch, LanesOf lanesOf) {
  ThreadActivity activity;
  activity.states.reserve(size_t{launch.warpsPerBlock()} * kWarpSize);
  for (unsigned warp = 0; warp < launch.warpsPerBlock(); ++warp) {
    const LaneMask lanes = lanesOf(warp);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      activity.states.push_back(hasLane(lanes, lane) ? ThreadState::Active : ThreadState::Inactive);
  }
  std::ranges::fill(std::span(activity.states).subspan(launch.block.count()), ThreadState::Idle);
  return activity;
}

/// "all at work" or "24 at work"
std::string countAtWork(const ThreadActivity& activity, const Launch& launch) {
  const auto active = static_cast<uint64_t>(std::ranges::count(activity.states, ThreadState::Active));
  if (active == launch.block.count()) return "all at work";
  return fmt::format("{} at work", active == 0 ? "none" : grouped(active));
}

ThreadActivity activityInFrame(const Scene& scene) {
  constexpr std::array kStates{ThreadState::Active, ThreadState::Inactive, ThreadState::AtBarrier,
                               ThreadState::Finished};
  ThreadActivity activity = activityFromMasks(scene.launch(), [](unsigned /*warp*/) { return LaneMask{0}; });
  const std::vector<debug::ThreadPlace>& places = scene.step->places;
  for (size_t thread = 0; thread < std::min<size_t>(places.size(), scene.launch().block.count()); ++thread)
    activity.states[thread] = kStates.at(static_cast<size_t>(places[thread].status));
  activity.description = "after the last step";
  if (const auto line = scene.chosenLine())
    activity.description = fmt::format("{} on line {}", countAtWork(activity, scene.launch()), *line);
  return activity;
}

/// Other warps are shown as they run the same instruction for the same time. One whose kept steps end before that is
/// left unmarked.
ThreadActivity activityAtInstruction(const Scene& scene, unsigned chosenWarp) {
  const std::vector<WarpStep>& steps = scene.steps();
  const size_t index = scene.stepIndex();
  const WarpStep& step = steps[index];
  const auto earlier = std::ranges::count(std::span(steps).first(index), step.instruction, &WarpStep::instruction);
  ThreadActivity activity = activityFromMasks(scene.launch(), [&](unsigned warp) {
    const std::vector<WarpStep>& own = scene.result->trace.steps[warp];
    ptrdiff_t seen = 0;
    for (const WarpStep& other : own) {
      if (other.instruction == step.instruction && seen++ == earlier) return other.lanes;
    }
    return own.size() >= kMaxKeptSteps ? kAllLanes : LaneMask{0};
  });
  activity.description = fmt::format("step {}, line {}: {} of warp {} active", grouped(index), step.line,
                                     counted(std::popcount(step.lanes), "lane"), chosenWarp);
  return activity;
}

/// Absent where the kept steps cannot tell who reaches the line.
std::optional<ThreadActivity> activityOnLine(const Scene& scene, int line) {
  bool isKnown = true;
  ThreadActivity activity = activityFromMasks(scene.launch(), [&](unsigned warp) {
    const std::vector<WarpStep>& steps = scene.result->trace.steps[warp];
    LaneMask lanes = 0;
    for (const WarpStep& step : steps) lanes |= step.line == line ? step.lanes : 0;
    if (lanes == 0 && steps.size() >= kMaxKeptSteps) isKnown = false;
    return lanes;
  });
  if (!isKnown || std::ranges::count(activity.states, ThreadState::Active) == 0) return std::nullopt;
  activity.description = fmt::format("{} on line {}", countAtWork(activity, scene.launch()), line);
  return activity;
}

}  // namespace

ThreadActivity activityOf(const Scene& scene, const Focus& focus) {
  if (scene.step) return activityInFrame(scene);
  if (scene.selection.step && !scene.steps().empty()) return activityAtInstruction(scene, focus.warp);
  const std::optional<int> line = scene.chosenLine();
  const bool isOtherLine = line && (focus.access == nullptr || focus.access->site.line != *line);
  if (isOtherLine) {
    if (auto activity = activityOnLine(scene, *line)) return *activity;
  }
  ThreadActivity activity = activityFromMasks(scene.launch(), [&](unsigned warp) {
    if (focus.access == nullptr) return kAllLanes;
    const KeptRequest* kept = focus.ofWarp(warp);
    return kept != nullptr ? kept->request.lanes : LaneMask{0};
  });
  if (focus.access == nullptr) return activity;
  activity.isOfRequest = true;
  activity.description = fmt::format("{} on line {}", countAtWork(activity, scene.launch()), focus.access->site.line);
  if (focus.iteration() > 0) activity.description += fmt::format(", iteration {}", focus.iteration());
  if (isOtherLine) activity.description += fmt::format("; the kept steps do not reach line {}", *line);
  return activity;
}

}  // namespace warpdial::ui
