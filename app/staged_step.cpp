#include "app/staged_step.h"

#include "engine/base/error.h"
#include "engine/debug/debugger.h"

namespace warpdial::app {
namespace {

struct ThreadAtMoment {
  unsigned thread = 0;
  debug::Moment moment = 0;
};

/// With no --thread, it is the first thread that runs the line so often.
ThreadAtMoment findPlottedMoment(const Options& options, const debug::Stepper& stepper) {
  const debug::Timeline& timeline = *stepper.timeline();
  if (options.at.empty()) return {.thread = options.thread.value_or(0), .moment = timeline.end()};
  const LineVisit visit = parseLineVisit(options.at);
  const auto threads = static_cast<unsigned>(stepper.plan().launch().block.count());
  const unsigned first = options.thread.value_or(0);
  const unsigned end = options.thread ? first + 1 : threads;
  for (unsigned thread = first; thread < end; ++thread) {
    if (const auto moment = stepper.findVisit(thread, visit.line, visit.nth))
      return {.thread = thread, .moment = *moment};
  }
  std::string problem = fmt::format("no thread of block {} runs line {}", stepper.block(), visit.line);
  if (options.thread)
    problem = fmt::format("thread {} of block {} does not run line {}", first, stepper.block(), visit.line);
  if (visit.nth > 1) problem += fmt::format(" as many as {} times", grouped(visit.nth));
  if (!timeline.whyCutShort.empty()) problem += ". " + timeline.whyCutShort;
  fail("{}", problem);
}

std::optional<int> findPlottedArray(const std::string& name, const std::vector<Region>& regions) {
  if (name.empty()) return std::nullopt;
  const auto found = std::ranges::find(regions, name, &Region::name);
  if (found != regions.end()) return static_cast<int>(found - regions.begin());
  std::vector<std::string> names;
  for (const Region& region : regions) {
    if (region.space == Space::Shared || region.space == Space::Global) names.push_back(region.name);
  }
  fail("there is no array '{}'; there are {}", name, join(names, ", "));
}

}  // namespace

debug::StepFrame stageStep(Session& session, const Plan& plan, uint64_t block) {
  const Options& options = session.options;
  if (!plan.manifest->launchesKernel()) fail("{} launches no kernel, so it has no steps", plan.manifest->id);
  if (const uint64_t threads = plan.launch().block.count(); options.thread && *options.thread >= threads)
    fail("there is no thread {}: a block has {}", *options.thread, threads);
  debug::Debugger debugger(debug::makeDebugPlan(plan, session.compiler), block);
  const ThreadAtMoment place = findPlottedMoment(options, debugger.stepper());
  const std::optional<int> region = findPlottedArray(options.array, debugger.stepper().regions());
  debug::FrameChoices choices;
  choices.focus.thread = place.thread;
  choices.focus.region = region;
  return debugger.frameAt(place.moment, std::move(choices));
}

}  // namespace warpdial::app
