#include "engine/estimate/l1_cache.h"

#include <cmath>

namespace warpdial::estimate {
namespace {

constexpr size_t kAccessesInTurn = 6;    // That a warp makes before the next one gets its turn.
constexpr double kEvictionSpread = 0.5;  // A line stays for its share of the cache, give or take this much.
constexpr double kStoresJoined = 0.75;
constexpr uint32_t kLinesThatWaitToLeave = 12;

class L1Cache {
 public:
  L1Cache(TracedBlock& block, const L1Share& share) : block_(block), share_(share), lines_(block.lines.size()) {}

  void pass(uint32_t index) {
    TracedAccess& access = block_.accesses[index];
    double fromOthers = 0;
    if (const auto found = share_.chanceFromOthers.find(access.region); found != share_.chanceFromOthers.end())
      fromOthers = found->second;
    const bool isKept = !access.bypassesL1 && (share_.cachesGlobalLoads || access.space != Space::Global);
    latestFetch_ = 0;
    for (const LineUse& use : std::span(block_.uses).subspan(access.firstUse, access.useCount)) {
      Line& line = lines_[use.line];
      const double chance = std::max<double>(fromOthers, share_.chanceOfLine[use.line]);
      unsigned moved = sectorsOfWords(use.words);
      if (access.operation == Operation::Store) {
        moved = store(use);
      } else if (access.operation == Operation::Load && isKept) {
        moved = drawFor(use.line, 1) < chance ? 0 : load(use, access, index);
      }
      if (moved == 0) continue;
      ++access.lines;
      access.sectors += std::popcount(moved);
      if (access.operation != Operation::Load) access.packets += packetsOf(use.words, moved);
      unsigned& had = line.everMoved[access.operation == Operation::Load ? 0 : 1];
      const double since = moved_ - line.movedAt;
      if (since > share_.sectorsInL2)
        access.refetched +=
            static_cast<float>(std::popcount(moved & had) * (1 - std::pow(share_.sectorsInL2 / since, 2)));
      had |= moved;
      line.movedAt = moved_ += std::popcount(moved);
    }
    if (access.space == Space::Image) access.lines = static_cast<uint16_t>(divideUp(access.sectors, 4));
  }

 private:
  struct Line {
    unsigned sectors = 0;
    uint32_t usedAt = 0;
    uint32_t fetchedAt = 0;
    int32_t fetchedBy = kNoAccess;
    std::array<unsigned, 2> everMoved{};  ///< The sectors that were ever loaded from the L2, and stored to it.
    uint32_t movedAt = 0;
    uint32_t storedAt = 0;
    uint32_t storedWords = 0;
  };

  /// Both return the sectors that go to or from the L2.
  unsigned load(const LineUse& use, TracedAccess& access, uint32_t index) {
    Line& line = touch(use.line);
    const unsigned moved = sectorsOfWords(use.words) & ~line.sectors;
    line.sectors |= moved;
    if (moved != 0) {
      line.fetchedBy = static_cast<int32_t>(index);
      line.fetchedAt = ++fetches_;
    } else if (line.fetchedAt > latestFetch_) {
      access.fetchedBy = line.fetchedBy;
      latestFetch_ = line.fetchedAt;
    }
    return moved;
  }

  /// Stores to parts of one sector mostly leave as one, if few other lines are stored between them.
  unsigned store(const LineUse& use) {
    Line& line = touch(use.line);
    const unsigned sectors = sectorsOfWords(use.words);
    line.sectors |= sectors;
    const bool isPartial = std::popcount(use.words) < 8 * std::popcount(sectors);
    ++stores_;
    const bool joins = stores_ - line.storedAt <= kLinesThatWaitToLeave && isPartial &&
                       (use.words & line.storedWords) == 0 && drawFor(stores_, 2) < kStoresJoined;
    if (!joins) line.storedWords = 0;
    line.storedAt = stores_;
    return sectors & ~sectorsOfWords(std::exchange(line.storedWords, line.storedWords | use.words));
  }

  /// A line takes a packet for each sector, and one more for the mask of a sector that is written in part.
  static uint16_t packetsOf(uint32_t words, unsigned moved) {
    const int sectors = std::popcount(moved);
    const bool isWhole = std::popcount(words) >= 8 * sectors;
    return static_cast<uint16_t>(std::max(2, isWhole ? sectors : sectors + 1));
  }

  /// From 0 to 1, and always the same for one line and purpose.
  static double drawFor(uint32_t line, uint32_t purpose) {
    const uint32_t mixed = (line + 1) * 0x9E3779B1U + purpose * 0x7F4A7C15U;
    return static_cast<double>((mixed ^ mixed >> 15) * 0x85EBCA77U >> 8) / (1 << 24);
  }

  /// The clock counts the lines that have come in, or moved up from far back, so an age is near to a place in the
  /// order of last use.
  Line& touch(uint32_t index) {
    Line& line = lines_[index];
    const double age = clock_ - line.usedAt;
    if (age > share_.lines * (1 + kEvictionSpread * (2 * drawFor(index, 0) - 1))) {
      line.sectors = line.fetchedAt = 0;
    }
    if (line.sectors == 0 || 4 * age > share_.lines) line.usedAt = ++clock_;
    return line;
  }

  TracedBlock& block_;
  const L1Share& share_;
  std::vector<Line> lines_;
  uint32_t stores_ = 0;
  uint32_t moved_ = 0;  ///< Sectors, to and from the L2.
  uint32_t clock_ = 0;
  uint32_t fetches_ = 0;
  uint32_t latestFetch_ = 0;
};

}  // namespace

void passThroughL1(TracedBlock& block, const L1Share& share) {
  L1Cache cache(block, share);
  // The tracer runs a warp for long before the next, but on a GPU they take turns between two barriers.
  std::vector<std::vector<uint32_t>> ofWarp(block.passes.size());
  uint32_t next = 0;
  for (size_t barrier = 0; barrier <= block.barriers.size(); ++barrier) {
    const size_t end = barrier < block.barriers.size() ? block.barriers[barrier] : block.accesses.size();
    size_t longest = 0;
    for (; next < end; ++next) {
      if (!block.accesses[next].isCached() || block.accesses[next].isBulk) continue;
      std::vector<uint32_t>& own = ofWarp[block.accesses[next].warp];
      own.push_back(next);
      longest = std::max(longest, own.size());
    }
    for (size_t first = 0; first < longest; first += kAccessesInTurn) {
      for (const std::vector<uint32_t>& own : ofWarp) {
        for (size_t at = first; at < std::min(first + kAccessesInTurn, own.size()); ++at) cache.pass(own[at]);
      }
    }
    for (std::vector<uint32_t>& own : ofWarp) own.clear();
  }
}

}  // namespace warpdial::estimate
