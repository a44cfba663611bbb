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
  Experiment experiment;
  std::shared_ptr<const CompiledKernel> kernel;
  Occupancy occupancy;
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
