// The device code of a running program: each module's PTX, and the source that each kernel came from.
#pragma once

#include "engine/plan/compiler.h"

namespace warpdial {

/// One file's device code, as the program registered it.
struct RegisteredModule {
  std::string object{};        ///< The executable or library that holds it.
  uint64_t wrapperOffset = 0;  ///< Of what was given to __cudaRegisterFatBinary, from where that file was loaded.
  uint32_t ordinal = 0;        ///< How many modules of that file were registered before it.
  std::vector<std::string> kernels{};
  std::vector<std::string> variables{};
};

struct ProgramKernel {
  /// All that is needed to compile the kernel again with no nvcc, on any machine: its source, where that was found,
  /// and the PTX of its whole module.
  Program module{};
  std::string name{};  ///< For LaunchStep::kernel.
  std::string path{};  ///< Of the file that its lines are in, as a user would type it. Empty if that is not known.
  std::shared_ptr<const CompiledKernel> compiled{};
};

class ProgramCode {
 public:
  ProgramCode(int architecture, Compiler& compiler);
  ProgramCode(const ProgramCode&) = delete;
  ProgramCode& operator=(const ProgramCode&) = delete;
  ~ProgramCode();

  // Each returns the module's number. Files that were linked into one module all get the same one.
  /// Fails, and says how to build it, where that file has no PTX for the module.
  uint32_t add(const RegisteredModule& module);
  /// `path` is the Python file that defines the kernel.
  uint32_t addScriptKernel(const std::string& ptx, const std::string& path, const std::string& compiler);

  /// Fails for a number that is no module's.
  const ptx::Module& parsed(uint32_t module);
  /// By its name in the PTX. It is compiled once, and lives as long as this does. Fails where there is no such kernel.
  const ProgramKernel& kernel(uint32_t module, const std::string& entry, const std::stop_token& stop = {});

 private:
  struct Modules;
  std::unique_ptr<Modules> modules_;
};

}  // namespace warpdial
