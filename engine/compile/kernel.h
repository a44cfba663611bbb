// One kernel of a compiled program, ready to be traced or launched.
#pragma once

#include <climits>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "engine/compile/nvrtc.h"

#include "engine/compile/declared_arrays.h"
#include "engine/compile/signature.h"
#include "engine/experiment/experiment.h"
#include "engine/ptx/module.h"

namespace warpdial {

namespace ptx {
struct DebugInfo;
}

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
  std::vector<DeclaredArray> arrays;
  KernelResources resources;
  int firstReturnAfterWork = INT_MAX;    ///< The line of the first `return` that follows another statement.
  bool namesNoDouble = false;            ///< Its source is known, and never asks for double precision.
  bool syncsGrid = false;                ///< It needs a cooperative launch.
  std::optional<CompilerKind> compiler;  ///< The one that really made the PTX. Absent for a file of PTX or a cubin.
  std::string compilerName;              ///< "nvcc 13.0"
  bool isSaved = false;                  ///< The PTX is the one in a saved file, and the source was not compiled.
  bool needsNvcc = false;                ///< NVRTC was asked, and could not compile it.
  /// Only for the kernel of a DebugPlan that has variables.
  std::shared_ptr<const ptx::DebugInfo> debugInfo;

  /// A kernel that came as a cubin has only its name and that cubin. It can run on a GPU, but cannot be traced.
  bool hasPtx() const { return !module.functions.empty(); }
  const ptx::Function& entry() const { return module.functions[entryIndex]; }
};

std::string programKey(const Program& program, int architecture);

/// Runs the compiler: in this process, or in a runner.
using BuildFunction = std::function<NvrtcOutput(const Program& program, int architecture)>;
NvrtcOutput buildInThisProcess(const Program& program, int architecture);

/// Takes the output from the cache on disk, or from Warpdial's own build, or else calls `build`.
NvrtcOutput compilerOutput(const Program& program, int architecture, const BuildFunction& build = buildInThisProcess);

/// The compiler's output, parsed.
CompiledKernel compileKernel(const Program& program, int architecture, const BuildFunction& build = buildInThisProcess);

/// For each step of an experiment: the kernel that it launches, or null for a copy.
using StepKernels = std::vector<std::shared_ptr<const CompiledKernel>>;

/// An experiment with its compiled kernels, which is all that the tracer or a GPU needs. It owns neither.
struct Job {
  const Experiment& experiment;
  const StepKernels& kernels;

  const CompiledKernel& shownKernel() const { return *kernels[experiment.shownStep]; }
};

}  // namespace warpdial
