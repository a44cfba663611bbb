// A bandwidth and where it came from, or the reason why there is none.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/experiment/settings.h"
#include "engine/gpu/sampling.h"

namespace warpdial {

enum class Origin : uint8_t { Measured, Recorded, Estimated };
constexpr Names<Origin, 3> kOriginNames{{"measured", "recorded", "estimated"}};

/// How the bytes behind a bandwidth were counted.
enum class BytesBasis : uint8_t { Problem, Given, Traced, Buffers };
constexpr Names<BytesBasis, 4> kBytesBasisNames{{"problem", "given", "traced", "buffers"}};
constexpr Names<BytesBasis, 4> kBytesBasisTexts{
    {"the bytes that the problem must read and write", "the bytes that you gave",
     "the traced global loads and stores, scaled to the grid, with each buffer counted at most once each way",
     "the sizes of the buffers, as the launch could not be traced to its end"}};

struct Timing {
  TimeSpread time;
  uint64_t usefulBytes = 0;
  Origin origin = Origin::Measured;
  std::string device;
  double metricCount = 0;
  std::vector<Span> timeline{};
  BytesBasis basis = BytesBasis::Problem;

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

struct Estimate;

struct Measurement {
  Status status = Status::Pending;
  std::string message;  ///< Why there is no timing. Beside a timing, it says how the launch was shrunk.
  std::optional<Timing> timing;
  std::optional<Verdict> verdict;
  std::optional<Settings> shrunkTo;
  std::optional<std::string> difference{};  ///< From the output at the settings that a sweep or a search started with.
  bool compared = false;
  std::shared_ptr<const Estimate> estimate{};  ///< Behind an estimated timing.

  std::optional<Timing> realTiming() const { return estimate ? std::nullopt : timing; }

  bool kernelAtFault() const { return status == Status::Wrong || status == Status::Failed; }
};

/// As the status and the message, but for an output that differs, which comes first.
inline std::string_view statusOf(const Measurement& measurement) {
  return measurement.difference ? "differs" : kStatusNames[measurement.status];
}
inline std::string noticeOf(const Measurement& measurement) {
  return measurement.difference ? "the output differs from the starting one: " + *measurement.difference
                                : measurement.message;
}

inline Measurement untimed(Status status, std::string message) { return {status, std::move(message), {}, {}, {}}; }

}  // namespace warpdial
