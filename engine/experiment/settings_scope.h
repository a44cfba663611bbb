// The settings as the names that a manifest's expressions use, and the extents that those expressions give.
#pragma once

#include "engine/experiment/settings.h"

namespace warpdial {

/// Defines `name.x`, `name.y` and `name.z`.
void defineExtent(Scope& scope, const std::string& name, Dim3 extent);

/// Defines the knobs, their choices and the block, and a file's scalar arguments.
void defineSettings(Scope& scope, const Manifest& manifest, const Settings& settings);

/// Exactly as the expressions say: a file's kernel cannot be trusted to loop over its data. `what` names it in an
/// error.
Dim3 extentIn(Scope& scope, const Extents& expressions, const std::string& what);

/// Catalogue kernels loop over a grid too small for the data, so a fitted grid may stop at the GPU's limit.
Dim3 fitGrid(const Extents& expressions, Scope& scope, const Profile& profile);

}  // namespace warpdial
