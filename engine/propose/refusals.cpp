#include "engine/propose/refusals.h"

#include "engine/analysis/cluster_limits.h"
#include "engine/analysis/limits.h"
#include "engine/base/clusters.h"
#include "engine/base/error.h"
#include "engine/source/certainty.h"

namespace warpdial::propose {
namespace {

using Part = Proposal::Part;

/// What a block may have, static and dynamic together, until its kernel's attribute is raised.
constexpr uint64_t kDefaultSharedBytes = 48 << 10;

/// Absent where it is not sure, or where the host's own arithmetic may have wrapped.
std::optional<Dim3> sureExtent(const source::Unit& unit, source::Tokens tokens) {
  source::HostReader reader(unit);
  Dim3 extent;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const source::MaybeFormula side = reader.extent(tokens, axis);
    if (!side || !side->isSure || side->value < 0 || side->value > INT32_MAX) return std::nullopt;
    extent[axis] = static_cast<uint32_t>(side->value);
  }
  return extent;
}

Dim3 within(Dim3 extent, Dim3 limit) {
  for (unsigned axis = 0; axis < 3; ++axis) extent[axis] = std::clamp(extent[axis], 1U, limit[axis]);
  return extent;
}

/// The longest side gives way, so that a square block stays square.
Dim3 nearestBlock(Dim3 block, const CompiledKernel& kernel, const Profile& profile) {
  block = within(block, profile.maxBlock);
  for (const uint32_t most = mostThreads(kernel, profile); block.count() > std::max(most, 1U);) {
    unsigned longest = 2;
    if (block.y > block[longest]) longest = 1;
    if (block.x > block[longest]) longest = 0;
    --block[longest];
  }
  return block;
}

/// The limit that the launch is over, in words. Empty where it is legal.
std::string limitBrokenBy(const Launch& launch, const CompiledKernel& kernel, const Profile& profile) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (launch.block[axis] == 0) return fmt::format("block {} is 0, but must be 1 or more", kAxisNames[axis]);
    if (launch.grid[axis] == 0) return fmt::format("grid {} is 0, but must be 1 or more", kAxisNames[axis]);
  }
  try {
    checkLaunch(launch, profile);
    if (launch.grid.count() == 1) checkKernel(kernel, launch, profile);
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

/// Why the launch needs a larger cudaFuncAttributeMaxDynamicSharedMemorySize. Empty where it does not, or may not.
std::string missingOptIn(const source::Unit& unit, const source::LaunchSite& site, const CompiledKernel& kernel,
                         Refusal& refusal) {
  const uint64_t staticBytes = kernel.resources.staticSharedBytes;
  const uint64_t bytes = refusal.stated.x;
  const uint64_t byDefault = kDefaultSharedBytes - std::min(staticBytes, kDefaultSharedBytes);
  if (bytes <= byDefault) return {};
  const auto optedIn = source::optedInSharedBytes(unit, site);
  if (!optedIn || bytes <= *optedIn) return {};
  refusal.lacksOptIn = true;
  refusal.legal.x = static_cast<uint32_t>(std::max(byDefault, *optedIn));
  std::string limit = fmt::format("the limit of {} bytes (48 KiB) that holds by default", grouped(byDefault));
  if (staticBytes > 0) {
    limit = fmt::format("the {} bytes that its {} static bytes leave of the default 48 KiB", grouped(byDefault),
                        grouped(staticBytes));
  }
  if (*optedIn > byDefault)
    limit = fmt::format("the limit of {} bytes that cudaFuncSetAttribute sets", grouped(*optedIn));
  return fmt::format(
      "{} bytes of dynamic shared memory are over {}. Before it, call cudaFuncSetAttribute({}, "
      "cudaFuncAttributeMaxDynamicSharedMemorySize, {})",
      grouped(bytes), limit, kernel.name, bytes);
}

}  // namespace

std::vector<Refusal> refusalsOf(const source::Unit& unit, const source::Declaration& declaration,
                                const source::LaunchSite& site, const CompiledKernel& kernel, const Profile& profile) {
  // A finding's line is in the kernel's file, which may not be the launch's.
  int line = site.name->line;
  std::string place = fmt::format("line {}", line);
  if (site.name->file != declaration.tokens[0].file) {
    line = declaration.tokens[0].line;
    const std::string& header = unit.text().files[site.name->file].path;
    place += " of " + (header.empty() ? unit.program().fileName : header);
  }
  std::vector<Refusal> refusals;
  for (const auto& [part, tokens] :
       {std::pair(Part::Block, site.block), {Part::Grid, site.grid}, {Part::SharedBytes, site.sharedBytes}}) {
    const auto stated = sureExtent(unit, tokens);
    if (!stated) continue;
    Refusal refusal{.site = site.name, .part = part, .stated = *stated};
    std::string reason;
    if (part == Part::Block) {
      reason = limitBrokenBy({.block = *stated}, kernel, profile);
      refusal.legal = nearestBlock(*stated, kernel, profile);
    } else if (part == Part::Grid) {
      reason = limitBrokenBy({.grid = *stated}, kernel, profile);
      refusal.legal = within(*stated, profile.maxGrid);
      if (const auto cluster = kernel.entry().requiredCluster; reason.empty() && cluster && cluster->count() != 0) {
        reason = whyNotWholeClusters(*stated, *cluster);
        refusal.legal = inWholeClusters(*stated, *cluster);
      }
    } else {
      reason = limitBrokenBy({.sharedBytes = stated->x}, kernel, profile);
      refusal.legal.x = static_cast<uint32_t>(profile.sharedBytesPerBlock - kernel.resources.staticSharedBytes);
      if (reason.empty()) reason = missingOptIn(unit, site, kernel, refusal);
    }
    if (reason.empty() || refusal.legal == refusal.stated || !source::isCertain(unit, site, tokens)) continue;
    refusal.finding = {.line = line, .message = fmt::format("CUDA refuses the launch on {}: {}", place, reason)};
    refusals.push_back(std::move(refusal));
  }
  return refusals;
}

}  // namespace warpdial::propose
