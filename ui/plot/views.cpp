#include "ui/plot/views.h"

#include "ui/views/bandwidth_view.h"
#include "ui/views/bank_view.h"
#include "ui/views/data_view.h"
#include "ui/views/gpus_view.h"
#include "ui/views/limits_view.h"
#include "ui/views/occupancy_view.h"
#include "ui/views/roofline_view.h"
#include "ui/views/sector_view.h"
#include "ui/views/sm_view.h"
#include "ui/views/speedup_view.h"
#include "ui/views/step_view.h"
#include "ui/views/sweep_view.h"
#include "ui/views/timeline_view.h"
#include "ui/views/traffic_view.h"
#include "ui/views/warp_view.h"

namespace warpdial::ui {
namespace {

std::unique_ptr<Figure> construct(View view, const Look& look) {
  switch (view) {
    case View::Bandwidth: return std::make_unique<BandwidthView>(look);
    case View::Warps: return std::make_unique<WarpView>(look);
    case View::Banks: return std::make_unique<BankView>(look);
    case View::Data: return std::make_unique<DataView>(look);
    case View::Steps: return std::make_unique<StepView>(look);
    case View::Traffic: return std::make_unique<TrafficView>(look);
    case View::Occupancy: return std::make_unique<OccupancyView>(look);
    case View::Sms: return std::make_unique<SmView>(look);
    case View::Timeline: return std::make_unique<TimelineView>(look);
    case View::Limits: return std::make_unique<LimitsView>(look);
    case View::Gpus: return std::make_unique<GpusView>(look);
    case View::Roofline: return std::make_unique<RooflineView>(look);
    case View::Speedup: return std::make_unique<SpeedupView>(look);
    case View::Sweep: return std::make_unique<SweepView>(look);
    case View::Sectors: break;
  }
  return std::make_unique<SectorView>(look);
}

}  // namespace

std::unique_ptr<Figure> makeFigure(View view, const Look& look) {
  auto figure = construct(view, look);
  figure->needsTrace = !needsNoTrace(view);
  return figure;
}

std::vector<View> allViews() {
  std::vector<View> views(kViewNames.names.size());
  for (size_t i = 0; i < views.size(); ++i) views[i] = static_cast<View>(i);
  return views;
}

StudyRequest studiesFor(const std::function<bool(View)>& isWanted, const Axis& sweepRows, const Catalogue& catalogue) {
  return {isWanted(View::Sweep) ? std::optional(sweepRows) : std::nullopt,
          isWanted(View::Roofline),
          isWanted(View::Speedup),
          catalogue,
          {},
          isWanted(View::Limits),
          isWanted(View::Gpus)};
}

}  // namespace warpdial::ui
