// Remembers where each of the program's modules came from.
#pragma once

#include "engine/program/capture/libraries.h"

namespace warpdial::injection {

/// Each driver call is given here once it has succeeded. Returns whether kernels' handles may now be used again.
bool followCode(CUpti_CallbackId call, const void* parameters);

/// The runtime launches a CUkernel, which stands for a function in each context.
CUfunction functionOf(CUfunction launched);

CodeOrigin originOf(CUfunction launched);

}  // namespace warpdial::injection
