// Square roots for a whole warp. A compiler does not vectorise std::sqrt, because that may set errno.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// The root of the float or the double in[0], as the processor gives it. It writes idle lanes too, so its result must
/// be a temporary.
Handler squareRoots(ptx::Type type);

}  // namespace warpdial::trace
