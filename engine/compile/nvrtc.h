// NVRTC, loaded at run time: CUDA C++ in, PTX and machine code out.
#pragma once

#include <string>
#include <vector>

#include <filesystem>

#include "engine/experiment/experiment.h"

namespace warpdial {

struct NvrtcInfo {
  int major = 0;
  int minor = 0;
  std::vector<int> architectures;

  std::string version() const;
};

struct NvrtcOutput {
  std::string ptx;
  std::string cubin;
  std::string log;          ///< With ptxas's report of registers and shared memory.
  std::string loweredName;  ///< The PTX name of a kernel that was asked for with template arguments.
};

/// The name under which every program is compiled. A user's own file name could hold anything.
constexpr std::string_view kMainFileName = "warpdial-main.cu";

/// Loads the library on first use, and fails with the reason where there is none.
const NvrtcInfo& nvrtcInfo();

/// The folders, with their bin, lib and include, that NVRTC and the headers came from.
std::vector<std::filesystem::path> toolkitRoots();

struct NvrtcRequest {
  std::string nameExpression;  ///< The kernel whose PTX name is wanted.
  std::string preamble;
  bool careful = false;
};

/// Fails with the compiler's messages.
NvrtcOutput runNvrtc(const Program& program, int architecture, const NvrtcRequest& request = {});

}  // namespace warpdial
