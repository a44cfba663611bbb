// Traces one draft of a launch, and says how good a picture it gives.
#pragma once

#include "engine/plan/plan.h"
#include "engine/propose/guesses.h"

namespace warpdial::propose {

/// The best comes first. Overlaps: threads race on global memory in a way that a narrower block might end.
/// Races: they race on shared memory, and nothing else is wrong.
enum class Outcome : uint8_t { Good, Overlaps, ReadsUnwritten, StoresNothing, Races, Errs, Endless, Refused };

struct TrialResult {
  Outcome outcome = Outcome::Refused;
  uint64_t cost = 0;                   ///< In warp instructions.
  std::vector<Dim3> narrowerBlocks{};  ///< Those to try where it overlaps, the likeliest first.
  std::set<int> sharedLines{};         ///< Those that touched shared memory.
  std::set<int> racingLines{};         ///< Those of them that a barrier may be missing between.

  /// Whether this trial is free of the other's races only because it never gets to their lines.
  bool skipsRacesOf(const TrialResult& other) const { return !std::ranges::includes(sharedLines, other.racingLines); }
};

/// `budget` is for each block. With `guessesBlock`, races that the guess may have caused are looked for too.
TrialResult tryPlan(const Plan& plan, const IndexUse& use, bool guessesBlock, uint64_t budget,
                    const std::stop_token& stop);

}  // namespace warpdial::propose
