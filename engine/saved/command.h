// The command line that leads to an experiment.
#pragma once

#include "engine/experiment/settings.h"

namespace warpdial {

/// "warpdial run transpose --set padding=1". `target` names the kernel or its file. With `statesSize`, it does so even
/// where the size is this GPU's default.
std::string commandFor(const Manifest& manifest, const Settings& resolved, const Profile& profile,
                       const std::string& target, bool statesSize = false);

}  // namespace warpdial
