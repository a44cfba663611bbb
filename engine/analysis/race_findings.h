// Puts races, and reads of unwritten shared memory, into words. The races that one barrier would mend make one finding.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/races/hazards.h"

namespace warpdial {

std::vector<Finding> describeHazards(const std::vector<races::Hazard>& hazards, FindingContext& context);

}  // namespace warpdial
