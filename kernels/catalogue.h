// The kernels of this folder.
#pragma once

#include "engine/experiment/catalogue.h"

namespace warpdial {

/// Defined in a file that the build generates from the folder's
/// contents.
const Catalogue& builtInCatalogue();

}  // namespace warpdial
