// The macros that NVRTC defines before it reads a program. The preprocessor must take the branches that NVRTC will.
#pragma once

#include "engine/experiment/program.h"

namespace warpdial::source {

/// What a program is compiled for, and by which compiler.
struct Target {
  int architecture = 0;  ///< 90 for sm_90.
  int cudaVersion = 0;   ///< 13000 for CUDA 13.0.
};

std::map<std::string, std::string> predefinedMacros(const CompilerFlags& flags, Target target);

/// Makes them those of nvcc, with GCC as its host compiler.
void adaptToNvcc(std::map<std::string, std::string>& macros);

}  // namespace warpdial::source
