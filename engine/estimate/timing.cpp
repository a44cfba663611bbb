#include "engine/estimate/timing.h"

namespace warpdial {

std::string formatMetric(const Metric& metric, const Timing& timing) {
  return formatQuantity(timing.metricAt(metric, timing.time.microseconds), metric.unit);
}

const Metric* metricOver(const Manifest& manifest, std::string_view axis) {
  const auto& metric = manifest.metric;
  return metric && (metric->axes.empty() || std::ranges::count(metric->axes, axis) > 0) ? &*metric : nullptr;
}

std::string describeSpeed(const Manifest& manifest, const Timing& timing, std::string_view axis) {
  const Metric* metric = metricOver(manifest, axis);
  return metric != nullptr ? formatMetric(*metric, timing) : formatBandwidth(timing.gbPerSecond());
}

}  // namespace warpdial
