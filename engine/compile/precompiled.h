// The catalogue's kernels as the build compiled them, for a machine with no NVRTC.
#pragma once

#include <span>

#include "engine/compile/nvrtc.h"

namespace warpdial {

struct Precompiled {
  std::string_view key;  ///< See programKey.
  std::string_view ptx;
  std::string_view cubin;
  std::string_view log;
};

/// Called once, before anything is compiled. They must last as long as the program.
void usePrecompiled(std::span<const Precompiled> kernels);

/// Fails where the build did not compile that program.
NvrtcOutput precompiledOutput(std::string_view key);

}  // namespace warpdial
