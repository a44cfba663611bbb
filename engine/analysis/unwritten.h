// Finds the parts of a kernel's outputs that no thread of the whole grid wrote.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/races/grid_coverage.h"

namespace warpdial {

/// The coverage must be of every block of the grid.
std::vector<Finding> findUnwritten(const races::GridCoverage& coverage, FindingContext& context);

}  // namespace warpdial
