// Puts one hazard of an mbarrier, a bulk copy, a wgmma or a cluster into words: an example, its cause and its cure.
#pragma once

#include "engine/analysis/finding_context.h"
#include "engine/races/async_hazards.h"

namespace warpdial {

Finding describeAsyncHazard(const races::AsyncHazard& given, const FindingContext& context);

/// The first sentence for a wait that is stuck, which does not yet say why.
std::string describeEndlessWait(const races::AsyncHazard& stuck, const FindingContext& context);

}  // namespace warpdial
