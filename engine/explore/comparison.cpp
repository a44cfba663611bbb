#include "engine/explore/comparison.h"

#include "engine/base/error.h"

namespace warpdial {

double speedOf(const Manifest& manifest, const Timing& timing) {
  const auto& metric = manifest.metric;
  return metric && !metric->isCycles() ? timing.metricAt(*metric, timing.time.microseconds) : timing.gbPerSecond();
}

std::string speedUnit(const Manifest& manifest) {
  return manifest.metric && !manifest.metric->isCycles() ? manifest.metric->unit : "GB/s";
}

std::string describeAgainstPin(const Manifest& manifest, const Settings& pinned, const Timing& pinnedTiming,
                               const Settings& settings, const std::optional<Timing>& timing) {
  const std::string changes = describeChanges(manifest, pinned, settings);
  if (changes.empty()) return "This run is pinned.";
  if (!timing) return "Since the pinned run: " + changes;
  return fmt::format("{:.3g}× the pinned run's speed, with {}",
                     speedOf(manifest, *timing) / speedOf(manifest, pinnedTiming), changes);
}

}  // namespace warpdial
