#include "engine/program/refusals.h"

#include "engine/analysis/cluster_limits.h"
#include "engine/analysis/limits.h"
#include "engine/analysis/occupancy.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

void checkSharedBytes(const protocol::RunKernel& call, const CompiledKernel& kernel, const Profile& profile) {
  const uint64_t fixed = kernel.resources.staticSharedBytes;
  const uint64_t wanted = call.shape.sharedBytes;
  if (wanted > profile.sharedBytesPerBlock || fixed + wanted > profile.sharedBytesPerBlock)
    fail("it asks for {} of dynamic shared memory, and a block can have {} in all", counted(wanted, "byte"),
         grouped(profile.sharedBytesPerBlock));
  const uint64_t allowed = call.mostSharedBytes.value_or(profile.staticSharedBytesPerBlock -
                                                         std::min(fixed, profile.staticSharedBytesPerBlock));
  if (wanted > allowed)
    fail(
        "it asks for {} of dynamic shared memory, and may have {} unless cudaFuncSetAttribute raises its "
        "cudaFuncAttributeMaxDynamicSharedMemorySize",
        counted(wanted, "byte"), grouped(allowed));
}

void checkClusterOfCall(const protocol::RunKernel& call, const CompiledKernel& kernel, const Profile& profile) {
  const Launch launch = launchOf(call.shape);
  checkCluster(kernel, launch, profile);
  if (launch.cluster.count() > protocol::kPortableClusterBlocks && !call.allowsLargeClusters)
    fail(
        "its cluster has {} blocks, and may have {} unless cudaFuncSetAttribute sets its "
        "cudaFuncAttributeNonPortableClusterSizeAllowed",
        launch.cluster.count(), protocol::kPortableClusterBlocks);
}

}  // namespace

Launch launchOf(const protocol::KernelShape& shape) {
  return {.grid = {shape.grid[0], shape.grid[1], shape.grid[2]},
          .block = {shape.block[0], shape.block[1], shape.block[2]},
          .sharedBytes = shape.sharedBytes,
          .cluster = {shape.cluster[0], shape.cluster[1], shape.cluster[2]}};
}

std::optional<LaunchRefusal> refusalOf(const protocol::RunKernel& call, const CompiledKernel& kernel,
                                       const Profile& profile) {
  const Launch launch = launchOf(call.shape);
  protocol::Status status = protocol::Status::InvalidConfiguration;
  try {
    if (std::ranges::count(call.shape.grid, 0) > 0)
      fail("its grid has no blocks. If a division gave that, round it up");
    if (std::ranges::count(call.shape.block, 0) > 0) fail("its block has no threads");
    checkLaunch({.grid = launch.grid, .block = launch.block}, profile);
    status = protocol::Status::InvalidClusterSize;
    checkClusterOfCall(call, kernel, profile);
    status = protocol::Status::InvalidValue;
    checkSharedBytes(call, kernel, profile);
    const auto resident = static_cast<uint64_t>(computeOccupancy(profile, kernel.resources, launch).blocksPerSm) *
                          profile.multiprocessors;
    if (resident == 0) status = protocol::Status::OutOfResources;
    if (resident != 0 && call.cooperative && launch.grid.count() > resident) {
      status = protocol::Status::CooperativeLaunchTooLarge;
      fail("a cooperative launch needs all its {} on the GPU at once, and {} fit",
           counted(launch.grid.count(), "block"), grouped(resident));
    }
    checkKernel(kernel, launch, profile);
  } catch (const Error& error) {
    return LaunchRefusal{.status = status, .reason = error.what()};
  }
  return std::nullopt;
}

}  // namespace warpdial
