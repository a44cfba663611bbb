// Gives their source line back to loads that the optimiser moved out of a loop.
#pragma once

#include <string_view>

#include "engine/ptx/module.h"

namespace warpdial {

/// Such a load has no line of its own, and so seems to belong to whatever code stands before it. Where it reads a
/// variable by name, the line is the one that names the variable, nearest above the value's first use.
void relocateHoistedLoads(ptx::Function& function, std::string_view source);

}  // namespace warpdial
