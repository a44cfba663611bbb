// Tells whether a kernel's atomics let its blocks run on several cores, with the result that one core would give.
#pragma once

#include "engine/trace/data_flow.h"

namespace warpdial::trace {

/// The kernel's waits must have been found.
AtomicsOrder findAtomicsOrder(const Code& code, DataFlow& flow, const Memory& memory);

}  // namespace warpdial::trace
