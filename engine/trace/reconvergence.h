// Lays code out so that "run the lanes that are furthest behind" brings diverged lanes together again.
#pragma once

#include <vector>

#include "engine/trace/op.h"

namespace warpdial::trace {

/// In the result every branch goes forward, but for one at the very end of each loop. The compiler promises neither:
/// it often puts one side of an `if` after the place where both sides meet. `ops` must end with an exit.
std::vector<Op> orderForReconvergence(const std::vector<Op>& ops);

}  // namespace warpdial::trace
