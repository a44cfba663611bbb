// `plot` and the window: the commands that need Qt.
#include <QApplication>

#include "app/commands.h"
#include "app/json_output.h"
#include "app/target.h"
#include "engine/base/platform.h"
#include "kernels/catalogue.h"
#include "ui/main_window.h"

namespace warpdial::app {
namespace {

/// Qt keeps a reference to the arguments, and must not act on ours.
std::unique_ptr<QApplication> startQt() {
  static std::string name = "warpdial";
  static std::array<char*, 2> arguments{name.data(), nullptr};
  static int count = 1;
  auto application = std::make_unique<QApplication>(count, arguments.data());
  ui::setUpApplication();
  return application;
}

std::optional<QSize> parseSize(const std::optional<std::string>& text) {
  constexpr uint32_t kLeast = 320;
  constexpr uint32_t kMost = 4096;
  if (!text) return std::nullopt;
  const Dim3 size = parseExtent(*text, "--size");
  if (std::min(size.x, size.y) < kLeast || std::max(size.x, size.y) > kMost || size.z != 1) {
    fail("--size must be W,H, each from {} to {}", kLeast, kMost);
  }
  return QSize(static_cast<int>(size.x), static_cast<int>(size.y));
}

ui::Selection parseSelection(const Options& options, ui::View view, const ui::Scene& scene) {
  const TraceReport& trace = scene.result->trace;
  ui::Selection selection;
  if (options.line) {
    const auto drawn = [&](const AccessSummary& access) {
      const Space space = access.site.space;
      return access.site.line == *options.line && (view != ui::View::Banks || costsWavefronts(space)) &&
             (view != ui::View::Sectors || costsSectors(space));
    };
    if (std::ranges::none_of(trace.accesses, drawn))
      fail("line {} has no access that this view draws; warpdial trace lists them", *options.line);
    selection = scene.choosing(*ui::worstOnLine(trace, *options.line));
  }
  if (options.warp && *options.warp >= scene.launch().warpsPerBlock())
    fail("there is no warp {}: a block has {}", *options.warp, scene.launch().warpsPerBlock());
  if (options.shownBlock && *options.shownBlock != trace.shownBlock)
    fail("there is no block {}: the grid has {}", *options.shownBlock, scene.launch().grid.count());
  selection.warp = options.warp;
  selection.step = options.step;
  selection.dataColours = options.colours == "count" ? ui::DataColours::Count : ui::DataColours::Warp;
  selection.iteration = options.iteration;
  selection.bankRows = options.rows == "warps" ? ui::BankRows::Warps : ui::BankRows::Lanes;
  return selection;
}

Axis plottedAxis(const Options& options, const Plan& plan, size_t index, const Axis& fallback) {
  Axis axis = index < options.over.size() ? parseSweptAxis(*plan.manifest, options.over[index]) : fallback;
  std::ranges::sort(axis.knob.stops);
  return axis;
}

/// Only the bandwidth view needs more of the curve than its present point.
void measure(const Options& options, ui::View view, Meter& meter, ui::Scene& scene) {
  const Plan& plan = scene.result->plan;
  const Manifest& manifest = *plan.manifest;
  if (options.over.size() > (view == ui::View::Sweep ? 2 : 1)) fail("a plot has one --over, and the sweep view two");
  const bool usable = std::ranges::count(idleKnobs(manifest, plan.settings), manifest.opensOn) == 0;
  const Axis axis = plottedAxis(options, plan, 0,
                                usable ? findAxis(manifest, manifest.opensOn) : otherAxis(manifest, manifest.opensOn));
  StudyRequest request{std::nullopt,          view == ui::View::Roofline,           view == ui::View::Speedup,
                       builtInCatalogue(),    meterOptions(options, kQuickMeasure), view == ui::View::Limits,
                       view == ui::View::Gpus};
  if (manifest.file) request.options.baseline = &plan;
  if (view == ui::View::Sweep) request.sweepRows = plottedAxis(options, plan, 1, otherAxis(manifest, axis.knob.id));
  if (request.sweepRows && request.sweepRows->knob.id == axis.knob.id) fail("--over names {} twice", axis.knob.id);
  if (!options.pins.empty()) {
    ui::Pin pin{plan, {}, {}};
    std::tie(pin.plan.settings, pin.timing) = measurePin(options, plan, meter);
    scene.pin = std::make_shared<const ui::Pin>(std::move(pin));
  }
  scene.studies = runStudies(plan, axis, request, meter);
  Curve& curve = scene.curve = emptyCurve(plan, axis);
  for (size_t point = 0; point < curve.points.size(); ++point) {
    if (view != ui::View::Bandwidth && point != curve.present) continue;
    curve.points[point].measurement =
        meter.measureOrEstimate(plan.manifest, curve.settingsAt(point, plan), request.options);
  }
}

}  // namespace

int plotCommand(const Options& options) {
  const auto view = ui::kViewNames.find(options.view);
  if (!view) fail("there is no view '{}'; there are {}", options.view, ui::kViewNames.list());
  ui::imageFormatOf(options.output);
  const auto size = parseSize(options.size);
  const bool timed = ui::isTimed(*view);
  Session session(options, timed ? Session::Gpu::Opened : Session::Gpu::Untouched);
  Meter& meter = session.meter;
  const Plan plan = session.plan();
  ui::Scene scene;
  scene.result = std::make_shared<const Result>(
      Result{plan, traceAndAnalyse(plan.experiment, *plan.kernel,
                                   {.allBlocks = options.allBlocks,
                                    .shownBlock = options.shownBlock.value_or(typicalBlock(plan)),
                                    .tolerant = ui::needsNoTrace(*view)})});
  scene.selection = parseSelection(options, *view, scene);
  if (timed) measure(options, *view, meter, scene);

  qputenv("QT_QPA_PLATFORM", "offscreen");
  qputenv("QT_LOGGING_RULES", "default.warning=false");  // Qt's remarks on a missing desktop session do not apply.
  qunsetenv("QT_QPA_PLATFORMTHEME");                     // A desktop's theme would look for a display.
  const auto application = startQt();
  ui::exportFigure(*view, scene, options.output, size);
  if (options.json) {
    Json json = newDocument();
    json.update({{"view", options.view}, {"file", options.output}});
    addResult(json, *scene.result);
    addStudies(json, scene.studies);
    print(json);
  }
  const bool wrong = timed && scene.curve.presentMeasurement().kernelAtFault();
  for (const Finding& finding : scene.result->trace.findings) {
    if (finding.isError()) fmt::print(stderr, "{}:{}: error: {}\n", sourceName(plan), finding.line, finding.message);
  }
  return wrong || scene.result->trace.hasError() ? kKernelAtFault : kDone;
}

int windowCommand(const Options& options) {
  const auto file = fileRequest(options);
  const auto manifest = findKernel(builtInCatalogue(), file || options.target.empty() ? "transpose" : options.target);
  const Settings settings = file ? initialSettings(*manifest) : settingsFor(options, *manifest);
  const DeviceRequest request{options.device, deviceRequest(options).memoryCapBytes};
  if (!request.id.empty() && !options.runner)
    describeDevice(request);  // A device that was asked for by name must exist.
  if (!hasDisplay()) {
    fail("there is no display for the window. The commands need none: see warpdial --help");
  }
  const auto application = startQt();
  ui::MainWindow window(
      {builtInCatalogue(), manifest, settings, file, options.knobs, request, options.runner.value_or("")});
  window.show();
  return QApplication::exec();
}

}  // namespace warpdial::app
