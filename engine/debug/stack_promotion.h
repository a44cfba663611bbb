// Moves a function's scalars from its stack into registers. A debug build keeps them all on the stack, since the
// compiler loses track of those that it moves itself. In registers they trace faster, and the tracer can follow them.
#pragma once

#include "engine/debug/code_edits.h"

namespace warpdial::debug {

/// It holds the generic address of the function's stack.
constexpr std::string_view kStackRegister = "%SP";

/// Each one whose address is never taken gets one register for good. Its variable's storage is changed to that.
/// The registers of variables that can be watched start with "%var", and the stepper lets them share no slot.
void promoteStackScalars(CodeEdits& edits, ptx::FunctionScopes& scopes);

}  // namespace warpdial::debug
