// Catalogue kernels as earlier releases had them. Their files come back in saved experiments.
#pragma once

#include "engine/experiment/catalogue.h"

namespace warpdial {

/// Every one of resources/released_kernels.json, as a saved file would give it, but for its lesson and its labels.
const Catalogue& releasedKernels();

/// The catalogue's own kernel, where the saved one is alike. A released one that has since been rewritten keeps its
/// own files, and gets the reference of the present kernel, which computes the same. Any other comes back as it is.
std::shared_ptr<const Manifest> recogniseKernel(std::shared_ptr<const Manifest> saved, const Catalogue& catalogue);

}  // namespace warpdial
