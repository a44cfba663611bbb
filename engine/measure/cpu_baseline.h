// Times a kernel's problem on this machine's CPU.
#pragma once

#include <stop_token>

#include "engine/experiment/reference.h"
#include "engine/gpu/sampling.h"

namespace warpdial {

/// Runs `reference.onCpu` on all cores, checked and sampled as a launch is. Its caches are left warm.
CheckedRun timeOnCpu(const Experiment& experiment, const Reference& reference, const std::stop_token& stop);

}  // namespace warpdial
