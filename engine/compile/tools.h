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

/// In the order that they are tried: the one that `doctor` installed, those of findTools, and those of Python's
/// packages, Triton's among them. If WARPDIAL_NVDISASM is set, it is the only one.
std::vector<std::filesystem::path> findNvdisasms();
/// Where `doctor` puts the wheel of nvdisasm when it installs no other.
std::optional<std::filesystem::path> ownNvdisasmFolder();

/// Fails with ptxas's messages. With no `ptxas`, it takes that of findPtxasFor.
NvrtcOutput runPtxas(const Program& program, int architecture, std::optional<std::filesystem::path> ptxas = {},
                     const std::stop_token& stop = {});

}  // namespace warpdial
