// One kernel of a compiled program, ready to be traced or launched.
#pragma once

#include <string>
#include <vector>

#include "engine/compile/nvrtc.h"
#include "engine/compile/signature.h"
#include "engine/ptx/module.h"

namespace warpdial {

/// From ptxas's report.
struct KernelResources {
  int registers = 0;
  int barriers = 0;
  uint64_t staticSharedBytes = 0;
  uint64_t stackBytes = 0;
  uint64_t spillBytes = 0;  ///< Stores.
};

struct CompiledKernel {
  std::string key;  ///< Equal for equal programs and architectures.
  std::string name;
  std::string cubin;
  ptx::Module module;
  size_t entryIndex = 0;
  std::vector<Parameter> parameters;
  KernelResources resources;

  const ptx::Function& entry() const { return module.functions[entryIndex]; }
};

std::string programKey(const Program& program, int architecture);

/// Compiles, or takes the compiler's output from the cache on disk.
CompiledKernel compileKernel(const Program& program, int architecture);

}  // namespace warpdial
