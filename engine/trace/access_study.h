// What the checks need to know of a kernel's accesses before it runs: which of them read flags, which loops only wait,
// and which buffers can be written at all.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// Fills in Code::loops, Code::accesses and Code::writtenRegions. The ops must be in their final order.
void studyAccesses(Code& code, const Memory& memory);

}  // namespace warpdial::trace
