// Starts a Python script so that its Triton kernels run on the simulated GPU.
#pragma once

#include <filesystem>

#include "engine/program/supervisor.h"

namespace warpdial {

/// Writes what the script needs into `folder`.
ProgramCommand prepareScript(const ProgramRequest& request, const std::filesystem::path& folder);

}  // namespace warpdial
