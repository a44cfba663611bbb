// Most addresses are an array's start plus an index. The start is known once the launch is, so the access can add it
// as its offset, and the sum needs no op.
#pragma once

#include "engine/trace/op.h"

namespace warpdial::trace {

/// A sum that is folded leaves an op with no handler, which is still counted and shown.
void foldAddresses(Code& code);

}  // namespace warpdial::trace
