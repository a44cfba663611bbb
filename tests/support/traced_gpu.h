// A stand-in GPU for testing what surrounds a real one. The tracer computes its results; a formula gives its times.
#pragma once

#include <atomic>

#include "engine/explore/device.h"

namespace warpdial::testing {

class TracedGpu : public Gpu {
 public:
  TracedGpu();

  const Profile& profile() const override { return limits; }
  double probe(const Experiment& experiment, const CompiledKernel& kernel) override;

  /// Small launches are traced and checked. Larger ones are taken to be right.
  CheckedRun measure(const Experiment& experiment, const CompiledKernel& kernel, const Reference& reference,
                     const MeasureOptions& options, const std::stop_token& stop) override;

  Profile limits;
  std::atomic<double> longestMicroseconds = 0;
};

inline Device deviceOf(const std::shared_ptr<TracedGpu>& gpu) { return {gpu->profile(), gpu, {}}; }

}  // namespace warpdial::testing
