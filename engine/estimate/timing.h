// A launch's time and bandwidth, and where they came from: a GPU, a recording or the model.
#pragma once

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
    if (metric.isCycles()) return microseconds * time.megahertz / metricCount;
    return metricCount / microseconds / 1e3;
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

}  // namespace warpdial
