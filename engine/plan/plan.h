// An experiment that is compiled and known to be legal on a device.
#pragma once

#include <memory>

#include "engine/analysis/occupancy.h"
#include "engine/analysis/report.h"
#include "engine/experiment/settings.h"

namespace warpdial {

class Compiler;
enum class Urgency : uint8_t;

struct Plan {
  std::shared_ptr<const Manifest> manifest;
  Profile profile;
  Settings settings;  ///< Resolved.
  /// The same, but a knob that has no effect keeps the value that it was given. Curves and sweeps start from these,
  /// since at another of their points it may have one.
  Settings chosen;
  Experiment experiment;
  StepKernels kernels;
  // Of the shown launch.
  std::shared_ptr<const CompiledKernel> kernel;
  Occupancy occupancy;

  const Launch& launch() const { return experiment.shown().launch; }
  const Program& program() const { return experiment.shownModule(); }
  Job job() const { return {.experiment = experiment, .kernels = kernels}; }
};

/// All that the pictures are drawn from.
struct Result {
  Plan plan;
  TraceReport trace;
};

/// Fails with the limit that the launch is over, or with the compiler's messages.
Plan makePlan(std::shared_ptr<const Manifest> manifest, const Settings& settings, const Profile& profile,
              Compiler& compiler, const std::stop_token& stop = {}, Urgency urgency = {});

/// The block to show where none was chosen.
uint64_t typicalBlock(const Plan& plan);

/// The file that the kernel's line numbers refer to.
const std::string& sourceName(const Plan& plan);

/// "8 blocks of 4 warps"
std::string describeLaunch(const Launch& launch);

/// "traced 5 of 262,144 blocks"
std::string describeTrace(const Result& result);

}  // namespace warpdial
