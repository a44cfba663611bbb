// Code that only some GPUs can run.
#pragma once

#include "engine/compile/diagnostics.h"

namespace warpdial {

/// sm_90a is the first target with instructions that no other has.
constexpr int kFirstWithOwnInstructions = 90;

/// The error, with a first line that says which GPU the code needs, if that is why it does not compile.
CompileError withAdviceOnArchitecture(const CompileError& error, int architecture);

}  // namespace warpdial
