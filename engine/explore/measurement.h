// A bandwidth and where it came from, or the reason why there is none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/settings.h"
#include "engine/gpu/sampling.h"

namespace warpdial {

enum class Origin : uint8_t { Measured, Recorded };
constexpr Names<Origin, 2> kOriginNames{{"measured", "recorded"}};

struct Timing {
  TimeSpread time;
  uint64_t usefulBytes = 0;
  Origin origin = Origin::Measured;
  std::string device;
  double metricCount = 0;
  std::vector<Span> timeline{};

  double metricAt(const Metric& metric, double microseconds) const {
    return metric.isCycles() ? microseconds * time.megahertz / metricCount : metricCount / microseconds / 1e3;
  }

  double gbPerSecondAt(double microseconds) const { return static_cast<double>(usefulBytes) / microseconds / 1e3; }
  double gbPerSecond() const { return gbPerSecondAt(time.microseconds); }
  double lowGbPerSecond() const { return gbPerSecondAt(time.highMicroseconds); }
  double highGbPerSecond() const { return gbPerSecondAt(time.lowMicroseconds); }
};

/// "32.1 cycles", "41,200 GFLOP/s"
std::string formatMetric(const Metric& metric, const Timing& timing);

/// The metric that a curve over that axis shows; null for GB/s.
const Metric* metricOver(const Manifest& manifest, std::string_view axis);
std::string describeSpeed(const Manifest& manifest, const Timing& timing, std::string_view axis = {});

enum class Status : uint8_t { Pending, Timed, Wrong, Failed, Refused, NotRecorded, NotTimed };
constexpr Names<Status, 7> kStatusNames{{"pending", "ok", "wrong", "failed", "refused", "not-recorded", "not-timed"}};

struct Measurement {
  Status status = Status::Pending;
  std::string message;  ///< Why there is no timing. Beside a timing, it says how the launch was shrunk.
  std::optional<Timing> timing;
  std::optional<Verdict> verdict;
  std::optional<Settings> shrunkTo;

  bool kernelAtFault() const { return status == Status::Wrong || status == Status::Failed; }
};

inline Measurement untimed(Status status, std::string message) { return {status, std::move(message), {}, {}, {}}; }

}  // namespace warpdial
