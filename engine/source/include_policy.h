// An isolated program may come from a stranger. It must not make the compiler read any file but the toolkit's headers.
#pragma once

#include "engine/experiment/experiment.h"

namespace warpdial::source {

/// Fails where a macro or the kernel's name could carry a directive or an option.
void checkMacrosAndKernelName(const Program& program);

/// Turns each directive that could read another file into an `#error`. The program has been extracted, so its own
/// headers go by their flat names. This does not rely on reading comments, strings or conditions as the compiler does.
void blockOutsideIncludes(Program& program);

/// PTX with every line in its place, and no string that names a file but Warpdial's own names for the source.
std::string ptxWithoutPaths(std::string_view ptx);

}  // namespace warpdial::source
