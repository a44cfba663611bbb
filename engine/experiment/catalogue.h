// The kernels that can be picked: the built-in ones, and those of a teacher's folders.
#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <vector>

#include "engine/experiment/manifest.h"

namespace warpdial {

using Catalogue = std::vector<std::shared_ptr<const Manifest>>;

/// A folder of `kernels/`. Its source and manifest are resources; its reference is linked in.
struct LinkedKernel {
  std::string_view id;
  const Reference* reference = nullptr;
};

Catalogue loadCatalogue(std::span<const LinkedKernel> kernels);

/// Adds each kernel in the folder, or the folder itself if it is one kernel's. Returns why any were left out, and fails
/// where it has none at all.
std::vector<std::string> addKernelFolder(Catalogue& catalogue, const std::filesystem::path& folder);

/// The kernel folders that WARPDIAL_KERNELS lists, and the user's own kernel folder if there is one.
std::vector<std::filesystem::path> standingKernelFolders();

/// The kernel with this id, or null.
std::shared_ptr<const Manifest> findKernel(const Catalogue& catalogue, std::string_view id);

}  // namespace warpdial
