// From a program to PTX and a cubin, in this process, by whichever of NVIDIA's compilers can do it.
#pragma once

#include "engine/compile/nvrtc.h"

namespace warpdial {

/// `careful` takes longer, and avoids a crash of NVRTC 13.0 on a template that has an error. Throws a CompileError,
/// whose message says what to try.
NvrtcOutput build(const Program& program, int architecture, bool careful);

}  // namespace warpdial
