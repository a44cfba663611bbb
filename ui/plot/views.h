// The plots, by name.
#pragma once

#include <memory>

#include "ui/scene.h"

namespace warpdial::ui {

class Figure;
struct Look;
struct Theme;

/// A kernel opens on the first four, unless it names others.
enum class View : uint8_t {
  Bandwidth,
  Warps,
  Banks,
  Sectors,
  Data,
  Steps,
  Traffic,
  Occupancy,
  Sms,
  Timeline,
  Roofline,
  Speedup,
  Sweep,
  Limits,
  Gpus
};
constexpr Names<View, 15> kViewNames{{"bandwidth", "warps", "banks", "sectors", "data", "steps", "traffic", "occupancy",
                                      "sms", "timeline", "roofline", "speedup", "sweep", "limits", "gpus"}};
constexpr Names<View, 15> kViewTitles{{"Bandwidth", "Warp layout", "Bank conflicts", "Global memory",
                                       "Threads onto data", "One warp, step by step", "Memory traffic", "Occupancy",
                                       "Blocks onto SMs", "Timeline", "Roofline", "CPU against GPU",
                                       "Sweep of two knobs", "What limits it", "Across GPUs"}};

/// The others are drawn from the trace alone.
constexpr bool isTimed(View view) { return view == View::Bandwidth || view >= View::Timeline; }

/// These still have something to show of a kernel that the tracer cannot follow.
constexpr bool needsNoTrace(View view) { return isTimed(view) || view == View::Occupancy || view == View::Sms; }

/// These need a study: measurements beyond the curve.
constexpr bool isStudied(View view) { return view >= View::Roofline; }

std::vector<View> allViews();

/// What must be measured for those views.
StudyRequest studiesFor(const std::function<bool(View)>& isWanted, const Axis& sweepRows, const Catalogue& catalogue);

std::unique_ptr<Figure> makeFigure(View view, const Look& look);

}  // namespace warpdial::ui
