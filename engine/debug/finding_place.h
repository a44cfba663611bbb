// Finds the moment of a block's steps at which a finding happens.
#pragma once

#include "engine/analysis/finding.h"
#include "engine/debug/stepper.h"

namespace warpdial::debug {

struct FindingPlace {
  Moment moment = 0;
  unsigned thread = 0;
  std::vector<ThreadAccess> accesses{};  ///< The earlier first. A race between blocks has only this block's.
  bool isExact = true;                   ///< Otherwise it is only that thread's first time on that line.
};

/// Whether a thread does something wrong at some moment, as opposed to advice or a fault of the launch as a whole.
bool hasMoment(const Finding& finding);

/// For a race, the later access. The finding's region must be one of the stepper's, or none. Absent if no thread of the
/// block runs its line. It leaves the stepper at any moment.
std::optional<FindingPlace> locateFinding(Stepper& stepper, const Finding& finding);

}  // namespace warpdial::debug
