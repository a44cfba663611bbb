// Gives a kernel a user's array in the type that it reads.
#pragma once

#include "engine/compile/signature.h"
#include "engine/experiment/arguments.h"

namespace warpdial::propose {

/// NumPy's defaults are 64 bits wide, and it has no bf16. Bytes, and integers of the right width, pass as they are.
/// Returns whether it converted them. Fails where a value has no equal in the parameter's integers.
bool convertFor(const Parameter& parameter, BufferSpec& array);

/// What to tell the user, where the array that they gave is not of the type that the kernel reads. `passed` is that
/// array after convertFor.
std::optional<std::string> noteOnArray(const Parameter& parameter, const BufferSpec& given, const BufferSpec& passed);

}  // namespace warpdial::propose
