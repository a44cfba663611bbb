// Makes one finding of each cause among the hazards of mbarriers, bulk copies, wgmma and clusters. A wrong count or
// parity brings races and a hang in its train, and those are not told again.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/races/async_hazards.h"
#include "engine/races/hazards.h"

namespace warpdial {

/// `findings` has those of the faults, and a hang among them is given its cause. What follows from the same cause is
/// taken out of `ordinary`.
void addAsyncFindings(const std::vector<races::AsyncHazard>& hazards, std::vector<races::Hazard>& ordinary,
                      FindingContext& context, std::vector<Finding>& findings);

}  // namespace warpdial
