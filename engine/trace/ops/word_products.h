// The 64-bit products of two 32-bit words, from which nearly every address is made.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

Handler wordProduct(bool isSigned);
/// Unsigned, with a third input added.
Handler wordProductAndSum();

}  // namespace warpdial::trace
