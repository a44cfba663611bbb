// Puts races, and reads of unwritten shared memory, into words. The races that one barrier would mend make one finding.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/races/hazards.h"

namespace warpdial {

/// "line 4", or "lines 4, 7 and 9".
std::string listLines(const std::set<int>& lines);

std::vector<Finding> describeHazards(const std::vector<races::Hazard>& hazards, FindingContext& context);

/// Whether threads part at a barrier on a value that they raced to read, as in `do { … } while (changed)`. The race is
/// then the cause, and the barrier is where it should be.
bool followsFromRace(const Fault& fault, const std::vector<races::Hazard>& hazards, FindingContext& context);

}  // namespace warpdial
