// Another kernel on the data of a program's launch, to compare the two.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial {

/// As counterpartOf, but `plan` may be of a program's launch. The other kernel then has the shape that its own file
/// gives it, and the launch's very arguments.
Plan counterpartOnSameData(const Plan& plan, FileRequest other, Compiler& compiler, const std::stop_token& stop = {});

}  // namespace warpdial
