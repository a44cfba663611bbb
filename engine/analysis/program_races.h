// Reads races as the program's author would: which access was meant to come first, and whether a guess is to blame.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/races/hazards.h"

namespace warpdial {

/// A race with its two sides in the order that the program means them to have.
struct Race {
  races::Hazard hazard;
  races::Hazard::Side first;
  races::Hazard::Side second;
  bool nextPass = false;
  bool losesUpdates = false;  ///< Both threads read and write the same word on one line, as in `*sum += x`.
  Guesses guesses{};

  bool isOneLine() const { return first.access.line == second.access.line; }
  bool isBetweenAtomics() const {
    return first.access.order.strength == Strength::Atomic && second.access.order.strength == Strength::Atomic;
  }
  /// Two stores by one instruction have no place between them.
  bool wantsBarrier() const {
    return !hazard.betweenBlocks() && !hazard.inFlight && hazard.gap == races::Gap::NoSync && !losesUpdates &&
           (nextPass || first.access.firstCopy != second.access.firstCopy);
  }
};

/// One for each hazard that is a race.
std::vector<Race> racesOf(const std::vector<races::Hazard>& hazards, FindingContext& context);

}  // namespace warpdial
