// The second build of a plan's kernel, which says where its variables are.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial::debug {

struct DebugPlan {
  /// The same launch on the same data. Its shown kernel is the debug build, where one could be made.
  Plan plan;
  /// Set where it could not, as for a file of PTX. The kernel can still be stepped, and its arrays watched.
  std::string whyNoVariables{};
};

DebugPlan makeDebugPlan(const Plan& plan, Compiler& compiler, const std::stop_token& stop = {});

}  // namespace warpdial::debug
