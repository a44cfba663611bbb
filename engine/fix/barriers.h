// Mends races by adding barriers. The edit has been compiled and traced: the races are gone, no fault is new, and
// none of its barriers can be left out.
#pragma once

#include "engine/fix/fixes.h"

namespace warpdial::fix {

/// Absent unless barriers mend every race on shared memory. A race on global memory that none can mend may remain.
std::optional<Fix> findBarrierFix(const Result& result, Compiler& compiler, const std::stop_token& stop);

}  // namespace warpdial::fix
