#include "engine/estimate/sharing.h"

#include "engine/analysis/banks.h"
#include "engine/analysis/sectors.h"

namespace warpdial::estimate {
namespace {

constexpr double kRepeatsOfSettled = 100;
constexpr double kFloatAtomicFactor = 1.7;  // For the next one on a line, against a sum of integers.

/// The words of a flow, by the number of their line, ascending.
using WordsByLine = std::vector<std::pair<uint64_t, uint32_t>>;

WordsByLine wordsOfFlow(const TracedBlock& block, FlowKey key) {
  WordsByLine lines;
  for (const TouchedLine& line : block.lines) {
    const uint32_t words = line.words[key.second ? 1 : 0];
    if (line.region == key.first && words != 0) lines.emplace_back(line.number, words);
  }
  std::ranges::sort(lines);
  return lines;
}

struct UnitCounts {
  double words = 0;
  double chunks = 0;
  double pages = 0;
};

/// The lines may repeat.
UnitCounts unitsOf(const WordsByLine& lines) {
  constexpr uint64_t kLinesInPage = kPageBytes / kLineBytes;
  UnitCounts counts;
  for (size_t at = 0; at < lines.size();) {
    const uint64_t number = lines[at].first;
    if (at == 0 || lines[at - 1].first / kLinesInPage != number / kLinesInPage) ++counts.pages;
    uint32_t words = 0;
    for (; at < lines.size() && lines[at].first == number; ++at) words |= lines[at].second;
    counts.words += std::popcount(words);
    if ((words & 0xFFFF) != 0) ++counts.chunks;
    if (words >> 16 != 0) ++counts.chunks;
  }
  return counts;
}

void findFreshShares(const BlockSample& sample, FlowKey key, const WordsByLine& own, BufferUse& use) {
  const UnitCounts first = unitsOf(own);
  for (unsigned axis = 0; axis < 3; ++axis) {
    WordsByLine together = own;
    UnitCounts apart;
    for (const TracedBlock& neighbour : sample.neighbours[axis]) {
      const WordsByLine lines = wordsOfFlow(neighbour, key);
      const UnitCounts units = unitsOf(lines);
      apart = {.words = apart.words + units.words,
               .chunks = apart.chunks + units.chunks,
               .pages = apart.pages + units.pages};
      const auto added = together.insert(together.end(), lines.begin(), lines.end());
      std::ranges::inplace_merge(together, added);
    }
    if (apart.words == 0) continue;
    const UnitCounts all = unitsOf(together);
    use.words.fresh[axis] = (all.words - first.words) / apart.words;
    use.chunks.fresh[axis] = (all.chunks - first.chunks) / apart.chunks;
    use.pages.fresh[axis] = (all.pages - first.pages) / apart.pages;
  }
}

void setReaders(const BlockSample& sample, BufferUse& use) {
  const auto found = sample.readers.find(use.region);
  if (use.written || found == sample.readers.end()) return;
  double readers = found->second;
  // The count is from a sample, and of the first tiles only: in a triangle, the later ones have half as many readers.
  // Where it leaves so much of the buffer to be read, the whole is read.
  constexpr double kNearlyWhole = 0.4;
  const double ofWhole = use.distinctBytes * static_cast<double>(sample.busy.count()) / use.bytes;
  if (ofWhole >= std::max(1.0, kNearlyWhole * readers)) readers = std::min(readers, ofWhole);
  for (Sharing* sharing : {&use.words, &use.chunks, &use.pages}) sharing->readers = readers;
}

}  // namespace

double Sharing::over(const std::array<double, 3>& blocks) const {
  double all = units;
  for (unsigned axis = 0; axis < 3; ++axis) all *= 1 + (blocks[axis] - 1) * fresh[axis];
  return std::max(units, all / readers);
}

std::vector<BufferUse> bufferUsesOf(const Plan& plan, const BlockSample& sample, double scale) {
  std::vector<BufferUse> uses;
  for (const auto& [key, usedBytes] : sample.blocks.front().usedBytes) {
    const WordsByLine own = wordsOfFlow(sample.blocks.front(), key);
    const UnitCounts units = unitsOf(own);
    BufferUse& use =
        uses.emplace_back(BufferUse{.region = key.first, .written = key.second, .isPrivate = key.first == kNoRegion});
    // A block that was cut short, and already repeats itself, will go on doing so.
    const bool repeats = sample.unseen > 1 && !sample.blocks.front().copiedBytes.contains(key) &&
                         usedBytes > kRepeatsOfSettled * units.words * kWordBytes;
    double spread = use.isPrivate || repeats ? 1 : scale;
    if (const auto copied = sample.blocks.front().copiedBytes.find(key);
        copied != sample.blocks.front().copiedBytes.end())
      spread *= 1 + (copied->second.all - copied->second.listed) / (units.words * kWordBytes);
    use.words.units = spread * units.words;
    use.chunks.units = spread * units.chunks;
    use.pages.units = spread * units.pages;
    use.distinctBytes = spread * std::min(usedBytes, units.words * kWordBytes);
    if (use.isPrivate) {
      use.bytes = use.chunks.units * kChunkBytes * plan.occupancy.blocksPerSm * plan.profile.multiprocessors;
      continue;
    }
    use.bytes = static_cast<double>(sample.regions[key.first].bytes);
    // A block that was cut short cannot go on past the end of its buffer.
    const double within = std::min(1.0, use.bytes / std::max(use.distinctBytes, 1.0));
    for (double* count : {&use.words.units, &use.chunks.units, &use.pages.units, &use.distinctBytes}) *count *= within;
    findFreshShares(sample, key, own, use);
    setReaders(sample, use);
  }
  for (const auto& [key, bytes] : sample.laterBytes) {
    const auto size = static_cast<double>(sample.regions[key.first].bytes);
    const double own = std::min(bytes, size / static_cast<double>(sample.busy.count()));
    uses.push_back({.region = key.first,
                    .written = key.second,
                    .bytes = size,
                    .distinctBytes = own,
                    .words = {.units = own / kWordBytes},
                    .chunks = {.units = own / kChunkBytes},
                    .pages = {.units = own / kPageBytes}});
  }
  return uses;
}

/// A place that several of the traced blocks hit is taken to be hit by that share of the grid. Neighbours share more
/// than others do, so they are asked only where no other block could be traced.
double hottestAtomicsOf(const BlockSample& sample) {
  std::vector<const TracedBlock*> asked;
  std::ranges::transform(sample.blocks, std::back_inserter(asked), [](const TracedBlock& block) { return &block; });
  for (const auto& along : sample.neighbours) {
    if (sample.blocks.size() < 3)
      std::ranges::transform(along, std::back_inserter(asked), [](const TracedBlock& block) { return &block; });
  }
  struct Hits {
    double blocks = 0;
    double passes = 0;
  };
  std::map<std::pair<uint64_t, uint64_t>, Hits> places;
  for (const TracedBlock* block : asked) {
    for (const auto& [place, passes] : block->atomicsByPlace) {
      ++places[place].blocks;
      places[place].passes += passes;
    }
  }
  const auto count = static_cast<double>(asked.size());
  double hottest = 0;
  for (const auto& [place, hits] : places) {
    double total = hits.passes / hits.blocks;
    if (hits.blocks >= std::max(2.0, 0.4 * count))
      total = hits.passes / count * static_cast<double>(sample.busy.count());
    if (place.first == kLineBytes && sample.blocks.front().hasFloatAtomics) total *= kFloatAtomicFactor;
    hottest = std::max(hottest, sample.unseen * total);
  }
  return hottest;
}

}  // namespace warpdial::estimate
