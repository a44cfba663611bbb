// The toolkit's programs, for what NVRTC cannot do: ptxas for a file of PTX, and nvcc for code that needs the host's
// headers.
#pragma once

#include <filesystem>

#include "engine/compile/nvrtc.h"

namespace warpdial {

/// The start of the log of whatever nvcc has compiled.
constexpr std::string_view kByNvcc = "by nvcc\n";

/// Beside NVRTC, or on the PATH.
std::optional<std::filesystem::path> findTool(std::string_view name);

/// Fails with ptxas's messages.
NvrtcOutput runPtxas(const Program& program, int architecture);

/// Absent if the program does not compile.
std::optional<NvrtcOutput> runNvcc(const Program& program, int architecture, const NvrtcRequest& request);

}  // namespace warpdial
