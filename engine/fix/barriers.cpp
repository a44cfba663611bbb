#include "engine/fix/barriers.h"

#include "engine/base/error.h"
#include "engine/fix/barrier_places.h"
#include "engine/fix/proof.h"

namespace warpdial::fix {
namespace {

constexpr int kMostRounds = 8;
constexpr size_t kMostBarriers = 24;

using Barriers = std::vector<Barrier>;

bool isRace(const Finding& finding) { return finding.kind == FindingKind::Race; }
bool isRaceInBlock(const Finding& finding) { return isRace(finding) && !finding.otherBlock; }
bool isSharedRace(const Finding& finding) { return isRace(finding) && finding.space != Space::Global; }

std::set<int> raceLines(const TraceReport& trace) {
  std::set<int> lines;
  for (const Finding& finding : trace.findings) {
    if (isRace(finding)) std::ranges::copy(finding.lines(), std::inserter(lines, lines.end()));
  }
  return lines;
}

/// A race that does not say where its barrier is missing is taken to lack one between its two lines.
MissingBarrier barrierFor(const Finding& race) {
  const bool isOneWarp = race.threads.size() == 2 && race.threads[0] / kWarpSize == race.threads[1] / kWarpSize;
  return race.missingBarrier.value_or(MissingBarrier{
      .afterLine = race.line, .beforeLine = std::max(race.line, race.otherLine), .withinWarp = isOneWarp});
}

bool hasNewFault(const TraceReport& before, const TraceReport& after) {
  const auto countOf = [](const TraceReport& trace, FindingKind kind) {
    return std::ranges::count(trace.findings, kind, &Finding::kind);
  };
  return after.truncated || std::ranges::any_of(kFindingKinds, [&](const FindingKindInfo& info) {
           return info.severity == Severity::Error && info.kind != FindingKind::Race &&
                  countOf(after, info.kind) > countOf(before, info.kind);
         });
}

/// "Add __syncthreads() after lines 16 and 19"
std::string describe(const Barriers& barriers) {
  std::map<std::string_view, std::set<int>> places;
  for (const Barrier& barrier : barriers) places[barrier.call()].insert(barrier.place.previous().line);
  std::vector<std::string> parts;
  for (const auto& [call, lines] : places) {
    std::vector<std::string> numbers;
    for (const int line : lines) numbers.push_back(std::to_string(line));
    const std::string last = numbers.back();
    numbers.pop_back();
    if (numbers.empty()) {
      parts.push_back(fmt::format("{} after line {}", call, last));
    } else {
      parts.push_back(fmt::format("{} after lines {} and {}", call, join(numbers, ", "), last));
    }
  }
  return "Add " + join(parts, ", and ");
}

struct Placement {
  Barriers barriers;
  std::set<int> stillRacing;  ///< The lines of the races that no barrier mends.
};

/// Adds every barrier that could part a race until none is left, and then takes out those that are not needed.
class BarrierSearch {
 public:
  BarrierSearch(const Result& result, const BarrierPlaces& places, Compiler& compiler, const std::stop_token& stop)
      : plan_(result.plan),
        places_(places),
        compiler_(compiler),
        stop_(stop),
        options_(proofOptions(result)),
        before_(result.trace) {}

  std::optional<Placement> place(Side side) {
    Barriers barriers;
    std::optional<TraceReport> trace;
    for (int round = 0; round < kMostRounds && addBarriers(trace ? *trace : before_, side, barriers); ++round) {
      if (barriers.size() > kMostBarriers) return std::nullopt;
      trace = tryOut(barriers);
      if (!trace) return std::nullopt;
    }
    if (!trace || !mends(*trace, raceLines(before_)) || raceLines(*trace) == raceLines(before_)) return std::nullopt;
    const std::set<int> left = raceLines(*trace);
    dropNeedless(barriers, left);
    return Placement{.barriers = barriers, .stillRacing = left};
  }

  /// Traces the very text that the user gets, as the plan's own compiler builds it.
  std::optional<Fix> prove(const Placement& placement) {
    const Barriers& barriers = placement.barriers;
    const std::set<int>& stillRacing = placement.stillRacing;
    Fix fix{.barriers = barriers.size(),
            .description = describe(barriers),
            .action = barriers.size() == 1 ? "Add the barrier" : fmt::format("Add {} barriers", barriers.size()),
            .insertions = insertionsFor(plan_.program().source, barriers, false),
            .leavesRace = !stillRacing.empty()};
    std::ranges::set_difference(raceLines(before_), stillRacing, std::back_inserter(fix.lines));
    for (const Finding& finding : before_.findings) {
      if (isRace(finding) && finding.region != kNoRegion && fix.array.empty() &&
          (!stillRacing.contains(finding.line) || isSharedRace(finding)))
        fix.array = before_.regions[finding.region].name;
    }
    try {
      fix.plan = makePlan(edited(fix.insertions), plan_.settings, plan_.profile, compiler_, stop_);
      const TraceReport after = traceAndAnalyse(fix.plan.job(), options_, stop_);
      if (hasNewFault(before_, after) || std::ranges::any_of(after.findings, isSharedRace) ||
          raceLines(after).size() > stillRacing.size())
        return std::nullopt;
      countEffects(fix, plan_, traceAndAnalyse(plan_.job(), options_, stop_), after);
      return fix;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

 private:
  /// False if these races call for no barrier that is not there already.
  bool addBarriers(const TraceReport& trace, Side side, Barriers& barriers) const {
    bool added = false;
    for (const Finding& finding : trace.findings) {
      if (!isRaceInBlock(finding)) continue;
      const MissingBarrier missing = barrierFor(finding);
      for (const BarrierPlace& place : places_.between(missing.afterLine, missing.beforeLine, side)) {
        if (place.agreement == Agreement::Warp && !missing.withinWarp) continue;
        // In a block of one warp every race is within it, which says nothing of a larger block.
        const bool isWarps =
            missing.withinWarp && (plan_.launch().warpsPerBlock() > 1 || place.agreement == Agreement::Warp);
        const auto known = std::ranges::find_if(barriers, [&](const Barrier& one) {
          return one.place.body == place.body && one.place.index == place.index;
        });
        if (known == barriers.end()) {
          barriers.push_back({.place = place, .isWarps = isWarps});
          added = true;
        } else if (known->isWarps && !isWarps) {
          known->isWarps = false;
          added = true;
        }
      }
    }
    return added;
  }

  std::shared_ptr<Manifest> edited(const Insertions& insertions) const {
    auto manifest = std::make_shared<Manifest>(*plan_.manifest);
    manifest->program.source = applied(manifest->program.source, insertions);
    return manifest;
  }

  /// Absent where the edit does not compile, or brings a new fault. To be quick, the search uses NVRTC, and traces only
  /// the blocks that raced.
  std::optional<TraceReport> tryOut(const Barriers& barriers) {
    const auto manifest = edited(insertionsFor(plan_.program().source, barriers, true));
    if (!plan_.kernel->needsNvcc) manifest->program.compiler = CompilerKind::Nvrtc;
    try {
      const Plan plan = makePlan(manifest, plan_.settings, plan_.profile, compiler_, stop_);
      TraceReport trace = traceAndAnalyse(plan.job(), {.blocks = racingBlocks(before_)}, stop_);
      if (hasNewFault(before_, trace)) return std::nullopt;
      return trace;
    } catch (const Error&) {
      return std::nullopt;
    }
  }

  static bool mends(const TraceReport& trace, const std::set<int>& mayStillRace) {
    return std::ranges::none_of(trace.findings, isSharedRace) && std::ranges::includes(mayStillRace, raceLines(trace));
  }

  /// Those in the innermost loops go first, since they cost the most, but a warp's go before any: a block's may do
  /// their work.
  void dropNeedless(Barriers& barriers, const std::set<int>& mayStillRace) {
    std::ranges::sort(barriers, {}, [](const Barrier& one) {
      return std::tuple(!one.isWarps, -one.place.loops, &one.place.previous());
    });
    for (size_t i = 0; i < barriers.size() && barriers.size() > 1;) {
      Barriers fewer = barriers;
      fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
      if (const auto trace = tryOut(fewer); trace && mends(*trace, mayStillRace)) {
        barriers = std::move(fewer);
      } else {
        ++i;
      }
    }
  }

  const Plan& plan_;
  const BarrierPlaces& places_;
  Compiler& compiler_;
  const std::stop_token& stop_;
  TraceOptions options_;
  const TraceReport& before_;
};

}  // namespace

std::optional<Fix> findBarrierFix(const Result& result, Compiler& compiler, const std::stop_token& stop) {
  const Plan& plan = result.plan;
  if (std::ranges::none_of(result.trace.findings, isRaceInBlock) || !plan.kernel->header.empty()) return std::nullopt;
  const source::Unit unit(plan.program(), targetFor(plan.profile.compiledFor()));
  const source::Declaration* kernel = declarationOf(plan.kernel->entry(), unit);
  if (kernel == nullptr) return std::nullopt;
  const BarrierPlaces places(unit, *kernel);
  BarrierSearch search(result, places, compiler, stop);
  std::optional<Placement> best = search.place(Side::Early);
  // One barrier at the top of a loop may do the work of two: one before the loop, and one at its end.
  if (!best || best->barriers.size() > 1) {
    std::optional<Placement> late = search.place(Side::Late);
    if (!best || (late && late->barriers.size() < best->barriers.size())) best = std::move(late);
  }
  if (!best) return std::nullopt;
  return search.prove(*best);
}

}  // namespace warpdial::fix
