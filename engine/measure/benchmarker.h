// Gets the bandwidth at any settings: from the GPU where there is one, else from a recording, else from the model.
#pragma once

#include <map>

#include "engine/experiment/outputs.h"
#include "engine/measure/device.h"
#include "engine/measure/measurement_store.h"
#include "engine/plan/compiler.h"
#include "engine/verify/sizing.h"

namespace warpdial {

struct BenchmarkOptions {
  MeasureOptions measure{};
  std::optional<double> timeLimitMicroseconds{};  ///< Absent: the GPU's default.
  Urgency urgency = Urgency::Now;
  const Plan* baseline = nullptr;  ///< A kernel with no reference is compared with this.
  /// At another size of the problem, it is compared with the baseline's settings at that size. A search leaves this
  /// off, or a smaller problem would win.
  bool followsSize = false;
};

class Benchmarker {
 public:
  Benchmarker(Device device, Compiler& compiler,
              std::shared_ptr<MeasurementStore> store = std::make_shared<MeasurementStore>())
      : device_(std::move(device)), compiler_(&compiler), store_(std::move(store)) {}

  /// Every measurement goes into this store. With no GPU, it is searched before the stored recordings.
  const std::shared_ptr<MeasurementStore>& store() const { return store_; }

  const Device& device() const { return device_; }

  Compiler& compiler() const { return *compiler_; }

  Plan plan(const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
            const std::stop_token& stop = {}) const {
    return makePlan(manifest, settings, device_.profile, *compiler_, stop);
  }

  /// Every failure but Cancelled comes back as a status.
  Measurement measure(const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
                      const BenchmarkOptions& options, const std::stop_token& stop = {});

  /// With no GPU, an estimate stands in for what was not recorded.
  Measurement measureOrEstimate(const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
                                const BenchmarkOptions& options, const std::stop_token& stop = {});
  Measurement estimate(const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
                       const std::stop_token& stop = {}, Urgency urgency = Urgency::Now) const;

  /// The time limit for a launch of a user's kernel.
  LaunchLimit launchLimit(const BenchmarkOptions& options, const std::stop_token& stop) const;

  /// Compiles in advance for settings that will be measured soon, in this order.
  void compileAhead(const Manifest& manifest, const std::vector<Settings>& resolved);

 private:
  Measurement obtain(const std::shared_ptr<const Manifest>& manifest, const Settings& settings,
                     const BenchmarkOptions& options, const std::stop_token& stop);
  Measurement run(const Plan& plan, const BenchmarkOptions& options, const std::stop_token& stop);
  Measurement runOwn(const Plan& plan, const BenchmarkOptions& options, const std::stop_token& stop);
  Measurement measureUsersCode(const Plan& plan, BenchmarkOptions options, const std::stop_token& stop);
  Measurement runAgainstExpected(const Plan& plan, const BenchmarkOptions& options, const std::stop_token& stop);
  Measurement compareByTracing(const Plan& plan, const Plan* baseline, const std::stop_token& stop);
  Measurement lookUp(const Manifest& manifest, const Settings& settings);

  Device device_;
  Compiler* compiler_;
  std::shared_ptr<MeasurementStore> store_;
  std::map<std::shared_ptr<const KernelFiles>, std::optional<Recording>> recordings_;

  /// What is known of the last baseline.
  struct Baseline {
    std::shared_ptr<const Manifest> manifest;
    Settings settings;
    std::optional<SizedExperiment> sized{};
    std::optional<std::vector<Output>> traced{};
    bool tried = false;
  };
  Baseline& remember(const Plan& baseline);
  Baseline baseline_;
};

}  // namespace warpdial
