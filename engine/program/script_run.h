// Starts a Python script so that its Triton kernels run on the simulated GPU.
#pragma once

#include <filesystem>

#include "engine/program/supervisor.h"

namespace warpdial {

/// Writes what the script needs into `folder`. It may choose another profile, and then adds a note that says why.
ProgramCommand prepareScript(ProgramRequest& request, const std::filesystem::path& folder,
                             std::vector<std::string>& notes);

}  // namespace warpdial
