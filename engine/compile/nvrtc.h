// NVRTC, loaded at run time: CUDA C++ in, PTX and machine code out.
#pragma once

#include <string>
#include <vector>

#include "engine/platform/cuda_folders.h"
#include "engine/source/predefined_macros.h"

namespace warpdial {

struct NvrtcInfo {
  int major = 0;
  int minor = 0;
  std::vector<int> architectures;
  NvrtcInstall install{};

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

bool hasNvrtc();

/// That architecture, with the version of this machine's NVRTC.
source::Target targetFor(int architecture);

struct NvrtcRequest {
  std::string nameExpression;  ///< The kernel whose PTX name is wanted.
  std::string preamble;
  bool careful = false;
};

/// Throws a CompileError.
NvrtcOutput runNvrtc(const Program& program, int architecture, const NvrtcRequest& request = {});

}  // namespace warpdial
