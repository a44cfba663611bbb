#include "engine/analysis/program_races.h"

namespace warpdial {
namespace {

using races::Gap;
using races::Hazard;

/// From the block's last barrier, a thread runs on to the end of the loop, and then from its start.
Race inProgramOrder(const Hazard& hazard, const trace::Code& code) {
  Race race{.hazard = hazard, .first = hazard.earlier.value(), .second = hazard.later};
  if (hazard.inFlight || hazard.gap != Gap::NoSync) return race;
  const auto rank = [&](const Hazard::Side& side) {
    return std::pair(!hazard.betweenBlocks() && side.access.position < hazard.barrier, side.access.position);
  };
  if (rank(race.second) < rank(race.first)) std::swap(race.first, race.second);
  const AccessTraits& first = race.first.access;
  const AccessTraits& second = race.second.access;
  // In a loop that was unrolled, the second access is a later copy of what comes before the first.
  const bool goesRound =
      second.position < first.position && std::ranges::any_of(code.loops, [&](const trace::Loop& loop) {
        return loop.holds(first.position) && loop.holds(second.position);
      });
  const bool isUnrolled = second.firstCopy < first.firstCopy && second.firstCopy < second.position;
  race.nextPass = !hazard.betweenBlocks() && (goesRound || isUnrolled);
  return race;
}

/// A statement such as `s[t] += s[t + gap]` may race with itself in one pass, as in a scan, or from pass to pass, as in
/// a reduction. The races within one warp tell which, since a warp is traced in the order of its code.
bool racesWithItsNextPass(const Race& race, const std::vector<Hazard>& hazards) {
  const int line = race.first.access.line;
  bool writesFirst = false;
  for (const Hazard& other : hazards) {
    if (!other.withinWarp() || other.region != race.hazard.region || other.bothStore()) continue;
    const AccessTraits& earlier = other.earlier.value().access;
    if (earlier.line != line || other.later.access.line != line) continue;
    if (earlier.operation == Operation::Load) return false;
    writesFirst |= other.goesBack() || other.later.access.firstCopy <= earlier.firstCopy;
  }
  return writesFirst;
}

/// Whether all the lanes of a warp make that access at one address, while they make another at several.
bool ignoresThreadIndex(const Race& race, const TraceReport& report) {
  const auto variesByLane = [](const AccessSummary& access) {
    return access.usedBytes > access.requests * access.site.bytes;
  };
  const auto isOwn = [&](const AccessSummary& access) { return access.site.region == race.hazard.region; };
  return std::ranges::any_of(report.accesses, variesByLane) &&
         std::ranges::none_of(report.accesses,
                              [&](const AccessSummary& access) { return isOwn(access) && variesByLane(access); });
}

Guesses guessesInGlobalMemory(const Race& race, FindingContext& context) {
  const bool isOnePlaceForAll = ignoresThreadIndex(race, context.report);
  Guesses guesses;
  for (const Hazard::Side* side : {&race.first, &race.second}) {
    guesses += context.guesses().behindAddress(side->access.position);
    const GuessFlow::Conditions conditions = context.guesses().behindBranches(side->access.position);
    guesses += conditions.loops;
    guesses += conditions.others;
    if (!isOnePlaceForAll) guesses += conditions.edges;
  }
  if (isOnePlaceForAll && !race.hazard.betweenBlocks()) return guesses;
  guesses += context.guesses().compiledIn();
  guesses.block = context.guessedShape().block;
  guesses.grid = context.guessedShape().grid && race.hazard.betweenBlocks();
  return guesses;
}

/// In shared memory a read against a write mostly wants a barrier or an atomic, whatever the data. A guess is blamed
/// only where it may have put two threads on one element that each was meant to have to itself.
Guesses guessesInSharedMemory(const Race& race, const std::vector<Hazard>& hazards, FindingContext& context) {
  if (race.hazard.inFlight) return {};
  GuessFlow& flow = context.guesses();
  const Guesses first = flow.behindAddress(race.first.access.position);
  const Guesses second = flow.behindAddress(race.second.access.position);
  Guesses both = first;
  both += second;
  if (race.hazard.bothStore()) {
    // One thread may be meant to win, where made-up data has a tie.
    both += flow.behindBranches(race.first.access.position).others;
    return both += flow.behindBranches(race.second.access.position).others;
  }
  if (first.empty() || second.empty()) return {};
  // Real indices may be distinct or sorted, but those of `counts[key]++` are meant to repeat.
  if (!first.contents.empty() && !second.contents.empty()) return race.losesUpdates ? Guesses() : both;
  const auto storesOverlap = [&](const Hazard& other) {
    return other.bothStore() && other.region == race.hazard.region;
  };
  if (std::ranges::any_of(hazards, storesOverlap)) return both;
  return {};
}

void readOneLine(Race& race, const std::vector<Hazard>& hazards) {
  const Hazard& hazard = race.hazard;
  const int line = hazard.later.access.line;
  race.losesUpdates = std::ranges::any_of(hazards, [&](const Hazard& other) {
    return other.bothStore() && other.region == hazard.region && other.earlier.value().access.line == line &&
           other.later.access.line == line;
  });
  if (race.losesUpdates || hazard.betweenBlocks() || !racesWithItsNextPass(race, hazards)) return;
  race.nextPass = true;
  if (race.first.access.operation == Operation::Load) std::swap(race.first, race.second);
}

}  // namespace

std::vector<Race> racesOf(const std::vector<Hazard>& hazards, FindingContext& context) {
  std::vector<Race> races;
  for (const Hazard& hazard : hazards) {
    if (!hazard.earlier) continue;
    Race& race = races.emplace_back(inProgramOrder(hazard, context.code));
    if (race.isOneLine() && !hazard.bothStore() && !hazard.inFlight) readOneLine(race, hazards);
    if (hazard.space == Space::Shared) {
      race.guesses = guessesInSharedMemory(race, hazards, context);
    } else {
      race.guesses = guessesInGlobalMemory(race, context);
    }
  }
  return races;
}

}  // namespace warpdial
