// Reads a manifest's `rungs`.
#pragma once

#include "engine/experiment/kernel_folder.h"

namespace warpdial {

/// `top` has the launch and the arguments that stand at the top of the manifest. Empty where there are no rungs.
std::vector<Rung> readLadder(const KernelFolder& folder, const Field& root, const Manifest& top);

}  // namespace warpdial
