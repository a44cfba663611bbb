// Launches that the tracer and a GPU must agree on, where kernels or blocks depend on each other.
#pragma once

#include "engine/plan/plan.h"

namespace warpdial::testing {

/// A run as a program would leave it. `produce` writes into the middle of a buffer and counts in a module's variable,
/// a copy changes a constant, `consume` of the same module follows pointers inside a buffer, and a kernel of a second
/// module, in PTX, adds to what that wrote.
Experiment recordedRun();
/// What its buffer `out` holds in the end.
std::vector<int> recordedRunOutput();

Plan planRun(Experiment experiment, const Profile& profile = defaultProfile());

/// A kernel of tests/data/waits.cu, on that many blocks of 64 threads.
Plan planWaiting(const std::string& kernel, uint32_t blocks, const Profile& profile = defaultProfile());

}  // namespace warpdial::testing
