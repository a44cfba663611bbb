// The lines of a source that only its other kernels need.
#pragma once

#include "engine/source/outline.h"
#include "engine/source/unit.h"

namespace warpdial::source {

/// What is left without them still compiles. None is on the first line, since a fold hangs from the line above it.
std::vector<OtherKernels> findOtherKernels(const Unit& unit, const std::set<const Declaration*>& needed);

}  // namespace warpdial::source
