// Does what a command line of nvcc's asks, so that each object carries its PTX, and a simulated program is linked with
// the stand-in runtime.
#pragma once

#include <functional>
#include <map>
#include <stop_token>

#include "engine/code/nvcc_arguments.h"

namespace warpdial {

struct NvccJob {
  NvccArguments arguments;
  std::map<std::string, std::string> edited{};
  int architecture = 0;  ///< The code is for this, or for a lower one that the arguments state.
  bool simulated = true;
  std::function<void(std::string_view)> showWarnings{};
};

/// nvcc's own command, for a job that makes no object or program, as with --version, -M or -ptx.
std::optional<std::vector<std::string>> plainNvccCommand(const NvccJob& job);

/// Compiles and links, as far as the arguments ask. Throws a CompileError, or an Error.
void runNvccJob(const NvccJob& job, const std::stop_token& stop = {});

}  // namespace warpdial
