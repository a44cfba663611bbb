// Traces one draft of a launch, and says how good a picture it gives.
#pragma once

#include "engine/plan/plan.h"
#include "engine/propose/guesses.h"

namespace warpdial::propose {

/// The best comes first. Overlaps: threads race on global memory in a way that a narrower block might end.
enum class Outcome : uint8_t { Good, Overlaps, ReadsUnwritten, StoresNothing, Errs, Endless, Refused };

struct TrialResult {
  Outcome outcome = Outcome::Refused;
  uint64_t cost = 0;                   ///< In warp instructions.
  std::vector<Dim3> narrowerBlocks{};  ///< Those to try where it overlaps, the likeliest first.
};

/// `budget` is for each block. With `guessesBlock`, races that the guess may have caused are looked for too.
TrialResult tryPlan(const Plan& plan, const IndexUse& use, bool guessesBlock, uint64_t budget,
                    const std::stop_token& stop);

}  // namespace warpdial::propose
