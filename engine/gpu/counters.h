// The GPU's own counters for one launch, through CUPTI's range profiler, which is loaded at run time.
#pragma once

#include <functional>

#include "engine/gpu/driver.h"
#include "engine/gpu/gpu.h"

namespace warpdial {

/// The counters take several passes. Before each, `restore` runs uncounted; then `launch` runs counted. Fails, with
/// what to do about it, where CUPTI is missing or the counters are forbidden.
Counters readCounters(const cuda::Context& context, int ordinal, const std::function<void()>& restore,
                      const std::function<void()>& launch);

/// Returns where it was found, and fails with the reason where it was not.
std::string loadCupti();

}  // namespace warpdial
