// The GPU's own counters for a piece of work, through CUPTI's range profiler.
#pragma once

#include <functional>

#include "engine/gpu/cupti.h"
#include "engine/gpu/driver.h"
#include "engine/gpu/gpu.h"

namespace warpdial {

/// The counters take several passes. Before each, `prepare` runs uncounted; then `launch` runs counted.
struct CountedWork {
  const cuda::Context& context;
  const Profile& gpu;
  std::function<void()> prepare;
  std::function<void()> launch;
};

/// Shared memory serves wgmma and bulk copies too, and the GPU counts a wavefront again each time that it loses its
/// turn to them. That differs from run to run, so such a kernel's wavefronts are counted from each instruction's
/// addresses.
bool countsWithoutRetries(const CompiledKernel& kernel);

// Both fail, with what to do about it, where CUPTI is missing or the counters are forbidden.

Counters readCounters(const CountedWork& work, const CompiledKernel& kernel);
/// From the L1 outward. What the lanes ask for is left at 0, since the hardware has no counter for it.
MemoryPath readMemoryPath(const CountedWork& work);

}  // namespace warpdial
