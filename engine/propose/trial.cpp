#include "engine/propose/trial.h"
#include "engine/analysis/bulk_totals.h"

namespace warpdial::propose {
namespace {

bool isGlobalRace(const Finding& finding) {
  return finding.kind == FindingKind::Race && finding.space == Space::Global;
}

/// An atomic shows that its author expects threads to meet there, so data on which they never do would hide the race.
bool racesWithAtomic(const Finding& finding, const TraceReport& trace) {
  return finding.kind == FindingKind::Race && std::ranges::any_of(trace.accesses, [&](const AccessSummary& access) {
           const Site& site = access.site;
           return site.operation == Operation::Atomic && site.region == finding.region &&
                  (site.line == finding.line || site.line == finding.otherLine);
         });
}

/// A fault that rests on a guess is only a warning, and is the very reason to try another. A race on global memory is
/// not: other data, or a single warp, would hide a real one. Nor can a guess mend the file's own launch.
bool callsForOtherGuess(const Finding& finding, const TraceReport& trace) {
  const bool isFault = Finding{.kind = finding.kind}.isError();
  return isFault && finding.kind != FindingKind::BadLaunch && !isGlobalRace(finding) &&
         !racesWithAtomic(finding, trace);
}

bool canStore(const CompiledKernel& kernel) {
  return std::ranges::any_of(kernel.module.functions, [](const ptx::Function& function) {
    return std::ranges::any_of(function.instructions, [](const ptx::Instruction& one) {
      return (one.opcode == "st" && !one.has("param") && !one.has("local") && !one.has("shared")) ||
             one.opcode == "atom" || one.opcode == "red";
    });
  });
}

bool storesGlobally(const AccessSummary* access) {
  return access->site.space == Space::Global && access->site.operation != Operation::Load;
}

/// A kernel that tells its blocks apart but not their threads has work for one thread in each. One that never asks for
/// the size of its block has a size in mind, and the blocks of a larger one overlap.
std::vector<Dim3> narrowerBlocks(const Launch& launch, const IndexUse& use) {
  constexpr uint64_t kFewestThreads = 16;
  if (launch.grid.count() == 1 || launch.block.count() == 1) return {};
  if (!use.tellsThreadsApart) return {Dim3()};
  std::vector<Dim3> blocks;
  for (const uint32_t divisor : {2, 4, 8}) {
    Dim3 block = launch.block;
    for (unsigned axis = 0; axis < 3; ++axis) {
      if (use.blockAxes[axis] && !use.sizeAxes[axis]) block[axis] = std::max(block[axis] / divisor, 1U);
    }
    if (block != launch.block && block.count() >= kFewestThreads) blocks.push_back(block);
  }
  return blocks;
}

/// The usual sample has no neighbours, and it is neighbours that overlap.
std::vector<uint64_t> sampleWithNeighbours(Dim3 grid) {
  std::set<uint64_t> blocks{1, std::min<uint64_t>(grid.x, grid.count() - 1)};
  for (const uint64_t block : sampleBlocks(grid, 0)) blocks.insert(block);
  return {blocks.begin(), blocks.end()};
}

/// Where a block's own threads race, fewer of them could hide a real fault.
bool overlaps(const TraceReport& trace, const IndexUse& use) {
  const auto isWithinBlock = [](const Finding& finding) { return isGlobalRace(finding) && !finding.otherBlock; };
  return std::ranges::any_of(trace.findings, isGlobalRace) &&
         (!use.tellsThreadsApart || std::ranges::none_of(trace.findings, isWithinBlock));
}

/// None where a line races with itself, since then the guesses may well make threads meet that never should.
std::set<int> linesLackingBarrier(const TraceReport& trace) {
  std::set<int> lines;
  for (const Finding& finding : trace.findings) {
    if (finding.kind != FindingKind::Race || isGlobalRace(finding)) continue;
    const std::vector<int> own = finding.lines();
    if (own.size() < 2 && !finding.missingBarrier) return {};
    lines.insert(own.begin(), own.end());
  }
  return lines;
}

Outcome outcomeOf(const Plan& plan, const TraceReport& trace) {
  if (!trace.unfollowed.empty()) return Outcome::Good;
  if (trace.truncated) return Outcome::Endless;
  bool races = false;
  for (const Finding& finding : trace.findings) {
    if (!callsForOtherGuess(finding, trace)) continue;
    if (finding.kind != FindingKind::Race) return Outcome::Errs;
    races = true;
  }
  if (races) return Outcome::Races;
  if (canStore(*plan.kernel) && std::ranges::none_of(accessesWithBulkCopies(trace), storesGlobally))
    return Outcome::StoresNothing;
  if (std::ranges::count(trace.findings, FindingKind::Uninitialized, &Finding::kind) > 0)
    return Outcome::ReadsUnwritten;
  return Outcome::Good;
}

}  // namespace

TrialResult tryPlan(const Plan& plan, const IndexUse& use, bool guessesBlock, uint64_t budget,
                    const std::stop_token& stop) {
  std::vector<Dim3> narrower;
  if (guessesBlock) narrower = narrowerBlocks(plan.launch(), use);
  // Global memory is checked only where another block could help, since the check slows every trial.
  TraceOptions options{.blockBudget = budget,
                       .stopsWhenCutShort = true,
                       .allowsUntraceable = true,
                       .checksGlobalMemory = !narrower.empty()};
  if (!narrower.empty()) options.blocks = sampleWithNeighbours(plan.launch().grid);
  const TraceReport trace = traceAndAnalyse(plan.job(), options, stop);
  TrialResult result{.outcome = outcomeOf(plan, trace), .cost = trace.work};
  // A race seldom comes from a guess, so the search for a launch without one is kept short.
  const auto races = [](const Finding& finding) { return finding.kind == FindingKind::Race && !isGlobalRace(finding); };
  if (std::ranges::any_of(trace.findings, races) && !trace.truncated) result.cost *= 4;
  if (result.outcome == Outcome::Races) result.racingLines = linesLackingBarrier(trace);
  for (const AccessSummary& access : trace.accesses) {
    if (access.site.space == Space::Shared) result.sharedLines.insert(access.site.line);
  }
  if (result.outcome == Outcome::Good && overlaps(trace, use)) {
    result.outcome = Outcome::Overlaps;
    result.narrowerBlocks = std::move(narrower);
  }
  return result;
}

}  // namespace warpdial::propose
