// What else to try, and in what order, where the first launch of a file's kernel gives no good picture.
#pragma once

#include <functional>

#include "engine/propose/draft.h"
#include "engine/propose/trial.h"

namespace warpdial::propose {

// For each block of a trial, in warp instructions.
constexpr uint64_t kFirstBudget = 4'000'000;
constexpr uint64_t kShortBudget = 1'500'000;

struct FirstTrial {
  Choices choices;
  const Draft& draft;
  Outcome outcome = Outcome::Refused;
  std::vector<Extents> otherBlocks;
  bool spelledOut = false;  ///< Only the data may be changed.
};

using Trial = std::function<Outcome(const Choices& choices, uint64_t budget)>;

/// True as soon as a trial is good.
bool retry(const FirstTrial& first, const Trial& trial);

}  // namespace warpdial::propose
