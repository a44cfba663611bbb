// One kernel of a compiled program, ready to be traced or launched.
#pragma once

#include <climits>
#include <stop_token>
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

/// A `__constant__` or `__device__` variable.
struct Symbol {
  std::string ptxName;
  Parameter layout;
  bool isConstant = false;
  bool isUnset = false;  ///< The kernel uses it, and the source gives it no value.
};

struct CompiledKernel {
  std::string key;  ///< Equal for equal programs and architectures.
  std::string name;
  std::string entryName;
  std::string header;  ///< The file that its lines refer to, where that is not the program's own source.
  std::string ptx;
  std::string cubin;
  ptx::Module module;
  size_t entryIndex = 0;
  std::vector<Parameter> parameters;
  std::vector<Symbol> symbols;
  KernelResources resources;
  int firstReturnAfterWork = INT_MAX;  ///< The line of the first `return` that follows another statement.
  bool syncsGrid = false;              ///< It needs a cooperative launch.
  bool needsNvcc = false;

  const ptx::Function& entry() const { return module.functions[entryIndex]; }
};

std::string programKey(const Program& program, int architecture);

/// Compiles, in a runner unless the program is built in, or takes the output from the cache on disk or from the build.
NvrtcOutput compilerOutput(const Program& program, int architecture, const std::stop_token& stop = {});

/// The compiler's output, parsed.
CompiledKernel compileKernel(const Program& program, int architecture, const std::stop_token& stop = {});

}  // namespace warpdial
