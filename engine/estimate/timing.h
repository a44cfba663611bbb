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
     "the distinct bytes that the traced blocks read and write, scaled to the grid",
     "the sizes of the buffers, as the launch could not be traced to its end"}};

/// The kinds of floating-point arithmetic, each of which has its own peak.
enum class FlopKind : uint8_t { F32, F64, F16, Tensor };
constexpr Names<FlopKind, 4> kFlopKindNames{{"f32", "f64", "f16", "tensor"}};

/// A launch's floating-point operations. See engine/estimate/flops.h.
struct FlopCount {
  double count = 0;               ///< 0 where there are none, or they were not counted.
  FlopKind kind = FlopKind::F32;  ///< The kind of which there are the most.
  bool isStated = false;          ///< The manifest gives the count. Otherwise it is from the traced instructions.
  bool outweighsBytes = false;    ///< The launch is judged by its FLOP/s, and not by its bandwidth.
  double tensorSpeed = 1;         ///< Of the tensor cores on these types, over that on f16: 2 for fp8, 0.5 for tf32.
};

struct Timing {
  TimeSpread time;
  uint64_t usefulBytes = 0;
  Origin origin = Origin::Measured;
  std::string device;
  double metricCount = 0;
  std::vector<Span> timeline{};
  BytesBasis basis = BytesBasis::Problem;
  FlopCount flops{};

  double metricAt(const Metric& metric, double microseconds) const {
    if (metric.isCycles()) return microseconds * time.megahertz / metricCount;
    return metricCount / microseconds / 1e3;
  }

  double gbPerSecondAt(double microseconds) const { return static_cast<double>(usefulBytes) / microseconds / 1e3; }
  double gbPerSecond() const { return gbPerSecondAt(time.microseconds); }
  double lowGbPerSecond() const { return gbPerSecondAt(time.highMicroseconds); }
  double highGbPerSecond() const { return gbPerSecondAt(time.lowMicroseconds); }
  double gflopPerSecondAt(double microseconds) const { return flops.count / microseconds / 1e3; }
  double gflopPerSecond() const { return gflopPerSecondAt(time.microseconds); }
};

/// "32.1 cycles", "41,200 GFLOP/s"
std::string formatMetric(const Metric& metric, const Timing& timing);

/// The manifest's own metric, if a curve over that axis shows it.
const Metric* metricOver(const Manifest& manifest, std::string_view axis);
/// In that metric, or else in GFLOP/s or GB/s.
std::string describeSpeed(const Manifest& manifest, const Timing& timing, std::string_view axis = {});

}  // namespace warpdial
