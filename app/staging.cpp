#include "app/staging.h"

#include "app/kernel_options.h"
#include "app/staged_pin.h"
#include "app/staged_step.h"
#include "app/text_output.h"
#include "engine/base/error.h"
#include "ui/model/shown_lines.h"

namespace warpdial::app {
namespace {

using ui::View;

bool has(const std::vector<View>& views, View view) { return std::ranges::count(views, view) > 0; }

Selection selectionFor(const Options& options, const std::vector<View>& views, const ui::Scene& scene) {
  const TraceReport& trace = scene.result->trace;
  Selection selection = scene.selection;
  if (options.line && views == std::vector{View("lines")}) {
    selection.line = options.line;
  } else if (options.line && views.size() == 1 &&
             has({View("fragments"), View("swizzle"), View("pipeline")}, views[0])) {
    selection = ui::choosingLine(scene, *options.line);
  } else if (options.line) {
    const auto drawn = [&](const AccessSummary& access) {
      const Space space = access.site.space;
      return access.site.line == *options.line && (views != std::vector{View("banks")} || costsWavefronts(space)) &&
             (views != std::vector{View("sectors")} || costsSectors(space));
    };
    if (std::ranges::none_of(trace.accesses, drawn))
      fail("line {} has no access that this view draws; warpdial trace lists them", *options.line);
    selection = scene.choosing(*ui::worstOnLine(trace, *options.line));
  }
  if (options.warp && *options.warp >= scene.launch().warpsPerBlock())
    fail("there is no warp {}: a block has {}", *options.warp, scene.launch().warpsPerBlock());
  if (options.shownBlock && *options.shownBlock != trace.shownBlock)
    fail("there is no block {}: the grid has {}", *options.shownBlock, scene.launch().grid.count());
  if (options.warp) selection.warp = options.warp;
  if (options.step) selection.step = options.step;
  if (options.iteration) selection.iteration = options.iteration;
  selection.dataColours = kDataColoursNames.find(options.colours).value_or(selection.dataColours);
  selection.bankRows = kBankRowsNames.find(options.rows).value_or(selection.bankRows);
  return selection;
}

/// The view that the target was saved with, or the default view.
SavedView savedViewOf(const Target& target) {
  if (!target.saved) return {};
  return target.saved->view;
}

/// The axis that the kernel opens on, unless its knob has no effect at the plan's settings.
Axis openingAxis(const Plan& plan) {
  const Manifest& manifest = *plan.manifest;
  const bool isIdle = std::ranges::count(idleKnobs(manifest, plan.settings), manifest.opensOn) > 0;
  if (isIdle) return otherAxis(manifest, manifest.opensOn);
  return findAxis(manifest, manifest.opensOn);
}

/// The axis of the curve, and the axis of the sweep's rows.
std::pair<Axis, Axis> axesFor(const Session& session, const Plan& plan) {
  const Manifest& manifest = *plan.manifest;
  const SavedView view = savedViewOf(session.target);
  std::vector<SweptAxis> savedSweep;
  if (session.target.saved) savedSweep = session.target.saved->sweep;
  const auto chosen = [&](size_t index, const Axis& fallback) {
    const auto& over = session.options.over;
    Axis axis = index < over.size() ? parseSweptAxis(manifest, over[index]) : withSweptValues(fallback, savedSweep);
    std::ranges::sort(axis.knob.stops);
    return axis;
  };
  Axis preferred = openingAxis(plan);
  if (const Axis savedAxis = otherAxis(manifest, {}, view.axis); savedAxis.knob.id == view.axis) preferred = savedAxis;
  const Axis across = chosen(0, preferred);
  return {across, chosen(1, otherAxis(manifest, across.knob.id, view.secondAxis))};
}

bool needsStudyOfPin(View view) {
  return view.study() == Study::Lines || view.study() == Study::Path || view.study() == Study::Roofline;
}

/// Only the bandwidth view needs more of the curve than its present point.
void measure(Session& session, const std::vector<View>& views, ui::Scene& scene) {
  const Plan& plan = scene.result->plan;
  const size_t mostAxes = has(views, View("sweep")) ? 2 : 1;
  if (session.options.over.size() > mostAxes) fail("a plot has one --over, and the sweep view two");
  if (!sweptKernels(session.options).names.empty())
    fail("a plot is of one kernel. Set it against another with --pin kernel=NAME, or rank several with warpdial sweep");
  const auto [across, down] = axesFor(session, plan);
  if (across.knob.id == down.knob.id) fail("--over names {} twice", across.knob.id);
  StudyRequest request{.wanted = ui::studiesFor(views),
                       .sweepRows = down,
                       .catalogue = session.target.catalogue,
                       .options = benchmarkOptions(session.options, kQuickMeasure)};
  if (plan.manifest->isUsersCode()) request.options.baseline = &plan;
  Curve& curve = scene.curve = emptyCurve(plan, across);
  if (has(views, View("bandwidth"))) {
    measureCurve(curve, plan, session.benchmarker, {.present = request.options, .others = request.options});
    compareCurveByTracing(curve, plan, session.benchmarker);
  } else {
    curve.points[curve.present].measurement =
        session.benchmarker.measureOrEstimate(plan.manifest, plan.settings, request.options);
  }
  request.present = curve.presentMeasurement();
  scene.studies = runStudies(plan, across, request, session.benchmarker);
  if (!scene.before || !std::ranges::any_of(views, needsStudyOfPin)) return;
  ui::Scene before = *scene.before;
  std::set<Study> ofPin;
  std::ranges::set_intersection(request.wanted, std::set{Study::Limits, Study::Lines, Study::Path},
                                std::inserter(ofPin, ofPin.end()));
  request = {.wanted = ofPin, .options = benchmarkOptions(session.options, kQuickMeasure)};
  request.present = before.curve.presentMeasurement();
  before.studies = runStudies(before.result->plan, across, request, session.benchmarker);
  scene.before = std::make_shared<const ui::Scene>(std::move(before));
}

/// A picture of before and after states the change in speed, so the present run needs its timing.
void measurePresentAlone(Session& session, ui::Scene& scene) {
  const Plan& plan = scene.result->plan;
  const Measurement measurement = session.benchmarker.measureOrEstimate(
      plan.manifest, plan.settings, benchmarkOptions(session.options, kQuickMeasure));
  scene.curve = emptyCurve(plan, openingAxis(plan));
  scene.curve.points[scene.curve.present].measurement = measurement;
}

}  // namespace

ui::Scene stage(Session& session, const std::vector<View>& views, Splitting splitting) {
  const Options& options = session.options;
  const Plan plan = session.plan();
  const SavedView view = savedViewOf(session.target);
  TraceOptions tracing =
      session.tracing(plan, options.shownBlock.value_or(view.shownBlock.value_or(typicalBlock(plan))));
  tracing.allowsUntraceable = !std::ranges::all_of(views, &View::needsTrace);
  ui::Scene scene;
  scene.result = std::make_shared<const Result>(Result{.plan = plan, .trace = traceAndAnalyse(plan.job(), tracing)});
  scene.selection = view.selection;
  scene.selection = selectionFor(options, views, scene);
  const bool isSplit = splitting == Splitting::AtPin && std::ranges::any_of(views, &View::isSplitByPin);
  const bool drawsPinnedRun =
      std::ranges::any_of(views, &View::needsPin) || has(views, View("memory-path")) || has(views, View("roofline"));
  const PinNeeds needs{.timing = std::ranges::any_of(views, &View::isTimed), .pictures = isSplit || drawsPinnedRun};
  stagePin(session, scene, needs);
  if (needs.timing) {
    measure(session, views, scene);
  } else if (scene.before) {
    measurePresentAlone(session, scene);
  }
  if (std::ranges::any_of(views, &View::needsStep))
    scene.step = std::make_shared<const debug::StepFrame>(stageStep(session, plan, scene.result->trace.shownBlock));
  return scene;
}

SavedExperiment captureScene(const Session& session, const ui::Scene& scene) {
  SavedExperiment saved = session.capture(scene.result->plan.settings);
  saved.view.selection = scene.selection;
  if (session.options.shownBlock) saved.view.shownBlock = session.options.shownBlock;
  if (scene.pin && scene.pin->kernel.empty()) saved.pin = *scene.pin;
  if (session.options.over.empty() || scene.curve.points.empty()) return saved;
  saved.view.axis = scene.curve.axis.knob.id;
  saved.sweep = {{.id = saved.view.axis, .values = scene.curve.axis.knob.stops}};
  if (const auto& grid = scene.studies.sweep) {
    saved.view.secondAxis = grid->rows.axis.knob.id;
    saved.sweep.push_back({.id = saved.view.secondAxis, .values = grid->rows.axis.knob.stops});
  }
  return saved;
}

int statusOf(const Session& session, const ui::Scene& scene) {
  const Result& result = *scene.result;
  for (const Finding& finding : result.trace.findings) {
    if (finding.isError()) fmt::print(stderr, "{}", findingLine(finding, session.gate.fileOf(result.plan)));
  }
  const bool wrong = !scene.curve.points.empty() && scene.curve.presentMeasurement().kernelAtFault();
  return exitStatus(session.gate.failsOnError(result) || session.gate.refuses(result, Gate::Print::Always) || wrong);
}

}  // namespace warpdial::app
