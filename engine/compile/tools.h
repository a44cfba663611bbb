// Finds the toolkit's programs, and runs ptxas.
#pragma once

#include <filesystem>
#include <stop_token>

#include "engine/compile/nvrtc.h"

namespace warpdial {

constexpr uint64_t kMaxToolOutputBytes = 256 << 20;

/// All of that name: those beside an NVRTC, and then the first on the PATH.
std::vector<std::filesystem::path> findTools(std::string_view name);
/// The first of those.
std::optional<std::filesystem::path> findTool(std::string_view name);

/// Fails with ptxas's messages. With no `ptxas`, it takes the first that is found.
NvrtcOutput runPtxas(const Program& program, int architecture, std::optional<std::filesystem::path> ptxas = {},
                     const std::stop_token& stop = {});

}  // namespace warpdial
