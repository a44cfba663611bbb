// NVRTC's debugging information leaves out a function's shared and static variables. So each is followed, in the text
// that is compiled, by a marker: an unused pointer to its type. That makes no code, and has its scope and its line.
#pragma once

#include "engine/experiment/program.h"
#include "engine/ptx/debug_info.h"
#include "engine/ptx/module.h"
#include "engine/source/predefined_macros.h"

namespace warpdial::debug {

/// Every line keeps its number.
Program withStaticMarkers(Program program, source::Target target);

/// Turns each marker into the variable that it stands for.
void resolveStaticMarkers(const ptx::Module& module, ptx::DebugInfo& info);

}  // namespace warpdial::debug
