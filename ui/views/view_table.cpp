#include "ui/views/view_table.h"

#include "engine/base/error.h"
#include "ui/views/bandwidth_view.h"
#include "ui/views/bank_view.h"
#include "ui/views/changes_view.h"
#include "ui/views/data_view.h"
#include "ui/views/fragment_view.h"
#include "ui/views/gpus_view.h"
#include "ui/views/limits_view.h"
#include "ui/views/lines_view.h"
#include "ui/views/motion_view.h"
#include "ui/views/occupancy_view.h"
#include "ui/views/path_view.h"
#include "ui/views/pipeline_view.h"
#include "ui/views/roofline_view.h"
#include "ui/views/sector_view.h"
#include "ui/views/sm_view.h"
#include "ui/views/speedup_view.h"
#include "ui/views/step_view.h"
#include "ui/views/sweep_view.h"
#include "ui/views/swizzle_view.h"
#include "ui/views/timeline_view.h"
#include "ui/views/traffic_view.h"
#include "ui/views/warp_view.h"

namespace warpdial::ui {
namespace {

/// What a view is drawn from.
enum class Input : uint8_t { Plan, Trace, Timings, Step, Pin };

struct ViewRow {
  std::string_view name;   ///< For `plot --view`, manifests and saved files, so it never changes.
  std::string_view title;  ///< For menus.
  std::unique_ptr<Figure> (*make)(const Look&);
  Input input = Input::Trace;
  std::optional<Study> study{};
};

template <typename Kind>
std::unique_ptr<Figure> make(const Look& look) {
  return std::make_unique<Kind>(look);
}

/// In the order of the menus. The first nine have the keys Ctrl+1 to Ctrl+9, so a new one goes last.
constexpr std::array kViews{
    ViewRow{.name = "bandwidth", .title = "Bandwidth", .make = make<BandwidthView>, .input = Input::Timings},
    ViewRow{.name = "warps", .title = "Warp layout", .make = make<WarpView>},
    ViewRow{.name = "banks", .title = "Bank conflicts", .make = make<BankView>},
    ViewRow{.name = "sectors", .title = "Global memory", .make = make<SectorView>},
    ViewRow{.name = "data", .title = "Threads onto data", .make = make<DataView>},
    ViewRow{.name = "steps", .title = "One warp, step by step", .make = make<StepView>},
    ViewRow{.name = "traffic", .title = "Memory traffic", .make = make<TrafficView>},
    ViewRow{.name = "occupancy", .title = "Occupancy", .make = make<OccupancyView>, .input = Input::Plan},
    ViewRow{.name = "sms", .title = "Blocks onto SMs", .make = make<SmView>, .input = Input::Plan},
    ViewRow{.name = "timeline", .title = "Timeline", .make = make<TimelineView>, .input = Input::Timings},
    ViewRow{.name = "roofline",
            .title = "Roofline",
            .make = make<RooflineView>,
            .input = Input::Timings,
            .study = Study::Roofline},
    ViewRow{.name = "speedup",
            .title = "CPU against GPU",
            .make = make<SpeedupView>,
            .input = Input::Timings,
            .study = Study::Speedup},
    ViewRow{.name = "sweep",
            .title = "Sweep of two knobs",
            .make = make<SweepView>,
            .input = Input::Timings,
            .study = Study::Sweep},
    ViewRow{.name = "limits",
            .title = "What limits it",
            .make = make<LimitsView>,
            .input = Input::Timings,
            .study = Study::Limits},
    ViewRow{
        .name = "gpus", .title = "Across GPUs", .make = make<GpusView>, .input = Input::Timings, .study = Study::Gpus},
    ViewRow{.name = "motion", .title = "Memory in motion", .make = make<MotionView>, .input = Input::Step},
    ViewRow{.name = "changes", .title = "What changed", .make = make<ChangesView>, .input = Input::Pin},
    ViewRow{.name = "memory-path",
            .title = "Memory path",
            .make = make<PathView>,
            .input = Input::Timings,
            .study = Study::Path},
    ViewRow{.name = "lines",
            .title = "Time by line",
            .make = make<LinesView>,
            .input = Input::Timings,
            .study = Study::Lines},
    ViewRow{.name = "fragments", .title = "Fragments", .make = make<FragmentView>},
    ViewRow{.name = "swizzle", .title = "Swizzle", .make = make<SwizzleView>},
    ViewRow{.name = "pipeline", .title = "Pipeline", .make = make<PipelineView>},
};

}  // namespace

View::View(std::string_view name) : index_(std::ranges::find(kViews, name, &ViewRow::name) - kViews.begin()) {
  if (index_ == kViews.size()) fail("there is no view '{}'", name);
}

std::optional<View> View::find(std::string_view name) {
  if (std::ranges::count(kViews, name, &ViewRow::name) == 0) return std::nullopt;
  return View(name);
}

std::vector<View> View::all() {
  std::vector<View> views(kViews.size(), View());
  for (size_t i = 0; i < views.size(); ++i) views[i].index_ = i;
  return views;
}

std::string_view View::name() const { return kViews[index_].name; }

std::string_view View::title() const { return kViews[index_].title; }

bool View::isTimed() const { return kViews[index_].input == Input::Timings; }

bool View::needsTrace() const { return kViews[index_].input == Input::Trace; }

bool View::needsStep() const { return kViews[index_].input == Input::Step; }

bool View::needsPin() const { return kViews[index_].input == Input::Pin; }

bool View::isSplitByPin() const {
  return kViews[index_].input == Input::Plan || needsTrace() || study() == Study::Lines;
}

std::optional<Study> View::study() const { return kViews[index_].study; }

std::unique_ptr<Figure> View::makeFigure(const Look& look) const {
  auto figure = kViews[index_].make(look);
  figure->needsTrace = needsTrace();
  return figure;
}

std::set<Study> studiesFor(const std::vector<View>& views) {
  std::set<Study> studies;
  for (const View view : views) {
    if (const auto study = view.study()) studies.insert(*study);
  }
  // The roofline has the bytes at each level from the estimate.
  if (studies.contains(Study::Roofline)) studies.insert(Study::Limits);
  return studies;
}

}  // namespace warpdial::ui
