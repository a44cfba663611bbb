// Finds the PTX of a kernel that a program has launched on a real GPU.
#pragma once

#include "engine/code/program_code.h"
#include "engine/program/gpu_protocol.h"

namespace warpdial {

struct WatchedCode {
  ProgramKernel kernel{};
  std::vector<Parameter> parameters{};  ///< The compiled kernel's, with the names and types that Triton gives them.
};

/// Any thread may call it.
class GpuCode {
 public:
  GpuCode(int architecture, Compiler& compiler)
      : architecture_(architecture), compiler_(compiler), code_(architecture, compiler) {}

  /// Fails, and says why, where there is no PTX. Searching a large library takes seconds, so that is done only for a
  /// launch that the user chose.
  WatchedCode find(const injection::CodeOrigin& origin, const std::string& entry, bool isChosen,
                   const std::stop_token& stop);

 private:
  WatchedCode inObject(const injection::CodeOrigin& origin, const std::string& entry, const std::stop_token& stop);
  WatchedCode ofTriton(std::filesystem::path cubin, const std::string& entry, const std::stop_token& stop);
  WatchedCode ofPtx(const std::string& text, const std::string& entry, const std::stop_token& stop);

  int architecture_;
  Compiler& compiler_;
  ProgramCode code_;
};

/// Gives the parameters their names and element types from the function's head in Triton's IR. They are left alone
/// where the two lists do not match.
void applyTritonSignature(std::string_view ir, std::vector<Parameter>& parameters);

}  // namespace warpdial
