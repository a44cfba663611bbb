// From a program to PTX and a cubin, in this process, by whichever of NVIDIA's compilers can do it.
#pragma once

#include "engine/compile/nvrtc.h"

#include <stop_token>

namespace warpdial {

/// `careful` takes longer, and avoids a crash of NVRTC 13.0 on a template that has an error. Throws a CompileError,
/// whose message says what to try. Only nvcc can be stopped.
NvrtcOutput build(const Program& program, int architecture, bool careful, const std::stop_token& stop = {});

}  // namespace warpdial
