#include "engine/analysis/limits.h"

#include "engine/analysis/occupancy.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

void checkExtent(std::string_view what, Dim3 extent, Dim3 limit) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (extent[axis] > limit[axis]) {
      fail("{} {} is {}, over the limit of {}", what, kAxisNames[axis], grouped(extent[axis]), grouped(limit[axis]));
    }
  }
}

bool registersFit(const CompiledKernel& kernel, uint32_t threads, const Profile& profile) {
  return computeOccupancy(profile, kernel.resources, {{}, {threads}, 0}).blocksPerSm > 0;
}

}  // namespace

void checkExperiment(const Experiment& experiment, const Profile& profile) {
  const Dim3 block = experiment.launch.block;
  const double threads = static_cast<double>(block.x) * block.y * block.z;
  if (threads > profile.maxThreadsPerBlock) {
    fail("a block of {} has {:.0f} threads, over the limit of {} threads a block", formatExtent(block), threads,
         profile.maxThreadsPerBlock);
  }
  checkExtent("block", block, profile.maxBlock);
  checkExtent("grid", experiment.launch.grid, profile.maxGrid);
  if (experiment.bufferBytes() > profile.freeBytes) {
    fail("the data needs {}, over the {} of free memory on the {}", formatBytes(experiment.bufferBytes()),
         formatBytes(profile.freeBytes), profile.name);
  }
  for (const Argument& argument : experiment.arguments) {
    const auto* texture = std::get_if<TextureValue>(&argument.value);
    if (texture == nullptr) continue;
    const FillRule& rule = experiment.buffers[texture->buffer].rule;
    if (elementBytes(rule.type) == 8 || rule.type == ElementType::BF16) {
      fail("a texture cannot hold {} elements", kElementTypeNames[rule.type]);
    }
    if (texture->width == 0 && rule.count > profile.maxTextureElements) {
      fail("the texture has {} elements, over the limit of {}", grouped(rule.count),
           grouped(profile.maxTextureElements));
    }
  }
}

void checkKernel(const CompiledKernel& kernel, const Launch& launch, const Profile& profile) {
  const uint64_t sharedBytes = kernel.resources.staticSharedBytes + launch.sharedBytes;
  if (sharedBytes > profile.sharedBytesPerBlock) {
    fail("a block needs {} bytes of shared memory, over the limit of {} bytes ({})", grouped(sharedBytes),
         grouped(profile.sharedBytesPerBlock), formatBytes(profile.sharedBytesPerBlock));
  }
  const auto threads = static_cast<uint32_t>(launch.block.count());
  if (const auto bound = kernel.entry().maxBlock; bound && threads > bound->count()) {
    fail("a block of {} threads is over the kernel's __launch_bounds__ of {}", threads, bound->count());
  }
  if (const auto required = kernel.entry().requiredBlock; required && *required != launch.block) {
    fail("the kernel requires a block of {}", formatExtent(*required));
  }
  if (!registersFit(kernel, threads, profile)) {
    uint32_t most = threads / kWarpSize * kWarpSize;
    while (most > kWarpSize && !registersFit(kernel, most, profile)) most -= kWarpSize;
    fail("{} threads of {} registers each are over the limit of {} registers a block; at most {} threads fit",
         grouped(threads), kernel.resources.registers, grouped(profile.registersPerBlock), most);
  }
}

}  // namespace warpdial
