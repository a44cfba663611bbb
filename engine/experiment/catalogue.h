// The built-in kernels.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "engine/experiment/manifest.h"

namespace warpdial {

using Catalogue = std::vector<std::shared_ptr<const Manifest>>;

/// A folder of `kernels/`. Its source and manifest are resources; its reference is linked in.
struct BuiltInKernel {
  std::string_view id;
  const Reference* reference = nullptr;
};

Catalogue loadCatalogue(std::span<const BuiltInKernel> kernels);

/// Null where there is none.
std::shared_ptr<const Manifest> findKernel(const Catalogue& catalogue, std::string_view id);

}  // namespace warpdial
