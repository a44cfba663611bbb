#include "app/staged_pin.h"

#include "app/kernel_options.h"
#include "engine/base/error.h"
#include "ui/model/split_scene.h"

namespace warpdial::app {
namespace {

/// It shows the block that the present run does, if the user has chosen that one.
Result tracePinnedPlan(const Session& session, const Plan& plan) {
  const uint64_t block =
      std::min(session.options.shownBlock.value_or(typicalBlock(plan)), plan.launch().grid.count() - 1);
  TraceReport trace = traceAndAnalyse(plan.job(), session.tracing(plan, block));
  return {.plan = plan, .trace = std::move(trace)};
}

void setBefore(ui::Scene& scene, Result result, Measurement measurement) {
  scene.before = std::make_shared<const ui::Scene>(ui::pinnedScene(std::move(result), std::move(measurement)));
}

bool pinsOtherKernel(const Session& session) {
  const auto namesKernel = [](const std::string& text) { return !kernelsListedIn(text).empty(); };
  return session.target.file && std::ranges::any_of(session.options.pins, namesKernel);
}

/// Settings that give a wrong result have no timing, but their pictures are worth setting against the right ones.
void stageKnobsForPictures(Session& session, ui::Scene& scene) {
  Settings settings = scene.result->plan.chosen;
  for (const std::string& assignment : session.options.pins) setKnob(*session.manifest, assignment, settings);
  const Plan plan = session.benchmarker.plan(session.manifest, settings);
  const Measurement measurement = session.benchmarker.measureOrEstimate(
      plan.manifest, plan.settings, benchmarkOptions(session.options, {.coverage = Coverage::Sample}));
  if (const auto& timing = measurement.timing)
    scene.pin = std::make_shared<const Pin>(
        Pin{.settings = plan.settings, .timing = *timing, .identity = identityOf(*plan.manifest)});
  setBefore(scene, tracePinnedPlan(session, plan), measurement);
}

void stagePicturesOfPin(Session& session, ui::Scene& scene, const Pin& pin) {
  try {
    if (pin.identity != identityOf(*session.manifest)) fail("it is of an earlier edit, or of another compiler's build");
    setBefore(scene, tracePinnedPlan(session, session.benchmarker.plan(session.manifest, pin.settings)),
              {.status = Status::Timed, .timing = pin.timing});
  } catch (const Error& error) {
    fmt::print(stderr, "warpdial: only the speed of the pinned run is known: {}\n", error.what());
  }
}

}  // namespace

bool hasPin(const Session& session) {
  return !session.options.pins.empty() || (session.target.saved && session.target.saved->pin);
}

void stagePin(Session& session, ui::Scene& scene, PinNeeds needs) {
  if (!hasPin(session) || (!needs.timing && !needs.pictures)) return;
  if (!needs.timing && !session.options.pins.empty() && !pinsOtherKernel(session)) {
    stageKnobsForPictures(session, scene);
    return;
  }
  const PinnedRun pinned = pinnedRun(session, *scene.result, {});
  if (!pinned.pin) return;
  scene.pin = std::make_shared<const Pin>(*pinned.pin);
  for (const KernelRun& run : pinned.kernels) {
    if (const auto& difference = run.measurement.difference)
      fmt::print(stderr, "warpdial: the output of the pinned {} differs: {}\n", run.kernel, *difference);
    if (needs.pictures && !run.isReference && run.result)
      setBefore(scene, tracePinnedPlan(session, run.result->plan), run.measurement);
  }
  if (needs.pictures && pinned.kernels.empty()) stagePicturesOfPin(session, scene, *pinned.pin);
}

}  // namespace warpdial::app
