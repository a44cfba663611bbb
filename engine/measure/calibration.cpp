#include "engine/measure/calibration.h"

#include <cmath>

#include "engine/base/error.h"
#include "engine/base/resources.h"
#include "engine/estimate/hopper_rates.h"
#include "engine/experiment/axis.h"
#include "engine/measure/kept_calibrations.h"

namespace warpdial {
namespace {

constexpr int kFirstWithTensorCores = 70;

/// A launch of a kernel of probes.cu.
struct Probe {
  std::string_view what{};
  const char* kernel;
  uint64_t bytes = 4;
  uint64_t threads = 1;
  int64_t steps = 1;
  bool warm = true;
};

class Calibration {
 public:
  Calibration(Benchmarker& benchmarker, const CalibrationProgress& progress, const std::stop_token& stop)
      : benchmarker_(benchmarker), progress_(progress), stop_(stop) {}

  Rates measure(const Catalogue& catalogue) {
    const Profile& profile = benchmarker_.device().profile;
    const uint64_t large = std::bit_floor(std::min(profile.freeBytes / 4, uint64_t{1} << 30));
    const uint64_t cached = std::bit_floor(profile.l2Bytes / 4);
    const uint64_t full = uint64_t{8} * profile.multiprocessors * profile.maxThreadsPerSm;
    rates_.launchMicroseconds =
        time({.what = "an empty launch", .kernel = "idle", .bytes = 4, .threads = 1, .steps = 1, .warm = false})
            .microseconds;
    rates_.blockNs =
        256 / rate({.what = "the start of blocks", .kernel = "idle", .bytes = 4, .threads = uint64_t{1} << 28});
    rates_.dramGbPerSecond = 32 * rate({.what = "DRAM, streaming",
                                        .kernel = "stream",
                                        .bytes = large,
                                        .threads = large / 32,
                                        .steps = 1,
                                        .warm = false});
    rates_.dramPagesPerNs = rate(
        {.what = "DRAM, scattered", .kernel = "gather", .bytes = large, .threads = full, .steps = 16, .warm = false});
    rates_.dramLatencyNs = 1 / rate({.what = "DRAM's latency",
                                     .kernel = "chase",
                                     .bytes = std::min(large, uint64_t{64} << 20),
                                     .threads = 1,
                                     .steps = 2048,
                                     .warm = false});
    rates_.l2GbPerSecond =
        16 * rate({.what = "the L2, streaming", .kernel = "reread", .bytes = cached, .threads = full, .steps = 64});
    rates_.l2LoadsPerNs =
        rate({.what = "the L2, scattered loads", .kernel = "gather", .bytes = cached, .threads = full, .steps = 32});
    rates_.l2StoresPerNs =
        rate({.what = "the L2, scattered stores", .kernel = "scatter", .bytes = cached, .threads = full, .steps = 32});
    rates_.l2LatencyNs =
        1 / rate({.what = "the L2's latency", .kernel = "chase", .bytes = 1 << 16, .threads = 1, .steps = 16384});
    rates_.atomicsPerNs =
        rate({.what = "scattered atomics", .kernel = "accumulate", .bytes = cached, .threads = full, .steps = 16});
    rates_.hotAtomicNs =
        1 /
        rate({.what = "atomics on one sector", .kernel = "accumulate", .bytes = 32, .threads = 1 << 16, .steps = 16}) *
        kWarpSize / kHottestOf32;
    rates_.megahertz = megahertz_;
    const double perCycle = 1e3 / rates_.megahertz / profile.multiprocessors;
    rates_.f32PerCycle =
        perCycle * rate({.what = "f32 arithmetic", .kernel = "singles", .bytes = 4, .threads = full, .steps = 8192});
    rates_.f64PerCycle =
        perCycle * rate({.what = "f64 arithmetic", .kernel = "doubles", .bytes = 4, .threads = full, .steps = 2048});
    if (profile.architecture >= kFirstWithTensorCores) {
      rates_.tensorPerCycle =
          perCycle * 32 *
          rate({.what = "tensor cores", .kernel = "matrices", .bytes = 4, .threads = full, .steps = 1024});
    } else {
      progress_(done_++, "tensor cores, of which it has none");
    }
    if (profile.compiledFor() >= 90) measureHopper(profile, perCycle);
    rates_.pinnedGbPerSecond = busRate(catalogue, "pinned");
    rates_.pageableGbPerSecond = busRate(catalogue, "pageable");
    return rates_;
  }

 private:
  /// The mean number of lanes on the busiest word, when 32 lanes each pick one of 8 words at random.
  static constexpr double kHottestOf32 = 7.1;

  /// These are a part of the tensor cores' step.
  void measureHopper(const Profile& profile, double perCycle) {
    rates_.bulkLatencyNs = 1 / rate({.kernel = "fetch", .bytes = 1 << 16, .steps = 4096});
    if (profile.compiledFor() != 90) return;
    const auto wgmmaRate = [&](const char* kernel) {
      constexpr double kOfStep = 8192;
      return perCycle * kOfStep *
             rate({.kernel = kernel, .threads = uint64_t{256} * profile.multiprocessors, .steps = 1024});
    };
    rates_.wgmmaPerCycle = wgmmaRate("tilesOfZeros");
    rates_.wgmmaMegahertz =
        rates_.megahertz * wgmmaRate("randomTiles") / estimate::wgmmaLanesBehind(rates_.wgmmaPerCycle);
  }

  TimeSpread time(const Probe& probe) {
    if (!probe.what.empty()) progress_(done_++, probe.what);
    const auto block = static_cast<uint32_t>(std::min<uint64_t>(probe.threads, 256));
    const Device& device = benchmarker_.device();
    const Program program{.fileName = "probes.cu",
                          .source = std::string(resource("engine/estimate/probes.cu")),
                          .kernel = probe.kernel,
                          .flags = {.archSpecific = device.profile.compiledFor() == 90},
                          .builtIn = true};
    const LaunchStep step{.kernel = probe.kernel,
                          .launch = {.grid = {static_cast<uint32_t>(probe.threads / block)}, .block = {block}},
                          .arguments = NamedArguments{{.name = "data", .value = BufferValue{0}},
                                                      {.name = "mask", .value = probe.bytes / 4 - 1},
                                                      {.name = "steps", .value = probe.steps}}};
    const Buffer data{.name = "data",
                      .rule = {.type = ElementType::U32, .fill = Fill::Random, .count = probe.bytes / 4}};
    const Experiment experiment{.modules = {program}, .buffers = {data}, .steps = {step}, .warmCache = probe.warm};
    const StepKernels kernels{benchmarker_.compiler().get(program, device.profile.compiledFor(), stop_)};
    const Job job{.experiment = experiment, .kernels = kernels};
    const TimeSpread spread = device.guarded->measureOwn(job, nullptr, {}, benchmarker_.launchLimit({}, stop_)).time;
    megahertz_ = std::max(megahertz_, spread.megahertz);
    return spread;
  }

  /// The threads' steps in a nanosecond.
  double rate(const Probe& probe) {
    const double microseconds = time(probe).microseconds;
    return static_cast<double>(probe.threads * probe.steps) / 1e3 /
           std::max(microseconds - rates_.launchMicroseconds, microseconds / 2);
  }

  double busRate(const Catalogue& catalogue, const std::string& memory) {
    progress_(done_++, "the bus, from " + memory + " memory");
    const auto transfer = findKernel(catalogue, "transfer");
    Settings settings = initialSettings(*transfer);
    for (const std::string& knob : {"host=" + memory, {"direction=h2d"}, {"n=67108864"}})
      setKnob(*transfer, knob, settings);
    const Measurement measurement = benchmarker_.measure(transfer, settings, {.measure = kQuickMeasure}, stop_);
    if (!measurement.timing) fail("the bus could not be timed: {}", measurement.message);
    return measurement.timing->gbPerSecond();
  }

  Benchmarker& benchmarker_;
  const CalibrationProgress& progress_;
  const std::stop_token& stop_;
  Rates rates_;
  double megahertz_ = 0;
  int done_ = 0;
};

}  // namespace

Profile calibrate(Benchmarker& benchmarker, const Catalogue& catalogue, const CalibrationProgress& progress,
                  const std::stop_token& stop) {
  const Device& device = benchmarker.device();
  if (!device.guarded) {
    if (device.whyNoGpu.empty()) fail("calibrating needs a GPU: a stored profile was chosen");
    fail("calibrating needs a GPU: {}", device.whyNoGpu);
  }
  Profile profile = device.profile;
  Rates& rates = profile.rates.emplace(Calibration(benchmarker, progress, stop).measure(catalogue));
  const auto settle = [&](std::string_view key, double& rate) {
    if (key == "tensor_per_cycle" && profile.architecture < kFirstWithTensorCores) return;
    if (!std::isfinite(rate) || rate <= 0) fail("the GPU gave no usable value for {}", key);
    const double unit = std::pow(10, 3 - std::floor(std::log10(rate)));
    rate = std::round(rate * unit) / unit;
  };
  forEachRate(rates, settle);
  forEachOptionalRate(rates, [&](std::string_view key, double& rate) {
    if (rate != 0) settle(key, rate);
  });
  profile.id = calibrationIdOf(profile.name);
  profile.calibrated = true;
  profile.source = "Measured by warpdial calibrate";
  // These were said of the rates that the GPU had before.
  profile.sources.clear();
  profile.error.reset();
  profile.calibrationFile.clear();
  profile.calibrationProblem.clear();
  return profile;
}

}  // namespace warpdial
