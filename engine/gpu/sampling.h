// How many launches make a measurement, and what is reported of them. Nothing here calls CUDA.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>

#include "engine/experiment/check.h"

namespace warpdial {

enum class Pass : uint8_t { WarmUp, Timed };

struct Sample {
  double microseconds = 0;
  bool throttled = false;
  double megahertz = 0;  ///< The SM clock, just after the launch.
};

struct TimeSpread {
  double microseconds = 0;      ///< The median.
  double lowMicroseconds = 0;   ///< The 10th percentile.
  double highMicroseconds = 0;  ///< The 90th.
  int samples = 0;
  bool throttled = false;  ///< The GPU never reached its clock, so throttled samples had to be kept.
  double megahertz = 0;
};

struct MeasureOptions {
  Coverage coverage = Coverage::All;
  size_t wantedSamples = 21;
  double budgetMicroseconds = 500e3;  ///< Past this, three samples are enough.
};

/// For a slider move, a point of its curve, or a recording.
constexpr MeasureOptions kQuickMeasure{.coverage = Coverage::Sample, .wantedSamples = 9, .budgetMicroseconds = 30e3};

/// One action of one run, from when its stream was ready for it until it was done.
struct Span {
  enum class Kind : uint8_t { Kernel, ToDevice, ToHost, Within };

  Kind kind = Kind::Kernel;
  unsigned stream = 0;
  double startMicroseconds = 0;
  double endMicroseconds = 0;
};
constexpr Names<Span::Kind, 4> kSpanKindNames{{"kernel", "to-device", "to-host", "within"}};

struct CheckedRun {
  ResultCheck verdict;
  std::optional<TimeSpread> time;  ///< Absent for a wrong result.
  std::vector<Span> timeline{};
};

/// Interpolates between the two nearest of the ascending values.
double percentile(std::span<const double> sorted, double fraction);

/// Samples until the median has settled or the time is up.
TimeSpread sampleTimes(const MeasureOptions& options, const std::function<Sample()>& launch,
                       const std::stop_token& stop);

/// Checks the output of the warm-up launch, and then times further launches.
CheckedRun checkAndTime(const Experiment& experiment, const Reference& reference, const MeasureOptions& options,
                        const std::function<Sample(Pass)>& launch, const ReadOutput& read, const std::stop_token& stop);

}  // namespace warpdial
