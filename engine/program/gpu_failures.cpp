#include "engine/program/gpu_failures.h"

#include "engine/analysis/limits.h"
#include "engine/base/error.h"

namespace warpdial {
namespace {

/// The driver says "invalid argument" of nearly every launch that it refuses.
std::string whyRefused(const injection::LaunchRefused& refusal, const Profile& profile) {
  if (!refusal.shape) return refusal.error.text;
  const Launch launch = launchOf(*refusal.shape);
  if (launch.grid.count() == 0) return "its grid has no blocks";
  if (launch.block.count() == 0) return "its blocks have no threads";
  try {
    checkLaunch(launch, profile);
  } catch (const Error& error) {
    return error.what();
  }
  std::string why = fmt::format("{}, for a grid of {} and a block of {}", refusal.error.text, formatExtent(launch.grid),
                                formatExtent(launch.block));
  if (launch.cluster.count() != 1) why += fmt::format(" in clusters of {}", formatExtent(launch.cluster));
  if (launch.sharedBytes > profile.staticSharedBytesPerBlock) {
    why += fmt::format(" with {} of dynamic shared memory. A block may have {}, or up to {} after cudaFuncSetAttribute",
                       formatBytes(launch.sharedBytes), formatBytes(profile.staticSharedBytesPerBlock),
                       formatBytes(profile.sharedBytesPerBlock));
  }
  return why;
}

}  // namespace

Launch launchOf(const injection::LaunchShape& shape) {
  return {.grid = {shape.grid[0], shape.grid[1], shape.grid[2]},
          .block = {shape.block[0], shape.block[1], shape.block[2]},
          .sharedBytes = shape.sharedBytes,
          .cluster = {shape.cluster[0], shape.cluster[1], shape.cluster[2]}};
}

std::string describeRefusal(const injection::LaunchRefused& refusal, const std::string& kernel,
                            const Profile& profile) {
  return fmt::format("The GPU refused to launch {}: {}.", kernel.empty() ? "a kernel" : kernel,
                     whyRefused(refusal, profile));
}

void addFailedCall(RunLog& log, uint32_t site, const std::string& function, const injection::CudaError& error) {
  constexpr int kInvalidValue = 1;
  constexpr int kInvalidDirection = 21;
  if (error.code == kInvalidDirection) {
    log.addFinding(site, FindingKind::BadCopy, function + " failed, as its direction does not suit its pointers.");
  } else if (error.code == kInvalidValue &&
             (function.starts_with("cudaMemcpy") || function.starts_with("cudaMemset"))) {
    log.addFinding(site, FindingKind::BadCopy,
                   fmt::format("{} failed: {}. It may reach past the end of an allocation, or have a pointer of the "
                               "wrong kind for its direction.",
                               function, error.text));
  } else if (error.code == kInvalidValue && function.starts_with("cudaFree")) {
    log.addFinding(
        site, FindingKind::BadFree,
        function + " failed: its pointer is not the start of an allocation of that kind, or was freed already.");
  } else {
    log.addFinding(site, FindingKind::FailedCall, fmt::format("{} failed: {}.", function, error.text));
  }
}

FindingKind kindOfFault(const injection::CudaError& error) {
  if (error.code == injection::kIllegalAddress) return FindingKind::OutOfBounds;
  if (error.code == injection::kMisalignedAddress) return FindingKind::Misaligned;
  return FindingKind::Trap;
}

}  // namespace warpdial
