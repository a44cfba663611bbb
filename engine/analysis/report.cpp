#include "engine/analysis/report.h"

#include "engine/base/error.h"

namespace warpdial {

// A contiguous run of words that merely starts inside a sector takes 5 sectors for 4. That is still coalesced.
// A texture's sectors count once for every 8 lanes, which the kernel cannot help.
bool AccessSummary::isCostly() const {
  if (site.space == Space::Texture) return total.ratio() > 4;
  // A compiler loads only a part of an element where the rest is not used, as for `in[i] & 255`.
  const bool isNarrowed = site.operation == Operation::Load && site.bytes < elementBytes;
  if (isNarrowed) return total.ratio() > 4.0 / 3 * elementBytes / site.bytes;
  if (costUnit(site.space) == "sector") return total.ratio() > 4.0 / 3;
  return total.ratio() > 1;
}

std::string AccessSummary::describe() const {
  const std::string_view preposition = std::array{"of", "to", "on"}[static_cast<size_t>(site.operation)];
  constexpr std::array kKinds{"", "matrix ", "async ", "bulk ", "", "remote ", "", ""};
  static_assert(kKinds.size() == kViaNames.names.size());
  std::string_view space = kSpaceNames[site.space];
  if (site.readOnly) space = "read-only";
  if (site.via == Via::Surface) space = "surface";
  std::string text;
  if (site.writtenBytes != 0) text = "merged ";
  text += fmt::format("{} {}{}", space, kKinds[static_cast<size_t>(site.via)], kOperationNames[site.operation]);
  if (!buffer.empty()) text += fmt::format(" {} {}", preposition, buffer);
  return text;
}

std::string TraceReport::describeAddress(const Site& site, uint64_t address) const {
  if (site.region == kNoRegion) return fmt::format("address {:#x}", address);
  const Region& region = regions[site.region];
  return fmt::format("byte {} of {}", static_cast<int64_t>(address - region.base), region.name);
}

std::vector<uint64_t> sampleBlocks(Dim3 grid, uint64_t shownBlock) {
  constexpr uint64_t kFew = 4;
  std::set<uint64_t> blocks{0,
                            grid.count() - 1,
                            shownBlock,
                            grid.index({grid.x / 2, grid.y / 2, grid.z / 2}),
                            grid.index({grid.x - 1, 0, 0}),
                            grid.index({0, grid.y - 1, 0})};
  for (uint64_t block = 1; blocks.size() < std::min(kFew, grid.count()); ++block) blocks.insert(block);
  return {blocks.begin(), blocks.end()};
}

}  // namespace warpdial
