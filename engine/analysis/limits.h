// Refuses a launch that the GPU would refuse, and names the limit.
#pragma once

#include "engine/compile/kernel.h"
#include "engine/experiment/profile.h"

namespace warpdial {

/// The sides of the block and the grid, and the block's threads.
void checkLaunch(const Launch& launch, const Profile& profile);

/// The limits that need no compiler: block, grid, data and textures.
void checkExperiment(const Experiment& experiment, const Profile& profile);

/// Registers, shared memory and launch bounds.
void checkKernel(const CompiledKernel& kernel, const Launch& launch, const Profile& profile);

/// The largest block that the GPU, the kernel's registers and its launch bounds allow.
uint32_t mostThreads(const CompiledKernel& kernel, const Profile& profile);

}  // namespace warpdial
