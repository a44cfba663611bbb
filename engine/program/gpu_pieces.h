// Cuts the blocks of a memory pool, such as PyTorch's, into one buffer for each array that a launch is given.
#pragma once

#include "engine/program/gpu_capture.h"

namespace warpdial {

/// Each piece reaches from an argument's address to the next one's. That is a guess, since two arguments may be views
/// of one array. Absent where there is nothing to cut, or where the memory itself holds pointers.
std::optional<CapturedLaunch> cutAtArguments(const CapturedLaunch& whole);

}  // namespace warpdial
