// The catalogue as the build compiled it.
#pragma once

#include "engine/compile/precompiled.h"

namespace warpdial {

/// Defined in a file that the build generates.
std::span<const Precompiled> precompiledCatalogue();

}  // namespace warpdial
