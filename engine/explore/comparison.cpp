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

std::string describeGain(const Timing& before, const Timing& after) {
  constexpr double kNoticeable = 1.02;
  const double ratio = before.time.microseconds / after.time.microseconds;
  std::string verdict = "it buys nothing, as something else limits this launch";
  // Two estimates of one kernel err alike, so their band says nothing of their ratio.
  const bool modelled = before.origin == Origin::Estimated;
  if (ratio > kNoticeable && (modelled || after.time.microseconds < before.time.lowMicroseconds))
    verdict = fmt::format("{:.3g}× as fast", ratio);
  if (ratio < 1 / kNoticeable && (modelled || after.time.microseconds > before.time.highMicroseconds))
    verdict = fmt::format("{:.3g}× as slow", 1 / ratio);
  return fmt::format("{} before, {} after, {}: {}.", formatDuration(before.time.microseconds),
                     formatDuration(after.time.microseconds), kOriginNames[after.origin], verdict);
}

std::string describeAgainstPin(const Manifest& manifest, const Settings& pinned, const Timing& pinnedTiming,
                               const Settings& settings, const std::optional<Timing>& timing, bool edited) {
  std::string changes = describeChanges(manifest, pinned, settings);
  if (edited) changes += changes.empty() ? "an edit" : ", and an edit";
  if (changes.empty()) return "This run is pinned.";
  if (!timing) return "Since the pinned run: " + changes;
  const bool modelled = timing->origin == Origin::Estimated || pinnedTiming.origin == Origin::Estimated;
  return fmt::format("{}{:.3g}× the pinned run's speed, with {}", modelled ? "An estimated " : "",
                     speedOf(manifest, *timing) / speedOf(manifest, pinnedTiming), changes);
}

}  // namespace warpdial
