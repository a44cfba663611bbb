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
  return computeOccupancy(profile, kernel.resources, {.block = {threads}}).blocksPerSm > 0;
}

void checkTexture(const TextureValue& texture, const Experiment& experiment, const Profile& profile) {
  if (texture.isSurface()) return;
  const FillRule& rule = experiment.buffers[texture.buffer].rule;
  if (elementBytes(rule.type) == 8 || rule.type == ElementType::BF16) {
    fail("a texture cannot hold {} elements", kElementTypeNames[rule.type]);
  }
  if (texture.width == 0 && rule.count > profile.maxTextureElements) {
    fail("the texture has {} elements, over the limit of {}", grouped(rule.count), grouped(profile.maxTextureElements));
  }
}

/// A manifest's steps, which a teacher may have written.
void checkTimedSteps(const Experiment& experiment) {
  constexpr size_t kMostSteps = 16384;
  constexpr unsigned kMostStreams = 128;
  constexpr uint64_t kMostHostBytes = uint64_t{4} << 30;
  if (experiment.steps.size() > kMostSteps)
    fail("the chunks make {} steps, over the limit of {}", grouped(experiment.steps.size()), grouped(kMostSteps));
  uint64_t hostBytes = 0;
  for (const Buffer& buffer : experiment.buffers) hostBytes += isOnHost(buffer.place) ? buffer.bytes() : 0;
  if (hostBytes > kMostHostBytes)
    fail("the buffers on the host need {}, over the limit of {}", formatBytes(hostBytes), formatBytes(kMostHostBytes));
  std::map<size_t, uint64_t> copiedTo;
  for (const Step& step : experiment.steps) {
    if (std::visit([](const auto& one) { return one.stream; }, step) >= kMostStreams)
      fail("the steps use more streams than the limit of {}", kMostStreams);
    const auto* copy = std::get_if<CopyStep>(&step);
    if (copy == nullptr) continue;
    const Buffer& from = experiment.buffers[copy->from.buffer];
    const Buffer& to = experiment.buffers[copy->to.buffer];
    if (&from == &to) fail("a step copies '{}' onto itself", from.name);
    if (to.bytes() < from.bytes())
      fail("a step copies the {} of '{}' to '{}', which has only {}", counted(from.bytes(), "byte"), from.name, to.name,
           grouped(to.bytes()));
    copiedTo[copy->from.buffer] = copy->from.offset + copy->bytes;
  }
  for (const auto& [index, end] : copiedTo) {
    const Buffer& buffer = experiment.buffers[index];
    if (end != buffer.bytes())
      fail("the chunks do not divide the {} of '{}' evenly", counted(buffer.bytes(), "byte"), buffer.name);
  }
}

}  // namespace

void checkLaunch(const Launch& launch, const Profile& profile) {
  const Dim3 block = launch.block;
  const double threads = static_cast<double>(block.x) * block.y * block.z;
  if (threads > profile.maxThreadsPerBlock) {
    fail("a block of {} has {:.0f} threads, over the limit of {} threads a block", formatExtent(block), threads,
         profile.maxThreadsPerBlock);
  }
  checkExtent("block", block, profile.maxBlock);
  checkExtent("grid", launch.grid, profile.maxGrid);
}

uint32_t mostThreads(const CompiledKernel& kernel, const Profile& profile) {
  auto most = static_cast<uint32_t>(profile.maxThreadsPerBlock);
  while (most > kWarpSize && !registersFit(kernel, most, profile)) most -= kWarpSize;
  return static_cast<uint32_t>(std::min<uint64_t>(most, kernel.entry().maxBlock.value_or(most).count()));
}

void checkExperiment(const Experiment& experiment, const Profile& profile) {
  const auto checkTexturesAmong = [&](const std::vector<Pointer>& pointers) {
    for (const Pointer& pointer : pointers) {
      if (pointer.texture) checkTexture(*pointer.texture, experiment, profile);
    }
  };
  for (const Step& step : experiment.steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) checkLaunch(launch->launch, profile);
  }
  if (experiment.timesAllSteps && !experiment.kernelId.empty()) checkTimedSteps(experiment);
  if (experiment.bufferBytes() > profile.freeBytes) {
    fail("the data needs {}, over the {} of free memory on the {}", formatBytes(experiment.bufferBytes()),
         formatBytes(profile.freeBytes), profile.name);
  }
  for (const Buffer& buffer : experiment.buffers) checkTexturesAmong(buffer.pointers);
  for (const Step& step : experiment.steps) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    if (launch == nullptr) continue;
    if (const auto* recorded = std::get_if<ArgumentBytes>(&launch->arguments)) checkTexturesAmong(recorded->pointers);
    for (const Argument& argument : launch->namedArguments()) {
      if (const auto* texture = std::get_if<TextureValue>(&argument.value)) checkTexture(*texture, experiment, profile);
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
    fail("{} threads of {} registers each are over the limit of {} registers a block; at most {} threads fit",
         grouped(threads), kernel.resources.registers, grouped(profile.registersPerBlock),
         mostThreads(kernel, profile));
  }
  if (!kernel.syncsGrid) return;
  const auto resident =
      static_cast<uint64_t>(computeOccupancy(profile, kernel.resources, launch).blocksPerSm) * profile.multiprocessors;
  if (launch.grid.count() > resident) {
    fail("a kernel that synchronises its grid needs all {} blocks on the GPU at once, over the limit of {} on the {}",
         grouped(launch.grid.count()), grouped(resident), profile.name);
  }
}

}  // namespace warpdial
