// What is shown of a plan's source: which rung it is, and which of its lines are folded away. The window and the
// command line both ask here.
#pragma once

#include "engine/plan/plan.h"
#include "engine/source/outline.h"

namespace warpdial {

struct SourceOutline {
  /// Its folds are all that start closed: the branches that are not compiled, and the other kernels.
  source::Outline outline{};
  std::set<int> compiledLines{};  ///< Those that the compiler made instructions of, for this kernel.
  /// For each knob that chooses the rung: the lines of code that the rung at its neighbouring value lacks.
  std::map<std::string, std::set<int>> rungLines{};
};

/// A text that is too large to follow gets no folds.
SourceOutline readSourceOutline(const Plan& plan);

/// The lines that are not folded.
std::string shownSource(const Plan& plan);

/// Null unless the kernel is a ladder, which a user's copy of one is not. Where the general form runs, it is the rung
/// that this stands in for.
const Rung* rungOf(const Plan& plan);
bool runsGeneralForm(const Plan& plan);

/// "2 of 4 · Through a tile", or "General form". Empty unless the kernel is a ladder.
std::string describeRung(const Plan& plan);
/// "The general form runs, because the grid is too small for the data." Empty where it does not.
std::string describeGeneralForm(const Plan& plan);

/// Whether the plans are of one ladder, and of two of its files, so that their lines' numbers do not correspond.
bool isOtherFileOfLadder(const Plan& one, const Plan& other);

}  // namespace warpdial
