#include "engine/analysis/race_findings.h"

#include <fmt/core.h>

#include "engine/analysis/program_races.h"
#include "engine/base/clusters.h"
#include "engine/compile/kernel_names.h"

namespace warpdial {
namespace {

using races::Gap;
using races::Hazard;

/// What follows the two accesses: why nothing orders them, and what would.
std::string adviceOn(const Race& race, const ClusterGrid& clusters) {
  const Hazard& hazard = race.hazard;
  const std::string fence = hazard.betweenBlocks() ? "__threadfence()" : "__threadfence_block()";

  if (hazard.inFlight)
    return ", while that copy may still be in flight. A barrier does not wait for a copy: its own thread must first "
           "wait for its group, with __pipeline_wait_prior or cp.async.wait_group.";
  if (race.isBetweenAtomics())
    return ". One of these atomics has the scope of a block, so it is not atomic for another block.";
  if (hazard.gap == Gap::NoAcquire)
    return fmt::format(
        ". The second thread has read the flag or taken the lock, but has not acquired it. Put {} after that, or use "
        "an acquiring load.",
        fence);
  if (hazard.gap == Gap::NoRelease) {
    const std::string_view scope = hazard.betweenBlocks() ? " __threadfence_block() does not reach another block." : "";
    return fmt::format(
        ". The kernel waits on a flag, a lock or a barrier across the grid, but none orders these two. Put one between "
        "them, or both inside the lock. A flag or a lock needs {} after the wait and before its write, and "
        "__syncthreads() too if one thread stands for its block.{}",
        fence, scope);
  }
  if (race.losesUpdates) return ". Both update it, so one update can be lost. Use an atomic, such as atomicAdd.";
  if (hazard.betweenBlocks() && clusters.clusterOf(race.first.block) == clusters.clusterOf(race.second.block))
    return ", with no barrier of their cluster between. __syncthreads() does not reach another block. Put "
           "cluster.sync() between the two.";
  if (hazard.betweenBlocks()) {
    const std::string_view why = ". Blocks run in any order, and __syncthreads() does not reach across them.";
    if (hazard.bothStore()) return fmt::format("{} Give each block its own elements, or use an atomic.", why);

    return fmt::format(
        "{} Write to a second buffer, or split the work into two launches. A flag or a counter can order them only if "
        "it is atomic, with __threadfence() on both sides.",
        why);
  }
  if (race.first.access.isAsyncCopy && !hazard.bothStore())
    return ", with no barrier after the copy has landed. Its thread must wait for it, and __syncthreads() must follow "
           "that wait.";
  if (race.isOneLine() && hazard.bothStore())
    return ", with no barrier between. Let one thread write it, or use an atomic.";
  std::string text = ", with no barrier between. Put __syncthreads() between the two.";
  if (hazard.withinWarp())
    text =
        ", with no barrier between. They are lanes of one warp, but since Volta those need not run in step, and "
        "volatile does not make them. Put __syncwarp() between the two, or use shuffles.";
  if (race.isOneLine() && !race.nextPass) text += " Where both are in one statement, read into a variable first.";
  return text;
}

std::string_view verbOf(const AccessTraits& access) {
  if (access.isAsyncCopy) return "copies to";
  return verbOf(access.operation);
}

ExampleAccess exampleOf(const Hazard& hazard, const Hazard::Side& side, const FindingContext& context) {
  return {.block = side.block,
          .thread = side.thread,
          .line = side.access.line,
          .operation = side.access.operation,
          .offset = context.offsetIn(hazard.region, hazard.address)};
}

Finding describeRaces(const std::vector<Race>& group, FindingContext& context) {
  const Race& race = *std::ranges::min_element(group, {}, [](const Race& one) { return one.hazard.withinWarp(); });
  const Hazard& hazard = race.hazard;
  std::set<int> firstLines;
  std::set<int> secondLines;
  std::set<std::string> arrays;
  Guesses guesses;
  for (const Race& member : group) {
    firstLines.insert(member.first.access.line);
    secondLines.insert(member.second.access.line);
    arrays.insert(context.report.regions[member.hazard.region].name);
    guesses += member.guesses;
  }
  Finding finding{.kind = FindingKind::Race,
                  .line = 0,
                  .message = {},
                  .threads = {race.first.thread, race.second.thread},
                  .block = race.first.block,
                  .region = hazard.region,
                  .space = hazard.space,
                  .examples = {exampleOf(hazard, race.first, context), exampleOf(hazard, race.second, context)}};
  std::tie(finding.line, finding.otherLine) = std::minmax(race.first.access.line, race.second.access.line);
  std::ranges::set_union(firstLines, secondLines, std::back_inserter(finding.moreLines));
  std::string second = context.thread(race.second.thread);
  if (hazard.betweenBlocks()) {
    second = context.who(race.second.thread, race.second.block);
    finding.otherBlock = race.second.block;
  }
  const std::string_view pass = race.nextPass ? " on the loop's next pass" : "";
  finding.message = fmt::format("Thread {} {} {} on line {}, and thread {} {} it on line {}{}{}",
                                context.who(race.first.thread, race.first.block), verbOf(race.first.access),
                                context.names.ofRegion(hazard.region).at(hazard.address), race.first.access.line,
                                second, verbOf(race.second.access), race.second.access.line, pass,
                                adviceOn(race, ClusterGrid(context.launch)));
  const bool isOneCut = std::ranges::all_of(group, &Race::nextPass) || *firstLines.rbegin() <= *secondLines.begin();
  const std::string where = join({arrays.begin(), arrays.end()}, " and ");
  if (finding.lines().size() > 2 && isOneCut) {
    finding.message += fmt::format(" In all, the race in {} is of {} against {}{}.", where, listLines(firstLines),
                                   listLines(secondLines), pass);
  } else if (finding.lines().size() > 2) {
    finding.message += fmt::format(" In all, there are such races in {} on {}.", where,
                                   listLines({finding.moreLines.begin(), finding.moreLines.end()}));
  }
  if (std::ranges::all_of(group, &Race::wantsBarrier)) {
    MissingBarrier barrier{.afterLine = race.first.access.line,
                           .beforeLine = race.second.access.line,
                           .nextPass = race.nextPass,
                           .withinWarp = hazard.withinWarp()};
    if (isOneCut)
      std::tie(barrier.afterLine, barrier.beforeLine) = std::pair(*firstLines.rbegin(), *secondLines.begin());
    finding.missingBarrier = barrier;
  }
  blameGuesses(finding, guesses);
  return finding;
}

bool trustsLockstep(const Race& race) {
  const Hazard& hazard = race.hazard;
  return hazard.withinWarp() && hazard.gap == Gap::NoSync && !hazard.inFlight && !hazard.bothStore() &&
         !race.losesUpdates;
}

/// Whether one barrier, wait or fence would mend both.
bool haveOneCause(const Race& one, const Race& other) {
  const auto kindOf = [](const Race& race) {
    return std::tuple(race.hazard.space, race.hazard.inFlight, race.hazard.gap, race.hazard.betweenBlocks(),
                      race.wantsBarrier(), race.nextPass, race.guesses.empty());
  };
  // Where a guess is wrong, all the threads may fall on one part of a buffer, and every line races with every other.
  if (!one.guesses.empty() && !other.guesses.empty() && one.hazard.region == other.hazard.region) return true;
  // Code that trusts a warp to run in step does so on line after line.
  if (trustsLockstep(one) && trustsLockstep(other) && one.hazard.region == other.hazard.region &&
      one.guesses.empty() == other.guesses.empty())
    return true;
  if (kindOf(one) != kindOf(other)) return false;
  const auto linesOf = [](const Race& race) { return std::pair(race.first.access.line, race.second.access.line); };
  if (linesOf(one) == linesOf(other)) return true;
  if (one.hazard.inFlight) return true;
  if (!one.wantsBarrier()) return one.hazard.region == other.hazard.region;
  const auto [oneFirst, oneSecond] = linesOf(one);
  const auto [otherFirst, otherSecond] = linesOf(other);
  if (one.nextPass) return std::min(oneFirst, otherFirst) > std::max(oneSecond, otherSecond);
  return std::max(oneFirst, otherFirst) < std::min(oneSecond, otherSecond);
}

/// Whether another race on the same lines and array says more.
bool isRepeated(const Race& race, const std::vector<Race>& all) {
  const auto linesOf = [](const Race& one) { return std::minmax({one.first.access.line, one.second.access.line}); };
  return std::ranges::any_of(all, [&](const Race& other) {
    if (&other == &race || linesOf(other) != linesOf(race) || other.hazard.region != race.hazard.region) return false;
    // A copy that is never waited for races with a read in more ways than one.
    if (other.hazard.inFlight != race.hazard.inFlight) return other.hazard.inFlight;
    // The race between blocks is the one that no barrier mends, but it may rest on a guessed grid. That
    // between warps is the one that __syncwarp does not.
    const auto weight = [](const Race& one) {
      return std::tuple(one.guesses.empty(), !one.hazard.bothStore(), one.hazard.betweenBlocks(),
                        !one.hazard.withinWarp(), !one.hazard.goesBack());
    };
    return weight(other) > weight(race);
  });
}

Finding describeUnwrittenRead(const Hazard& hazard, const FindingContext& context) {
  const Hazard::Side& reader = hazard.later;
  return {.kind = FindingKind::Uninitialized,
          .line = reader.access.line,
          .message = fmt::format(
              "Thread {} {} {}, which nothing has written. Shared memory starts with whatever was left in it.",
              context.who(reader.thread, reader.block), verbOf(reader.access),
              context.names.ofRegion(hazard.region).at(hazard.address)),
          .threads = {reader.thread},
          .block = reader.block,
          .region = hazard.region,
          .space = hazard.space,
          .examples = {exampleOf(hazard, reader, context)}};
}

/// Thrust and CUB work in place by letting a block overwrite another's input once that block has published a result of
/// it. No fence orders the two, but the result cannot exist before the read.
bool isLibrarysLookBack(const Hazard& hazard, const FindingContext& context) {
  return context.code.hasWaitingLoop && hazard.betweenBlocks() && hazard.later.access.operation == Operation::Store &&
         hazard.earlier.value().access.operation == Operation::Load && isLibraryKernel(context.job.shownKernel().name);
}

}  // namespace

std::string listLines(const std::set<int>& lines) {
  std::vector<std::string> numbers;
  numbers.reserve(lines.size());
  for (const int line : lines) numbers.push_back(std::to_string(line));
  if (numbers.size() == 1) return "line " + numbers[0];
  const std::string last = numbers.back();
  numbers.pop_back();
  return fmt::format("lines {} and {}", join(numbers, ", "), last);
}

bool followsFromRace(const Fault& fault, const std::vector<Hazard>& hazards, FindingContext& context) {
  if (fault.kind != Fault::Kind::SplitBarrier && fault.kind != Fault::Kind::SkippedBarrier) return false;
  const std::vector<const trace::Op*> reads = context.guesses().readsBehindBranches(fault.position);
  const auto decides = [&](const Hazard::Side& side) {
    return std::ranges::count(reads, side.access.position, &trace::Op::position) > 0;
  };
  return std::ranges::any_of(hazards, [&](const Hazard& hazard) {
    return hazard.earlier && hazard.space == Space::Shared && (decides(*hazard.earlier) || decides(hazard.later));
  });
}

std::vector<Finding> describeHazards(const std::vector<Hazard>& hazards, FindingContext& context) {
  std::vector<Hazard> blamed = hazards;
  std::erase_if(blamed, [&](const Hazard& hazard) { return isLibrarysLookBack(hazard, context); });
  const std::vector<Race> races = racesOf(blamed, context);
  std::vector<std::vector<Race>> groups;
  for (const Race& race : races) {
    if (isRepeated(race, races)) continue;
    auto group = std::ranges::find_if(groups, [&](const std::vector<Race>& known) {
      return std::ranges::all_of(known, [&](const Race& member) { return haveOneCause(member, race); });
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(race);
  }
  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (const std::vector<Race>& group : groups) findings.push_back(describeRaces(group, context));
  for (const Hazard& hazard : hazards) {
    if (!hazard.earlier) findings.push_back(describeUnwrittenRead(hazard, context));
  }
  return findings;
}

}  // namespace warpdial
