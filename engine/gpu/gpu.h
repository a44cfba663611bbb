// What the rest of the engine asks of a GPU. One thread at a time may use one.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "engine/compile/kernel.h"
#include "engine/experiment/profile.h"
#include "engine/gpu/sampling.h"

namespace warpdial {

class Gpu {
 public:
  virtual ~Gpu() = default;

  virtual const Profile& profile() const = 0;

  /// The time of one launch with a cold L2, in microseconds.
  virtual double probe(const Experiment& experiment, const CompiledKernel& kernel) = 0;

  virtual CheckedRun measure(const Experiment& experiment, const CompiledKernel& kernel, const Reference& reference,
                             const MeasureOptions& options, const std::stop_token& stop) = 0;
};

struct FoundGpu {
  Profile profile;  ///< Its free memory is known only once it is open, and reads as all of it here.
  std::optional<std::string> problem;
};

struct GpuSurvey {
  std::vector<FoundGpu> gpus;
  std::optional<std::string> problem;  ///< Why there are none.
};

GpuSurvey surveyGpus();

/// Why this driver and compiler cannot serve this card, if they cannot. `driverVersion` is 13000 for CUDA 13.0.
std::optional<std::string> incompatibility(int architecture, int driverVersion, const NvrtcInfo& nvrtc);

}  // namespace warpdial
