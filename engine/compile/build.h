// From a program to PTX and a cubin, in this process, by whichever of NVIDIA's compilers can do it.
#pragma once

#include "engine/compile/nvrtc.h"

namespace warpdial {

/// `careful` takes longer, and avoids a crash of NVRTC 13.0 on a template that has an error. Fails with the compiler's
/// messages, and what to try.
NvrtcOutput build(const Program& program, int architecture, bool careful);

struct Diagnostic {
  int line = 0;
  std::string message;
};

/// The errors of a failure's message that are in the file of that name.
std::vector<Diagnostic> diagnosticsIn(std::string_view message, std::string_view fileName);

}  // namespace warpdial
