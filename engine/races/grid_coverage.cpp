#include "engine/races/grid_coverage.h"

namespace warpdial::races {
namespace {

constexpr size_t kMostSuspectsOfAnInstruction = 256;

}  // namespace

LineUse GridCoverage::useOf(const Page& page, unsigned line) {
  if (hasLane(page.writtenLines, line))
    return {.read = hasLane(page.readLines, line) ? kWholeLine : 0, .written = kWholeLine};
  if (hasLane(page.partialLines, line)) return page.partial[std::popcount(page.partialLines & firstLanes(line))];
  return {};
}

void GridCoverage::forEachLine(Bounds stretch, const std::function<void(uint64_t, const LineUse&)>& visit) const {
  std::vector<std::pair<uint64_t, const Page*>> pages;
  for (const Shard& shard : shards_) {
    for (const auto& [number, page] : shard.pages) {
      if (number * kPageBytes - stretch.base < stretch.bytes) pages.emplace_back(number * kPageBytes, &page);
    }
  }
  std::ranges::sort(pages);
  for (const auto& [address, page] : pages) {
    for (unsigned line = 0; line < kPageLines; ++line) {
      const LineUse use = useOf(*page, line);
      if ((use.read | use.written | use.updated) != 0) visit(address + line * kLineBytes, use);
    }
  }
}

void GridCoverage::suspect(const GlobalShadow::Line& line) {
  const std::scoped_lock lock(suspectsMutex_);
  hasSuspects_ = true;
  std::set<uint64_t>& lines = suspects_[line.instruction];
  lines.insert(line.address);
  if (lines.size() <= kMostSuspectsOfAnInstruction) return;
  lines.erase(std::prev(lines.end()));
  hasMoreSuspects_ = true;
}

void GridCoverage::addLine(Page& page, const GlobalShadow::Line& line) {
  const unsigned index = line.address / kLineBytes % kPageLines;
  const LineUse& own = line.use;
  LineUse all = useOf(page, index);
  const ByteMask met = (all.written & (line.changed | own.read | own.updated)) |
                       (all.read & (own.written | own.updated)) | (all.updated & (own.written | own.read));
  if (met != 0) suspect(line);
  all = {.read = all.read | own.read, .written = all.written | own.written, .updated = all.updated | own.updated};
  const uint32_t bit = 1U << index;
  const auto place = page.partial.begin() + std::popcount(page.partialLines & firstLanes(index));
  const bool wasPartial = (page.partialLines & bit) != 0;
  if (all.written == kWholeLine && all.updated == 0 && (all.read == 0 || all.read == kWholeLine)) {
    page.writtenLines |= bit;
    if (all.read != 0) page.readLines |= bit;
    if (!wasPartial) return;
    page.partialLines &= ~bit;
    page.partial.erase(place);
    if (page.partial.empty()) page.partial.shrink_to_fit();
    bytes_ -= sizeof all;
  } else if (wasPartial) {
    *place = all;
  } else {
    page.writtenLines &= ~bit;
    page.partialLines |= bit;
    page.partial.insert(place, all);
    bytes_ += sizeof all;
  }
}

void GridCoverage::add(uint64_t block, std::span<const GlobalShadow::Line> lines) {
  for (size_t i = 0; i < lines.size();) {
    const uint64_t number = lines[i].address / kPageBytes;
    Shard& shard = shards_[shardOf(number)];
    const std::scoped_lock lock(shard.mutex);
    const auto [entry, added] = shard.pages.try_emplace(number);
    if (added) bytes_ += sizeof *entry + 2 * sizeof(void*);
    Page& page = entry->second;
    page.firstBlock = std::min(page.firstBlock, block);
    page.lastBlock = std::max(page.lastBlock, block);
    for (; i < lines.size() && lines[i].address / kPageBytes == number; ++i) addLine(page, lines[i]);
  }
}

GridCoverage::Suspects GridCoverage::suspects() const {
  std::set<uint64_t> lines;
  for (const auto& [instruction, own] : suspects_) lines.insert(own.begin(), own.end());
  Suspects suspects{.lines = {lines.begin(), lines.end()}, .blocks = {}, .hasMore = hasMoreSuspects_};
  for (const uint64_t address : lines) {
    const Page& page = shards_[shardOf(address / kPageBytes)].pages.at(address / kPageBytes);
    suspects.blocks.emplace(page.firstBlock, page.lastBlock);
  }
  return suspects;
}

}  // namespace warpdial::races
