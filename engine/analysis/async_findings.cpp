#include "engine/analysis/async_findings.h"

#include <fmt/core.h>

#include "engine/analysis/async_wording.h"
#include "engine/analysis/fault_findings.h"
#include "engine/analysis/race_findings.h"

namespace warpdial {
namespace {

using races::AsyncHazard;
using AsyncCause = AsyncHazard::Cause;
using AsyncHazards = std::vector<AsyncHazard>;

const AsyncHazard* firstWith(const AsyncHazards& hazards, std::initializer_list<AsyncCause> causes) {
  const auto found = std::ranges::find_if(
      hazards, [&](const AsyncHazard& hazard) { return std::ranges::count(causes, hazard.cause) > 0; });
  return found == hazards.end() ? nullptr : &*found;
}

/// The misuse of a barrier that the other hazards follow from, if there is one. Counts that look wrong are blamed only
/// where some harm has come of them.
const AsyncHazard* barrierToBlame(const AsyncHazards& hazards, bool didHarm) {
  // The barrier that serves another block serves the block's own threads too.
  const auto acrossBlocks = std::ranges::find_if(hazards, [](const AsyncHazard& hazard) {
    return hazard.cause == AsyncCause::SetUpUnseen && hazard.first.block != hazard.second.block;
  });
  if (acrossBlocks != hazards.end()) return &*acrossBlocks;
  for (const AsyncCause cause : {AsyncCause::SetUpUnseen, AsyncCause::NotSetUp}) {
    if (const AsyncHazard* found = firstWith(hazards, {cause})) return found;
  }
  // Once a stage has been refilled too soon, the bytes of two rounds are mixed up.
  const AsyncHazard* stray =
      firstWith(hazards, {AsyncCause::StrayBytes, AsyncCause::TwoWrites, AsyncCause::EarlyRefill});
  if (didHarm && stray != nullptr && stray->cause == AsyncCause::StrayBytes) return stray;
  if (const AsyncHazard* extra = firstWith(hazards, {AsyncCause::ExtraArrival}); didHarm && extra != nullptr)
    return extra;
  const AsyncHazard* first = firstWith(hazards, {AsyncCause::OldParity, AsyncCause::EarlyRead});
  if (first != nullptr) return first->cause == AsyncCause::OldParity ? first : nullptr;
  return didHarm ? firstWith(hazards, {AsyncCause::RunsAhead}) : nullptr;
}

bool shareALine(const AsyncHazard& one, const AsyncHazard& other) {
  const auto has = [&](int line) { return line != 0 && (line == other.first.line || line == other.second.line); };
  return has(one.first.line) || has(one.second.line);
}

/// Hazards of one cause and means make one group. One on a line of an earlier group follows from that, and is dropped.
void addToGroups(const AsyncHazard& hazard, std::vector<AsyncHazards>& groups) {
  for (AsyncHazards& group : groups) {
    const AsyncHazard& first = group.front();
    if (first.cause != hazard.cause || first.first.means != hazard.first.means ||
        first.second.means != hazard.second.means)
      continue;
    group.push_back(hazard);
    return;
  }
  const auto explains = [&](const AsyncHazards& group) {
    return std::ranges::any_of(group, [&](const AsyncHazard& member) { return shareALine(member, hazard); });
  };
  if (std::ranges::none_of(groups, explains)) groups.push_back({hazard});
}

Finding describeGroup(const AsyncHazards& group, const FindingContext& context) {
  Finding finding = describeAsyncHazard(group.front(), context);
  std::set<int> lines;
  for (const AsyncHazard& hazard : group) lines.insert({hazard.first.line, hazard.second.line});
  lines.erase(0);
  finding.moreLines.insert(finding.moreLines.end(), lines.begin(), lines.end());
  constexpr size_t kMostListed = 8;
  if (lines.size() > 2)
    finding.message += fmt::format(" In all, this concerns {}.",
                                   lines.size() > kMostListed ? counted(lines.size(), "line") : listLines(lines));
  return finding;
}

/// Each call makes groups of its own, since a missing fence does not follow from a race on the same line.
std::vector<Finding> describeInGroups(const AsyncHazards& hazards,
                                      std::initializer_list<std::initializer_list<AsyncCause>> causesByRank,
                                      const FindingContext& context) {
  std::vector<AsyncHazards> groups;
  for (const auto causes : causesByRank) {
    for (const AsyncHazard& hazard : hazards) {
      if (std::ranges::count(causes, hazard.cause) > 0) addToGroups(hazard, groups);
    }
  }
  std::vector<Finding> findings;
  findings.reserve(groups.size());
  for (const AsyncHazards& group : groups) findings.push_back(describeGroup(group, context));
  return findings;
}

/// Without those whose stores lack a barrier too, since the cure for that names the fence.
AsyncHazards missingFencesIn(const AsyncHazards& hazards) {
  AsyncHazards missing;
  std::ranges::copy_if(hazards, std::back_inserter(missing), [&](const AsyncHazard& hazard) {
    return hazard.cause == AsyncCause::NoProxyFence && std::ranges::none_of(hazards, [&](const AsyncHazard& race) {
             return race.cause == AsyncCause::EarlyRead && race.first.means == races::Means::Thread &&
                    race.second.line == hazard.second.line;
           });
  });
  return missing;
}

/// A bulk store that is not waited for races with some threads in its start, and with others only in its end.
bool isOfStoreInFlight(const races::Hazard& race, const AsyncHazards& hazards) {
  if (!race.earlier || race.betweenBlocks()) return false;
  const auto lines = std::minmax({race.earlier->access.line, race.later.access.line});
  return std::ranges::any_of(hazards, [&](const AsyncHazard& hazard) {
    return hazard.cause == AsyncCause::StoreInFlight && std::minmax({hazard.first.line, hazard.second.line}) == lines;
  });
}

/// `cause` is null where the wait itself says what it lacks.
Finding describeHang(const AsyncHazard& stuck, const Finding* cause, FindingContext& context) {
  Finding hang = describeAsyncHazard(stuck, context);
  if (cause != nullptr) {
    hang.message = fmt::format("{} {}", describeEndlessWait(stuck, context), cause->message);
    hang.otherLine = 0;
    hang.moreLines = cause->lines();
  }
  blameGuesses(hang, guessesBehindHang(context));
  return hang;
}

}  // namespace

void addAsyncFindings(const std::vector<AsyncHazard>& hazards, std::vector<races::Hazard>& ordinary,
                      FindingContext& context, std::vector<Finding>& findings) {
  if (hazards.empty()) return;
  const auto isSharedRace = [](const races::Hazard& one) { return one.earlier && one.space == Space::Shared; };
  const auto stuck = std::ranges::find_if(hazards, &AsyncHazard::isStuck);
  const bool hangs = stuck != hazards.end();
  const bool hasRace =
      std::ranges::any_of(hazards, &AsyncHazard::isRace) || std::ranges::any_of(ordinary, isSharedRace);
  const AsyncHazard* lap = firstWith(hazards, {AsyncCause::Lapped, AsyncCause::OldParity});
  const AsyncHazard* misuse = barrierToBlame(hazards, hangs || hasRace || lap != nullptr);
  if (misuse == nullptr && !hasRace) misuse = lap;

  std::vector<Finding> own;
  if (misuse != nullptr) {
    own = {describeAsyncHazard(*misuse, context)};
    if (misuse->cause == AsyncCause::ExtraArrival && !hangs)
      blameGuesses(own.front(), {.values = {}, .contents = {}, .block = context.guessedShape().block});
    std::erase_if(ordinary, isSharedRace);
  } else {
    own = describeInGroups(hazards,
                           {{AsyncCause::EarlyRead, AsyncCause::EarlyRefill, AsyncCause::RemoteRace},
                            {AsyncCause::TwoWrites, AsyncCause::StoreInFlight},
                            {AsyncCause::NotStarted, AsyncCause::Exited}},
                           context);
    std::erase_if(ordinary, [&](const races::Hazard& one) { return isOfStoreInFlight(one, hazards); });
  }
  if (hangs) {
    // A race makes a kernel hang only where one side runs a whole round ahead.
    const bool runsAhead = lap != nullptr || firstWith(hazards, {AsyncCause::TwoWrites}) != nullptr;
    const bool isExplained = !own.empty() && (misuse != nullptr || runsAhead);
    std::optional<Finding> cause;
    if (isExplained) {
      cause = own.front();
      own.erase(own.begin());
    } else if (lap != nullptr) {
      cause = describeAsyncHazard(*lap, context);
    }
    std::erase_if(findings, [](const Finding& finding) { return finding.kind == FindingKind::Hang; });
    own.insert(own.begin(), describeHang(*stuck, cause ? &*cause : nullptr, context));
  }

  const auto add = [&](std::vector<Finding> more) { std::ranges::move(more, std::back_inserter(findings)); };
  const bool isSound = own.empty();
  add(std::move(own));
  add(describeInGroups(missingFencesIn(hazards), {{AsyncCause::NoProxyFence}}, context));
  if (isSound) {
    add(describeInGroups(hazards, {{AsyncCause::Unwritten}}, context));
    add(describeInGroups(hazards, {{AsyncCause::ExitedAtTail}}, context));
  } else {
    // A read that comes too soon finds nothing written, which is no news.
    std::erase_if(ordinary, [](const races::Hazard& one) { return !one.earlier; });
  }
}

}  // namespace warpdial
