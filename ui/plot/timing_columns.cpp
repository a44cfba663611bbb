#include "ui/plot/timing_columns.h"

namespace warpdial::ui {

std::vector<std::string> withTimingColumns(std::vector<std::string> heading, const Manifest& manifest) {
  if (manifest.metric) heading.push_back(manifest.metric->unit);
  heading.insert(heading.end(), {"gb_per_s", "microseconds", "low_microseconds", "high_microseconds", "origin",
                                 "device", "status", "message"});
  return heading;
}

std::vector<std::string> withTiming(std::vector<std::string> row, const Measurement& measurement,
                                    const Manifest& manifest) {
  const size_t width = withTimingColumns(row, manifest).size();
  if (const auto& timing = measurement.timing) {
    const TimeSpread& time = timing->time;
    if (manifest.metric) row.push_back(rowOf(timing->metricAt(*manifest.metric, time.microseconds))[0]);
    std::ranges::copy(rowOf(timing->gbPerSecond(), time.microseconds, time.lowMicroseconds, time.highMicroseconds,
                            kOriginNames[timing->origin], timing->device),
                      std::back_inserter(row));
  }
  row.resize(width - 2);
  row.insert(row.end(), {std::string(statusOf(measurement)), noticeOf(measurement)});
  return row;
}

}  // namespace warpdial::ui
