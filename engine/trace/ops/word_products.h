// Products of two 32-bit words, which are most of a kernel's index arithmetic.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// All 64 bits of in[0] × in[1].
Handler wordProduct(bool isSigned);
/// The same, plus in[2].
Handler wordProductAndSum(bool isSigned);

}  // namespace warpdial::trace
