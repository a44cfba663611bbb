// The plots by name, and as files.
#pragma once

#include <QSize>
#include <filesystem>
#include <memory>

#include "ui/scene.h"

namespace warpdial::ui {

class Figure;
enum class Medium : uint8_t;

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

std::unique_ptr<Figure> makeFigure(View view, Medium medium);

enum class ImageFormat : uint8_t { Png, Svg, Pdf };

/// By the file's extension; fails for any other.
ImageFormat imageFormatOf(const std::filesystem::path& path);

/// `size` is in layout pixels; a PNG has twice as many each way. The default is 800×600, less any blank rows.
void exportFigure(View view, const Scene& scene, const std::filesystem::path& path, std::optional<QSize> wanted = {});

}  // namespace warpdial::ui
